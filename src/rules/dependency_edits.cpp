#include "rules/parameter_edits.hpp"

#include "recipe/core.hpp"
#include "rules/named_item.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

using EditKind = ParameterEdit::Kind;

std::string name_of(const Value& dependency) {
    const NamedItem named = NamedItem::of(dependency);
    const std::string module = named.external.text_or();
    return named.name.text_or(module.substr(0, module.find('/')));
}

std::string label_of(const Value& dependency) {
    const NamedItem named = NamedItem::of(dependency);
    if (named.external.is_text()) return named.external.as_text();
    return name_of(dependency) + "/" + named.version.text_or() + named.versionsuffix.text_or();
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
    if (const Value name = NamedItem::of(old).name; name.is_none() || name != NamedItem::of(replacement).name)
        return replacement;
    old.as_dict().update(replacement.as_dict());
    return old;
}

bool matches(const std::string& pattern, const Value& dependency) {
    return matches_wildcard(pattern, name_of(dependency)) || matches_wildcard(pattern, label_of(dependency));
}

/// Drops those that match or, with a replacement, swaps them. Returns what they were.
Strings take_out(Dict& parameters, const std::string& pattern, const Value& replacement, const Strings& lists) {
    Strings taken;
    for (const std::string& list : lists) {
        for_each_round(parameters, list, [&](List& dependencies) {
            List kept;
            for (const Value& dependency : dependencies) {
                if (!matches(pattern, dependency)) {
                    kept.push_back(dependency);
                    continue;
                }
                add_once(taken, label_of(dependency));
                if (!replacement.is_none()) add_once(kept, swapped(dependency, replacement));
            }
            dependencies = std::move(kept);
        });
    }
    return taken;
}

std::string add_dependency(const ParameterEdit& edit, Dict& parameters) {
    const std::string what = edit.parameter == "dependencies" ? "the dependency " : "the build dependency ";
    if (!parameters[edit.parameter].is_list()) parameters.set(edit.parameter, List());
    Strings had;
    for_each_round(parameters, edit.parameter, [&](List& dependencies) {
        const auto same = std::ranges::find(dependencies, name_of(edit.value), name_of);
        if (same == dependencies.end()) return dependencies.push_back(edit.value);
        had.push_back(label_of(*same));
    });
    return "add " + what + label_of(edit.value) + (had.empty() ? "" : " (no change: it has " + had.front() + ")");
}

std::string move_dependencies(const std::string& pattern, Dict& parameters) {
    List moved = recipe::core::dependencies(parameters).items();
    std::erase_if(moved, [&](const Value& dependency) { return !matches(pattern, dependency); });
    if (moved.empty()) return "make " + pattern + " a build dependency (no change: the module does not load it)";
    if (!recipe::core::builddependencies(parameters).is_list()) parameters.set("builddependencies", List());
    for_each_round(parameters, "builddependencies", [&](List& round) {
        for (const Value& dependency : moved) add_once(round, dependency);
    });
    return "make " + join(take_out(parameters, pattern, {}, {"dependencies"}), ", ") + " a build dependency";
}

}  // namespace

std::string edit_dependencies(const ParameterEdit& edit, Dict& parameters) {
    if (edit.kind == EditKind::add_dependency) return add_dependency(edit, parameters);
    const std::string& pattern = edit.value.as_text();
    if (edit.kind == EditKind::move_dependency) return move_dependencies(pattern, parameters);
    Strings taken =
        take_out(parameters, pattern, edit.other, {"dependencies", "builddependencies", "hiddendependencies"});
    for (const std::string& name : recipe::core::multi_deps(parameters).entries().keys()) {
        if (!matches_wildcard(pattern, name)) continue;
        if (edit.kind == EditKind::swap_dependency) {
            throw Error::input("the recipe builds for several versions of " + name + ", which one cannot replace")
                .with_suggestion("set multi_deps." + name);
        }
        parameters.find(recipe::core::multi_deps.name)->as_dict().erase(name);
        taken.push_back(name);
    }
    const std::string those = taken.empty() ? pattern : join(taken, ", ");
    const std::string did = edit.kind == EditKind::drop_dependency ? "drop the dependency " + those
                                                                   : "swap " + those + " for " + label_of(edit.other);
    return taken.empty() ? did + " (no change: the recipe does not list it)" : did;
}

}  // namespace blocksmith::rules
