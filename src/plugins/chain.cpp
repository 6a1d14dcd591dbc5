#include "plugins/chain.hpp"

#include "system/error.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <map>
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

void sign(List& actions, const std::string& author) {
    std::map<std::string, int> counts;
    for (Value& action : actions) {
        if (!action["kind"].is_text())
            throw Error::failure(author + " returned an action without a kind: " + to_json(action));
        const int count = ++counts[action["kind"].as_text()];
        if (action["id"].is_none()) action.set("id", action["kind"].as_text() + "-" + std::to_string(count));
        if (action["by"].is_none()) action.set("by", author);
    }
}

Chain::Chain(const Registry& registry, Lineage lineage, QueryHandler& handler)
    : registry_(registry), lineage_(std::move(lineage)), handler_(handler), states_(lineage_.size()) {}

const Value* Chain::declaration(std::string_view parameter) const {
    for (const Block* block : lineage_) {
        for (const Value& declared : block->parameters) {
            if (declared["name"].as_text() == parameter) return &declared;
        }
    }
    return nullptr;
}

Value Chain::call(std::size_t position, Dict message) {
    const Block& block = *lineage_[position];
    const std::string caller = "easyblock " + block.name + "'s " + message["name"].as_text();
    if (depth_ >= max_depth) throw Error::failure(caller + " calls itself without end");
    const Scoped depth(depth_, depth_ + 1);
    message.set("index", block.index);
    message.set("easyblock", block.name);
    const auto answer = [&](const Value& query) { return answer_block(query, position); };
    return registry_.libraries[block.library].call(std::move(message), answer, caller);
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
    Value reply = call(position, {{"message", "step"}, {"name", name}, {"round", round}, {"state", states_[position]}});
    states_[position] = reply["state"];
    List actions = reply["actions"].is_none() ? List() : std::move(reply.as_dict().find("actions")->as_list());
    if (reply["again"].truthy()) {
        actions.emplace_back(Dict{{"kind", "again"},
                                  {"position", position},
                                  {"step", name},
                                  {"round", round + 1},
                                  {"overrides", overrides_}});
    }
    sign(actions, lineage_[position]->name);
    return actions;
}

List Chain::resume(const Value& again) {
    const auto position = static_cast<std::size_t>(again["position"].integer_or(-1));
    if (position >= lineage_.size()) throw Error::failure("only the engine makes an action of kind 'again'");
    const Scoped overrides(overrides_, again["overrides"].entries());
    return call_step(position, again["step"].as_text(), again["round"].as_integer());
}

List Chain::parent_step(const Value& query, std::size_t position) {
    std::size_t first = position + 1;
    if (const std::string wanted = query["easyblock"].text_or(); !wanted.empty()) {
        while (first < lineage_.size() && lineage_[first]->name != wanted) ++first;
        if (first == lineage_.size()) throw Error::failure(lineage_[position]->name + " does not extend " + wanted);
    }
    const std::string& step = query["step"].as_text();
    if (!contains(step_names(), step)) throw Error::failure("there is no step '" + step + "'");
    Dict merged = overrides_;
    merged.update(query["parameters"].entries());
    const Scoped overrides(overrides_, std::move(merged));
    return step_from(first, step);
}

Value Chain::decide(const Value& query, std::size_t first) {
    const std::string& name = query["name"].as_text();
    for (std::size_t position = first; position < lineage_.size(); ++position) {
        if (!contains(lineage_[position]->decisions, name)) continue;
        Value decision = call(position, {{"message", "decide"}, {"name", name}, {"argument", query["argument"]}});
        // Only the final answer is shown, and none that has no reason.
        if (first == 0 && decision["why"].truthy()) {
            Dict shown = decision.as_dict();
            shown.update({{"ask", "record"}, {"subject", name}});
            handler_.answer(shown, lineage_[position]->name);
        }
        return decision;
    }
    throw Error::failure("no easyblock " + std::string(first == 0 ? "" : "above this one ") + "defines the decision '" +
                         name + "'");
}

Value Chain::answer_block(const Value& query, std::size_t position) {
    const std::string& kind = query["ask"].as_text();
    if (kind == "parent") {
        Dict reply;
        reply.append("value", parent_step(query, position));
        return reply;
    }
    if (kind == "decide" && query["inherited"].truthy()) return decide(query, position + 1);
    return answer(query, lineage_[position]->name);
}

Value Chain::answer(const Value& query, const std::string& asker) {
    return query["ask"] == "decide" ? decide(query, 0) : handler_.answer(query, asker);
}

}  // namespace blocksmith::plugins
