#pragma once

#include "plugins/catalog.hpp"
#include "plugins/library.hpp"

// The calls and replies of docs/plugin-protocol.md, and the two queries that one easyblock puts to another.

namespace blocksmith::plugins {

/// Throws an input error if it is malformed, or of a later protocol.
PluginManifest ask_manifest(const Library& library);

struct StepReply {
    List actions;
    Value state;
    bool again = false;
};
StepReply step_reply_from(Value reply);

/// The action by which the engine comes back to an easyblock for its next round.
struct NextRound {
    std::size_t position = std::string::npos;  ///< in the chain
    std::string step;
    std::int64_t round = 0;
    Dict overrides;
    BLOCKSMITH_FIELDS(position, step, round, overrides)
};
Value to_action(const NextRound& next);

/// Gives each action that lacks them an author and an id. Throws Error if `actions` is no list of actions.
void sign(List& actions, const std::string& author);

struct ParentQuery {
    static constexpr std::string_view tag = "parent";
    std::string step;
    std::string easyblock;  ///< empty for the next one
    Dict parameters;
    BLOCKSMITH_FIELDS(required(step), easyblock, parameters)
};

struct DecideQuery {
    static constexpr std::string_view tag = "decide";
    std::string name;
    Value argument;
    bool inherited = false;
    BLOCKSMITH_FIELDS(required(name), argument, inherited)
};

/// The reply to a query, as JSON.
std::string reply_with(const Value& value);

using ChainQuery = std::variant<ParentQuery, DecideQuery>;
/// Nothing for a query that is the engine's to answer.
std::optional<ChainQuery> chain_query_from(const Value& query);
/// The query that shows a decision; none if that has no reason.
Value record_query(const std::string& subject, const Value& decision);

Value step_call(const Block& block, const std::string& step, std::int64_t round, const Value& state);
Value decide_call(const Block& block, const DecideQuery& query);
/// `index` is the hook's in its manifest.
Value hook_call(std::size_t index, const std::string& hook, const std::string& step, List actions);

}  // namespace blocksmith::plugins
