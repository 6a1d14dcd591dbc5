#include "rules/changes.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

using Kind = Change::Kind;

std::string name_of(const Value& dependency) {
    const std::string module = dependency["external"].text_or();
    return dependency["name"].text_or(module.substr(0, module.find('/')));
}

std::string label_of(const Value& dependency) {
    if (dependency["external"].is_text()) return dependency["external"].as_text();
    return name_of(dependency) + "/" + dependency["version"].text_or() + dependency["versionsuffix"].text_or();
}

/// The list, or each list of a list of lists.
void for_each_round(Dict& parameters, const std::string& name, const std::function<void(List&)>& visit) {
    Value* listed = parameters.find(name);
    if (!listed || !listed->is_list()) return;
    if (listed->items().empty() || !listed->items().front().is_list()) return visit(listed->as_list());
    for (Value& round : listed->as_list()) visit(round.as_list());
}

/// Another version of the same software keeps the suffix and toolchain that the rule does not mention.
Value swapped(Value old, const Value& replacement) {
    if (old["name"].is_none() || old["name"] != replacement["name"]) return replacement;
    old.as_dict().update(replacement.as_dict());
    return old;
}

/// Drops those that match or, with a replacement, swaps them. Returns what they were.
Strings take_out(Dict& parameters, const std::string& pattern, const Value& replacement, const Strings& lists) {
    Strings taken;
    for (const std::string& list : lists) {
        for_each_round(parameters, list, [&](List& dependencies) {
            List kept;
            for (const Value& dependency : dependencies) {
                if (!matches_wildcard(pattern, name_of(dependency)) &&
                    !matches_wildcard(pattern, label_of(dependency))) {
                    kept.push_back(dependency);
                    continue;
                }
                if (!contains(taken, label_of(dependency))) taken.push_back(label_of(dependency));
                if (replacement.is_none()) continue;
                Value other = swapped(dependency, replacement);
                if (std::find(kept.begin(), kept.end(), other) == kept.end()) kept.push_back(std::move(other));
            }
            dependencies = std::move(kept);
        });
    }
    return taken;
}

std::string add_dependency(const Change& change, Dict& parameters) {
    const std::string what = change.parameter == "dependencies" ? "the dependency " : "the build dependency ";
    if (!parameters[change.parameter].is_list()) parameters.set(change.parameter, List());
    Strings had;
    for_each_round(parameters, change.parameter, [&](List& dependencies) {
        const auto same = std::find_if(dependencies.begin(), dependencies.end(),
                                       [&](const Value& other) { return name_of(other) == name_of(change.value); });
        if (same == dependencies.end()) return dependencies.push_back(change.value);
        had.push_back(label_of(*same));
    });
    return "add " + what + label_of(change.value) + (had.empty() ? "" : " (no change: it has " + had.front() + ")");
}

}  // namespace

std::string change_dependencies(const Change& change, Dict& parameters) {
    if (change.kind == Kind::add_dependency) return add_dependency(change, parameters);
    const std::string& pattern = change.value.as_text();
    Strings taken =
        take_out(parameters, pattern, change.other, {"dependencies", "builddependencies", "hiddendependencies"});
    for (const std::string& name : parameters["multi_deps"].entries().keys()) {
        if (!matches_wildcard(pattern, name)) continue;
        if (change.kind == Kind::swap_dependency) {
            throw Error::input("the recipe builds for several versions of " + name + ", which one cannot replace")
                .with_suggestion("set multi_deps." + name);
        }
        parameters.find("multi_deps")->as_dict().erase(name);
        taken.push_back(name);
    }
    const std::string those = taken.empty() ? pattern : join(taken, ", ");
    const std::string did = change.kind == Kind::drop_dependency ? "drop the dependency " + those
                                                                 : "swap " + those + " for " + label_of(change.other);
    return taken.empty() ? did + " (no change: the recipe does not list it)" : did;
}

}  // namespace blocksmith::rules
