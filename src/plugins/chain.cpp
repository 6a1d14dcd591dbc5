#include "plugins/chain.hpp"

#include "system/error.hpp"
#include "system/steps.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <utility>

namespace blocksmith::plugins {
namespace {

constexpr int max_depth = 64;

/// Gives a variable another value until the end of the scope.
template <class T>
class Scoped {
public:
    Scoped(T& variable, T value) : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { variable_ = std::move(before_); }

private:
    T& variable_;
    T before_;
};

}  // namespace

Chain::Chain(const Registry& registry, Lineage lineage, QueryHandler& handler)
    : registry_(registry), lineage_(std::move(lineage)), handler_(handler), states_(lineage_.size()) {
    for (const Block* block : lineage_) registry_.complete(*block);
}

const ParameterDeclaration* Chain::find_parameter(std::string_view name) const {
    for (const Block* block : lineage_) {
        for (const ParameterDeclaration& declared : block->parameters) {
            if (declared.name == name) return &declared;
        }
    }
    return nullptr;
}

Value Chain::call(std::size_t position, const std::string& name, const Value& message) {
    const Block& block = *lineage_[position];
    const std::string caller = "easyblock " + block.name + "'s " + name;
    if (depth_ >= max_depth) throw Error::failure(caller + " calls itself without end");
    const Scoped depth(depth_, depth_ + 1);
    const auto answerer = [&](const Value& query) { return answer(query, block.name, position); };
    return registry_.libraries[block.library].call(message, answerer, caller);
}

List Chain::step_from(std::size_t first, const std::string& name) {
    for (std::size_t position = first; position < lineage_.size(); ++position) {
        if (contains(lineage_[position]->steps, name)) return call_step(position, name, 0);
    }
    List actions = handler_.base_step(name);
    sign(actions, "engine");
    return actions;
}

List Chain::call_step(std::size_t position, const std::string& name, std::int64_t round) {
    const Block& block = *lineage_[position];
    StepReply reply = step_reply_from(call(position, name, step_call(block, name, round, states_[position])));
    states_[position] = std::move(reply.state);
    if (reply.again) reply.actions.push_back(to_action({position, name, round + 1, overrides_}));
    sign(reply.actions, block.name);
    return std::move(reply.actions);
}

List Chain::resume(const NextRound& next) {
    if (next.position >= lineage_.size()) throw Error::failure("only the engine makes an action of kind 'again'");
    const Scoped overrides(overrides_, next.overrides);
    return call_step(next.position, next.step, next.round);
}

List Chain::parent_step(const ParentQuery& query, std::size_t position) {
    std::size_t first = position + 1;
    if (const std::string& wanted = query.easyblock; !wanted.empty()) {
        while (first < lineage_.size() && lineage_[first]->name != wanted) ++first;
        if (first == lineage_.size()) throw Error::failure(lineage_[position]->name + " does not extend " + wanted);
    }
    if (const auto step = find_step(query.step); !step || !traits_of(*step).is_handled)
        throw Error::failure("there is no step '" + query.step + "'");
    Dict merged = overrides_;
    merged.update(query.parameters);
    const Scoped overrides(overrides_, std::move(merged));
    return step_from(first, query.step);
}

Value Chain::decide(const DecideQuery& query, std::size_t first) {
    const std::string& name = query.name;
    for (std::size_t position = first; position < lineage_.size(); ++position) {
        const Block& block = *lineage_[position];
        if (!contains(block.decisions, name)) continue;
        Value decision = call(position, name, decide_call(block, query));
        // Only the final answer is shown.
        if (const Value shown = first == 0 ? record_query(name, decision) : Value(); !shown.is_none())
            handler_.answer(shown, block.name);
        return decision;
    }
    throw Error::failure("no easyblock " + std::string(first == 0 ? "" : "above this one ") + "defines the decision '" +
                         name + "'");
}

std::string Chain::answer(const Value& query, const std::string& asker, std::optional<std::size_t> position) {
    const std::optional<ChainQuery> own = chain_query_from(query);
    if (const auto* wanted = own ? std::get_if<DecideQuery>(&*own) : nullptr)
        return to_json(decide(*wanted, wanted->inherited && position ? *position + 1 : 0));
    if (!own || !position) return handler_.answer(query, asker);
    return reply_with(parent_step(std::get<ParentQuery>(*own), *position));
}

}  // namespace blocksmith::plugins
