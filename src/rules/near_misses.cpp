#include "rules/near_misses.hpp"

#include "recipe/core.hpp"
#include "rules/facts.hpp"
#include "rules/rule.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace blocksmith::rules {
namespace {

constexpr const char* finding_id = "misspelt-name";

// The length from which one slip makes a near miss. The more names there are, the more of them are that close.
constexpr std::size_t among_easyblocks = 4;
constexpr std::size_t among_software = 7;
constexpr std::size_t never = std::string::npos;

std::string folded(std::string_view name) {
    return replace_all(to_lower(name), "_", "-");
}

bool matches_one_of(const std::string& pattern, const Strings& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return matches_wildcard(pattern, name); });
}

/// The software in "zlib/1.3" or "zlib-1.3"; empty if it is not of that form.
std::string without_version(const std::string& pattern, const Strings& known) {
    static const Pattern versioned(R"(\A(.+?)(?:/|-\d+\.|\s+\z))");
    const auto match = versioned.search(pattern);
    return match && contains(known, (*match)[1]) ? (*match)[1] : "";
}

Strings part_names(const Value& parts) {
    Strings names;
    if (!parts.is_list()) return names;
    for (const Value& part : parts.items()) names.push_back(recipe::core::name(part).text_or());
    return names;
}

/// Nothing if no extension or component has that name.
std::optional<Dict> with_part_renamed(Dict parameters, const std::string& from, const std::string& to) {
    bool has_any = false;
    for (const char* list : {"exts_list", "components"}) {
        if (!parameters[list].is_list()) continue;
        for (Value& part : parameters.find(list)->as_list()) {
            if (recipe::core::name(part) != from) continue;
            part.set("name", to);
            has_any = true;
        }
    }
    return has_any ? std::optional(std::move(parameters)) : std::nullopt;
}

Strings dependency_names(const Dict& parameters, const resolve::Dependencies& components) {
    Strings names{recipe::toolchain_of(parameters).name};
    for (const WrittenDependency& item : written_dependencies(parameters)) names.push_back(item.name);
    for (const resolve::Dependency& component : components) names.push_back(component.name);
    return names;
}

}  // namespace

bool is_one_slip_apart(std::string_view left, std::string_view right) {
    const auto [in_left, in_right] = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
    left.remove_prefix(static_cast<std::size_t>(in_left - left.begin()));
    right.remove_prefix(static_cast<std::size_t>(in_right - right.begin()));
    if (left.empty() || right.empty()) return left.size() + right.size() == 1;
    if (left.substr(1) == right || left == right.substr(1) || left.substr(1) == right.substr(1)) return true;
    return left.size() > 1 && right.size() > 1 && left[0] == right[1] && left[1] == right[0] &&
           left.substr(2) == right.substr(2);
}

std::vector<NearMisses::Name> NearMisses::names_in(const Rule& rule) {
    std::vector<Name> names;
    for (const char* key : {"name", "extension", "component", "dependency", "toolchain", "easyblock"}) {
        for (const Condition* test : rule.when.tests_of(key, true)) {
            for (const std::string& pattern : test->expected.names()) names.push_back({key, pattern, test->position});
        }
    }
    for (const ParameterEdit& edit : rule.then.edits) {
        if (edit.names_dependency())
            names.push_back({"dependency", split(edit.value.as_text() + "/", '/').front(), rule.position});
    }
    for (Name& name : names) {
        name.rule = rule.id;
        for (const Name& other : names) {
            if (other.key == name.key && other.pattern != "*") name.all_of_rule.push_back(other.pattern);
        }
    }
    return names;
}

std::string NearMisses::meant_by(const Name& name, const Strings& candidates, std::size_t shortest_with_slip) {
    if (matches_one_of(name.pattern, candidates)) return {};
    const std::string pattern = folded(name.pattern);
    for (const std::string& candidate : candidates) {
        const std::string other = folded(candidate);
        const bool is_near = matches_wildcard(pattern, other) ||
                             (other.size() >= shortest_with_slip && is_one_slip_apart(pattern, other));
        if (is_near && !matches_any(name.all_of_rule, candidate)) return candidate;
    }
    return {};
}

std::string NearMisses::describe(const Name& name, const std::string& meant) {
    return fmt::format("the rule {} has the {} '{}', which matches nothing{}", name.rule, name.key, name.pattern,
                       meant.empty() ? "" : "; did you mean '" + meant + "'?");
}

NearMisses::NearMisses(const Rules& rules, const Context& context) {
    const Vocabulary& vocabulary = context.vocabulary;
    std::map<const std::function<Strings()>*, Strings> listed;
    for (const Rule& rule : rules.all()) {
        for (Name& name : rule.is_shipped ? std::vector<Name>() : names_in(rule)) {
            const bool is_toolchain = name.key == "toolchain", is_easyblock = name.key == "easyblock";
            const auto& list = is_toolchain   ? vocabulary.toolchains
                               : is_easyblock ? vocabulary.easyblocks
                                              : vocabulary.software;
            if (!list) continue;
            const Strings& known =
                (listed.contains(&list) ? listed.find(&list) : listed.emplace(&list, list()).first)->second;
            if (matches_one_of(name.pattern, known)) continue;

            std::string meant;
            if (is_toolchain) meant = join(nearest_names(name.pattern, known, 1), "");
            if (is_easyblock || name.key == "name")
                meant = meant_by(name, known, is_easyblock ? among_easyblocks : never);
            if (meant.empty() && name.key == "name") meant = without_version(name.pattern, known);
            // Only toolchains are all known: a rule may be for an easyblock or software that another call has.
            if (meant.empty() && !is_toolchain) {
                if (!is_easyblock) unknown_.push_back(std::move(name));
            } else if (!contains(context.settings[setting::waive], finding_id)) {
                throw Error::input(describe(name, meant) + " [" + finding_id + "]", name.position)
                    .with_suggestion(name.key == "name" && meant.size() >= name.pattern.size()
                                         ? "for an extension, write extension = '" + name.pattern + "'"
                                         : "");
            }
        }
    }
}

void NearMisses::look_in(recipe::Recipe& recipe, const resolve::Dependencies& components,
                         const Effects& effects_of) const {
    if (unknown_.empty()) return;
    const Dict& parameters = recipe.parameters;
    std::map<std::string, Strings> own{{"extension", part_names(recipe::core::exts_list(parameters))},
                                       {"component", part_names(recipe::core::components(parameters))},
                                       {"dependency", dependency_names(parameters, components)},
                                       {"name", {recipe.name()}}};
    for (const char* part : {"extension", "component"}) append(own.at("name"), own[part]);
    for (const Name& name : unknown_) {
        const Strings& candidates = own[name.key];
        std::string meant = meant_by(name, candidates, name.key == "dependency" ? among_software : never);
        if (meant.empty() && name.key == "name" && !matches_one_of(name.pattern, candidates))
            meant = meant_by(name, {recipe.name()}, among_software);
        if (meant.empty()) continue;
        // Languages share names, as R's yaml and Perl's YAML do, and the rule's other conditions may tell them apart.
        const auto renamed =
            name.key == "dependency" ? std::nullopt : with_part_renamed(parameters, meant, name.pattern);
        if (renamed && effects_of(name.rule, *renamed) == effects_of(name.rule, parameters)) continue;
        recipe.findings.push_back({Severity::error, finding_id,
                                   describe(name, meant) + (renamed ? " If not, narrow the rule, as by easyblock" : ""),
                                   name.position});
    }
}

}  // namespace blocksmith::rules
