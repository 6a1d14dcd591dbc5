#include "recipe/parameters.hpp"
#include "rules/facts.hpp"
#include "rules/rule.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

/// What says which package this is. A rule about an extension leaves these alone in somebody else's bundle.
bool is_identity(const std::string& parameter) {
    static const Strings names = {"hidden",      "versionprefix", "versionsuffix", "toolchain", "modaltsoftname",
                                  "moduleclass", "description",   "homepage",      "whatis",    "deprecated"};
    return contains(names, parameter);
}

/// What an extension cannot have for itself.
bool belongs_to_package(const std::string& parameter) {
    static const Strings names = {"toolchainopts",
                                  "multi_deps",
                                  "multi_deps_load_default",
                                  "allow_system_deps",
                                  "unwanted_env_vars",
                                  "accept_eula",
                                  "cuda_compute_capabilities",
                                  "amdgcn_capabilities",
                                  "group",
                                  "usage",
                                  "examples",
                                  "citing",
                                  "docpaths",
                                  "docurls",
                                  "site_contacts",
                                  "upstream_contacts",
                                  "build_info_msg",
                                  "exts_list",
                                  "exts_classmap",
                                  "exts_defaultclass",
                                  "exts_default_options"};
    const bool is_module = parameter.starts_with("mod") && recipe::find_core_parameter(parameter);
    return is_module || parameter == "module_thread_limits" || parameter.ends_with("dependencies") ||
           contains(names, parameter) || is_identity(parameter);
}

struct Target {
    std::size_t index;  ///< in exts_list
    std::string name;
    Dict parameters;  ///< with what it inherits
};

/// Writes into an item of exts_list what differs between the extension's parameters before and after.
void write_back(const Dict& before, const Dict& after, Dict& item) {
    for (const auto& [name, value] : after) {
        if (!before.contains(name) || before[name] != value) item.set(name, value);
    }
    // Merely erasing it would bring back what the bundle gives.
    for (const auto& [name, value] : before) {
        if (!after.contains(name)) item.set(name, recipe::value_or_default({}, name));
    }
}

Value effect_of(const Rule& rule, Strings did, const std::string& extension) {
    did.insert(did.end(), rule.then.did.begin(), rule.then.did.end());
    Dict effect{{"rule", rule.id}, {"why", rule.why}, {"digest", rule.digest}, {"did", did}};
    if (!rule.link.empty()) effect.set("link", rule.link);
    if (!extension.empty()) effect.set("extension", extension);
    effect.update(rule.then.for_worker);
    return effect;
}

/// Places are found by position, so after a list has shifted its items' findings must point at the list as a whole.
void forget_shifted_places(const Rule& rule, recipe::Recipe& recipe) {
    Strings lists;
    for (const Change& change : rule.then.changes) {
        if (change.kind == Change::Kind::drop_dependency) lists.emplace_back("builddependencies");
        if (change.kind <= Change::Kind::drop_dependency && change.kind != Change::Kind::append)
            lists.push_back(change.parameter);
    }
    if (lists.empty() || !recipe.places) return;
    Node places = *recipe.places;
    for (Node& entry : places.children) {
        if (entry.is_sequence() && contains(lists, entry.key)) entry.children.clear();
    }
    recipe.places = std::make_shared<const Node>(std::move(places));
}

/// One rule and one recipe. All conditions are settled before the first change.
class Application {
public:
    Application(const Rule& rule, const SiteFacts& site, Dict& parameters, const resolve::Dependencies& components)
        : rule_(rule),
          parameters_(parameters),
          facts_(site, parameters, components),
          explains_(site.context().explain_unmatched) {}

