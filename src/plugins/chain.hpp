#pragma once

#include "plugins/messages.hpp"
#include "plugins/registry.hpp"

namespace blocksmith::plugins {

/// What a chain needs from the build that it serves.
class QueryHandler {
public:
    virtual ~QueryHandler() = default;
    /// Any query but `parent` and `decide`. `asker` is an easyblock's name. The reply is JSON.
    virtual std::string answer(const Value& query, const std::string& asker) = 0;
    /// What the engine does in a step that no easyblock takes over.
    virtual List base_step(const std::string& step) = 0;
};

/// The easyblocks of one unit, most derived first, with their states. It routes each call to the right one.
class Chain {
public:
    Chain(const Registry& registry, Lineage lineage, QueryHandler& handler);

    const Lineage& lineage() const { return lineage_; }
    /// The nearest declaration of a parameter; null if no easyblock here has one.
    const ParameterDeclaration* find_parameter(std::string_view name) const;
    /// What the easyblocks that are calling a parent right now have put in place of parameters.
    const Dict& overrides() const { return overrides_; }

    /// The actions of a step, each with an id and its author in `by`. Where an easyblock asked to be called again,
    /// there is an action of kind `again`: give it to resume() once those before it have run.
    List step(const std::string& name) { return step_from(0, name); }
    List resume(const NextRound& next);
    /// `position` is the asker's in the chain. A hook has none.
    std::string answer(const Value& query, const std::string& asker, std::optional<std::size_t> position = {});

private:
    List step_from(std::size_t first, const std::string& name);
    List call_step(std::size_t position, const std::string& name, std::int64_t round);
    Value call(std::size_t position, const std::string& name, const Value& message);
    List parent_step(const ParentQuery& query, std::size_t position);
    Value decide(const DecideQuery& query, std::size_t first);

    const Registry& registry_;
    Lineage lineage_;
    QueryHandler& handler_;
    std::vector<Value> states_;
    Dict overrides_;
    int depth_ = 0;
};

}  // namespace blocksmith::plugins
