#include "recipe/core.hpp"
#include "recipe/parameters.hpp"
#include "rules/facts.hpp"
#include "rules/near_misses.hpp"
#include "rules/rule.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <set>

namespace blocksmith::rules {
namespace {

/// What says which package this is. A rule about a part leaves these alone in somebody else's bundle.
bool is_identity(const std::string& parameter) {
    static const Strings names = {"hidden",      "versionprefix", "versionsuffix", "toolchain", "modaltsoftname",
                                  "moduleclass", "description",   "homepage",      "whatis",    "deprecated"};
    return contains(names, parameter);
}

/// What an extension or component cannot have for itself.
bool belongs_to_package(const std::string& parameter) {
    static const Strings names = split_words(
        "toolchainopts multi_deps multi_deps_load_default allow_system_deps unwanted_env_vars accept_eula "
        "cuda_compute_capabilities amdgcn_capabilities group usage examples citing docpaths docurls site_contacts "
        "upstream_contacts build_info_msg exts_list exts_classmap exts_defaultclass exts_default_options components "
        "default_component_specs default_easyblock sanity_check_components sanity_check_all_components");
    const bool is_module = parameter.starts_with("mod") && recipe::find_core_parameter(parameter);
    return is_module || parameter == "module_thread_limits" || parameter.ends_with("dependencies") ||
           contains(names, parameter) || is_identity(parameter);
}

struct NamedPart {
    Part part;
    std::size_t index;  ///< in its list
    std::string name;
};
/// Listed on first use. It points into the parameters, so it is void once a rule has matched.
using KnownParts = std::optional<std::vector<NamedPart>>;

struct Target : NamedPart {
    Dict parameters;  ///< with what it inherits
};

/// Writes into the item of a part what differs between its parameters before and after.
void write_back(const Dict& before, const Dict& after, Dict& item) {
    for (const auto& [name, value] : after) {
        if (!before.contains(name) || before[name] != value) item.set(name, value);
    }
    // Merely erasing it would bring back what the bundle gives.
    for (const auto& [name, value] : before) {
        if (!after.contains(name)) item.set(name, recipe::value_or_default({}, name));
    }
}

/// The easyblock's own parameters that the rule edits although the recipe does not set them.
Strings edited_defaults(const Rule& rule, const Dict& parameters) {
    using enum ParameterEdit::Kind;
    Strings given = recipe::core::local_variables(parameters).entries().keys(), names;
    for (const ParameterEdit& edit : rule.then.edits) {
        const std::string& name = edit.parameter;
        if (edit.kind == set) given.push_back(name);
        if (edit.kind == unset || recipe::find_core_parameter(name)) continue;
        if (!parameters.contains(name) && !contains(given, name)) names.push_back(name);
    }
    return names;
}

resolve::Effect effect_of(const Rule& rule, Strings did, Strings defaults, const Target* target = nullptr) {
    append(did, rule.then.did);
    resolve::Effect effect{rule.id, rule.why, rule.digest(), std::move(did), rule.link};
    if (target) (target->part.is_extension ? effect.extension : effect.component) = target->name;
    effect.shipped = rule.is_shipped;
    for (const ParameterEdit& edit : rule.then.edits) add_once(effect.changed, edit.parameter);
    effect.edited_defaults = std::move(defaults);
    effect.build = rule.then.build;
    return effect;
}

/// Places are found by position, so after a list has shifted its items' findings must point at the list as a whole.
void forget_shifted_places(const Rule& rule, recipe::Recipe& recipe) {
    Strings lists;
    for (const ParameterEdit& edit : rule.then.edits) {
        if (edit.kind == ParameterEdit::Kind::drop_dependency) lists.emplace_back("builddependencies");
        if (edit.kind == ParameterEdit::Kind::move_dependency) lists.push_back(edit.parameter);
        if (edit.kind <= ParameterEdit::Kind::drop_dependency && edit.kind != ParameterEdit::Kind::append)
            lists.push_back(edit.parameter);
    }
    if (lists.empty() || !recipe.places) return;
    Node places = *recipe.places;
    for (Node& entry : places.children) {
        if (entry.is_sequence() && contains(lists, entry.key)) entry.children.clear();
    }
    recipe.places = std::make_shared<const Node>(std::move(places));
}

/// One rule and one recipe. All conditions are settled before the first edit.
class Application {
public:
    Application(const Rule& rule, const SiteFacts& site, Dict& parameters, const resolve::Dependencies& components)
        : rule_(rule),
          parameters_(parameters),
          facts_(site, parameters, components),
          settings_(site.context().settings),
          explains_(site.context().explain_unmatched) {}