    /// Whether the rule matched.
    bool run(Value& edits) {
        find_extensions();
        facts_.choose_extension(nullptr, false);
        const bool package_matches = !yields_to_namesake() && rule_.when.holds(facts_);
        if (!package_matches && targets_.empty()) {
            if (explains_) add(edits, "unmatched", Dict{{"rule", rule_.id}, {"why", why_not()}});
            return false;
        }
        const std::string package = facts_.get("name").as_text();
        const bool has_namesake =
            std::any_of(targets_.begin(), targets_.end(), [&](const Target& target) { return target.name == package; });
        const bool applies_to_package = package_matches && !has_namesake;

        std::vector<Change> own;
        std::vector<Change> shared;
        Strings left_alone;
        for (const Change& change : rule_.then.changes) {
            if (!belongs_to_package(change.parameter)) {
                own.push_back(change);
            } else if (package_matches || rule_.picks_extensions || !is_identity(change.parameter)) {
                shared.push_back(change);
            } else {
                left_alone.push_back("leave " + change.parameter + " alone: it is " + package + "'s");
            }
        }
        std::vector<Strings> did;
        for (const Target& target : targets_) did.push_back(change_extension(target, own));
        if (applies_to_package) {
            add(edits, "effects", effect_of(rule_, make_changes(rule_.then.changes, parameters_), ""));
        } else {
            for (const std::string& text : make_changes(shared, parameters_)) did.front().push_back(text);
            did.front().insert(did.front().end(), left_alone.begin(), left_alone.end());
        }
        // A bundle may install an extension twice, and the build finds effects by name.
        Strings reported;
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            if (contains(reported, targets_[index].name)) continue;
            add(edits, "effects", effect_of(rule_, did[index], reported.emplace_back(targets_[index].name)));
        }
        return true;
    }

private:
    static void add(Value& edits, const char* list, Value item) {
        if (edits[list].is_none()) edits.set(list, List());
        edits.as_dict().find(list)->push(std::move(item));
    }

    /// A bundle that is named after its extension lacks that one's patches and options, so it must not match in its
    /// place.
    bool yields_to_namesake() const {
        const auto tests = [&](const char* key) { return !rule_.when.tests_of(key, true).empty(); };
        return contains(missed_, facts_.get("name").as_text()) && tests("parameter") && !tests("extension") &&
               !tests("easyblock");
    }

    bool is_named(const Value& item) const {
        const std::string name = facts_.expanded(item["name"]);
        return std::any_of(rule_.names.begin(), rule_.names.end(),
                           [&](const std::string& pattern) { return matches_wildcard(pattern, name); });
    }

    void find_extensions() {
        if (rule_.names.empty()) return;
        const List& items = parameters_["exts_list"].items();
        for (std::size_t index = 0; index < items.size(); ++index) {
            const Value& item = items[index];
            // One without a version comes with its parent, and is not built.
            if (!item["version"].truthy() || !is_named(item)) continue;
            facts_.choose_extension(&item, !rule_.picks_extensions);
            const std::string name = facts_.expanded(item["name"]);
            if (rule_.when.holds(facts_)) {
                targets_.push_back({index, name, facts_.extension_parameters()});
                continue;
            }
            missed_.push_back(name);
            if (explains_) near_misses_.push_back("for the extension " + name + ", " + rule_.when.why_not(facts_));
        }
    }

    std::string why_not() const { return near_misses_.empty() ? rule_.when.why_not(facts_) : join(near_misses_, "; "); }

    Strings change_extension(const Target& target, const std::vector<Change>& changes) {
        Dict changed = target.parameters;
        Strings did = make_changes(changes, changed);
        write_back(target.parameters, changed, parameters_.find("exts_list")->as_list()[target.index].as_dict());
        return did;
    }

    const Rule& rule_;
    Dict& parameters_;
    Facts facts_;
    bool explains_;
    std::vector<Target> targets_;
    Strings missed_;  ///< extensions that it names and does not match
    Strings near_misses_;
};

}  // namespace

resolve::Edit as_edit(Rules rules, Context context) {
    if (rules.all().empty()) return {};
    return [rules = std::move(rules), site = std::make_shared<const SiteFacts>(std::move(context))](
               recipe::Recipe& recipe, const resolve::Dependencies& components) {
        Value edits;
        for (const Rule& rule : rules.all()) {
            auto problem = catch_error([&] {
                if (Application(rule, *site, recipe.parameters, components).run(edits))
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