    /// Whether the rule matched.
    bool run(resolve::Edits& edits, KnownParts& parts) {
        find_targets(parts);
        facts_.choose({}, false);
        const bool package_matches = !yields_to_namesake() && rule_.when.holds(facts_);
        if (!package_matches && targets_.empty()) {
            if (explains_) edits.unmatched.push_back({rule_.id, why_not()});
            return false;
        }
        parts.reset();
        const std::string package = facts_.get("name").as_text();
        const bool has_namesake = std::ranges::count(targets_, package, &Target::name) > 0;
        const bool applies_to_package = package_matches && !has_namesake;

        start_from_setting(edits);
        std::vector<ParameterEdit> own, shared;
        Strings left_alone;
        for (const ParameterEdit& edit : rule_.then.edits) {
            if (!belongs_to_package(edit.parameter)) {
                own.push_back(edit);
            } else if (package_matches || rule_.picks_parts || !is_identity(edit.parameter)) {
                shared.push_back(edit);
            } else {
                left_alone.push_back("leave " + edit.parameter + " alone: it is " + package + "'s");
            }
        }
        std::vector<Strings> did;
        for (const Target& target : targets_) did.push_back(edit_part(target, own));
        if (applies_to_package) {
            const Strings defaults = edited_defaults(rule_, parameters_);
            edits.effects.push_back(effect_of(rule_, make_edits(rule_.then.edits, parameters_), defaults));
        } else {
            append(did.front(), make_edits(shared, parameters_));
            append(did.front(), left_alone);
        }
        // A bundle may install a part twice, and the build finds effects by name.
        std::set<std::pair<bool, std::string>> reported;
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            const Target& target = targets_[index];
            if (reported.emplace(target.part.is_extension, target.name).second)
                edits.effects.push_back(
                    effect_of(rule_, did[index], edited_defaults(rule_, target.parameters), &target));
        }
        return true;
    }

private:
    /// The setting wins over a recipe's list, and a rule over both.
    void start_from_setting(resolve::Edits& edits) {
        const Dict lists{{"cuda_compute_capabilities", settings_[setting::cuda_compute_capabilities]},
                         {"amdgcn_capabilities", settings_[setting::amdgcn_capabilities]}};
        const auto is_of_setting = [&](const ParameterEdit& edit) { return lists[edit.parameter].truthy(); };
        if (edits.replaces_capabilities || std::ranges::none_of(rule_.then.edits, is_of_setting)) return;
        for (const auto& [name, given] : lists) {
            if (given.truthy()) parameters_.set(name, given);
        }
        edits.replaces_capabilities = true;
    }

    /// A bundle that is named after its part lacks that one's patches and options, so it must not match in its place.
    bool yields_to_namesake() const {
        const auto tests = [&](const char* key) { return !rule_.when.tests_of(key, true).empty(); };
        return !missed_.empty() && contains(missed_, facts_.get("name").as_text()) && tests("parameter") &&
               !tests("extension") && !tests("component") && !tests("easyblock");
    }

    std::vector<NamedPart> list_parts() const {
        std::vector<NamedPart> parts;
        for (Part part : {Part{.is_extension = false}, Part{.is_extension = true}}) {
            const Value& items = parameters_[part.list()];
            for (std::size_t index = 0; items.is_list() && index < items.as_list().size(); ++index) {
                part.item = &items.as_list()[index];
                // One without a version comes with its parent, and is not built.
                if (recipe::core::version(*part.item).truthy())
                    parts.push_back({part, index, facts_.expanded(recipe::core::name(*part.item))});
            }
        }
        return parts;
    }

    void find_targets(KnownParts& parts) {
        if (rule_.names.empty()) return;
        if (!parts) parts = list_parts();
        for (const auto& [part, index, name] : *parts) {
            if (!matches_any(rule_.names, name)) continue;
            facts_.choose(part, !rule_.picks_parts);
            if (rule_.when.holds(facts_)) {
                targets_.push_back({{part, index, name}, facts_.part_parameters()});
                continue;
            }
            missed_.push_back(name);
            if (explains_)
                near_misses_.push_back(join_words({"for the", part.kind(), name + ",", rule_.when.why_not(facts_)}));
        }
    }

    std::string why_not() const { return near_misses_.empty() ? rule_.when.why_not(facts_) : join(near_misses_, "; "); }

    Strings edit_part(const Target& target, const std::vector<ParameterEdit>& edits) {
        Dict changed = target.parameters;
        Strings did = make_edits(edits, changed);
        write_back(target.parameters, changed, parameters_.find(target.part.list())->as_list()[target.index].as_dict());
        return did;
    }

    const Rule& rule_;
    Dict& parameters_;
    Facts facts_;
    const Settings& settings_;
    bool explains_;
    std::vector<Target> targets_;
    Strings missed_;  ///< parts that it names and does not match
    Strings near_misses_;
};

}  // namespace

resolve::Edit as_edit(Rules rules, Context context) {
    if (rules.all().empty()) return {};
    const auto near_misses = std::make_shared<const NearMisses>(rules, context);
    return [near_misses, rules = std::move(rules), site = std::make_shared<const SiteFacts>(std::move(context))](
               recipe::Recipe& recipe, const resolve::Dependencies& components) {
        resolve::Edits edits;
        near_misses->look_in(recipe, components, [&](const std::string& id, Dict parameters) {
            resolve::Edits tried;
            KnownParts parts;
            const Rule& rule = *std::ranges::find(rules.all(), id, &Rule::id);
            const auto problem =
                catch_error([&] { Application(rule, *site, parameters, components).run(tried, parts); });
            return problem ? Value(problem->message) : encode(tried.effects);
        });
        KnownParts parts;
        for (const Rule& rule : rules.all()) {
            auto problem = catch_error([&] {
                if (Application(rule, *site, recipe.parameters, components).run(edits, parts))
                    forget_shifted_places(rule, recipe);
            });
            if (!problem) continue;
            problem->message = "the rule " + rule.id + " cannot be applied to " + recipe.file + ": " + problem->message;
            if (problem->position.file.empty()) problem->position = rule.position;
            throw Error(std::move(*problem));
        }
        return edits;
    };
}

}  // namespace blocksmith::rules
