#include "engine/record/lineage.hpp"

#include "engine/job/record_merging.hpp"
#include "engine/record/differences.hpp"
#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "store/adoption.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <set>

namespace blocksmith::engine {
namespace {

using BuildFacts = std::map<std::string, std::string>;

std::string build_id(const std::string& text) {
    return sha256_of_text(text).substr(0, 16);
}

Strings digests_of_patches(const std::string& easyconfig) {
    Strings digests;
    for (const std::string& name : patches_beside(easyconfig))
        digests.push_back(digest_of_file(join_path(parent_path(easyconfig), name)));
    return digests;
}

/// Other than through a parameter. One that only excludes a test or limits the cores does not.
bool reaches_into_build(const resolve::Effect& effect) {
    const resolve::BuildRequests& asked = effect.build;
    return !asked.environment.empty() || !asked.settings.empty() || !asked.before.empty() || !asked.after.empty() ||
           asked.script;
}

bool shapes_files(const std::string& parameter) {
    static const Strings others =
        split_words("checksums source_urls download_instructions *parallel runtest *testopts tests hidden");
    return !matches_any(others, parameter) && !matches_any(module_parameters(), parameter);
}

/// Those that choose or name dependencies show in the modules that were loaded.
bool shapes_files(SettingKey key) {
    static const Strings others = split_words("module* *-user-modules hid* *-toolchains use-existing-modules *-paths");
    return key->is(Trait::affects_result) && !matches_any(others, key->name);
}

BuildFacts recipe_facts(const store::Record& record, const resolve::Package& package) {
    BuildFacts facts{{"hooks", record.inputs.hooks}};
    // The record of a build that was passed to EasyBuild has no digests of sources.
    const bool lists_sources = !record.easyblocks.empty();
    for (const auto& [name, digest] : record.inputs.parameters) {
        if (shapes_files(name) || (name == "checksums" && !lists_sources))
            facts["parameter " + name] = digest.text_or();
    }
    for (const Entry& rule : record.inputs.rules) {
        const auto is_it = [&](const resolve::Effect& effect) { return effect.rule == rule.key; };
        const auto matters = [&](const resolve::Effect& effect) { return is_it(effect) && reaches_into_build(effect); };
        if (std::ranges::none_of(package.edits.effects, is_it) || std::ranges::any_of(package.edits.effects, matters))
            facts["rule " + rule.key] = rule.value.text_or();
    }
    for (const auto& [name, digest] : record.inputs.plugins) facts["plugin " + name] = digest.text_or();
    for (const store::RecordedSource& file : record.sources) facts["file " + file.sha256] = "";
    return facts;
}

BuildFacts surrounding_facts(const store::Record::Lineage& lineage) {
    BuildFacts facts = lineage.built_against;
    for (const auto& [name, value] : lineage.settings) {
        const SettingSpec* spec = find_setting(name);
        if (spec && shapes_files(*spec)) facts["--" + name] = to_json(value);
    }
    return facts;
}

// What is not known of the old build, such as the settings of 0.1.0, is taken to be the same.
bool repeats_old_build(const store::Record& record, const store::Record::Lineage& lineage,
                       const resolve::Package& package, const Ancestry& old) {
    if (old.id.empty() || old.is_outdated) return false;
    if (old.record) {
        return recipe_facts(*old.record, package) == recipe_facts(record, package) &&
               (!old.record->lineage || surrounding_facts(*old.record->lineage) == surrounding_facts(lineage));
    }
    const auto is_new_rule = [](const resolve::Effect& effect) {
        const auto shapes = [](const std::string& name) { return shapes_files(name); };
        return !effect.shipped && !effect.is_hook &&
               (reaches_into_build(effect) || std::ranges::any_of(effect.changed, shapes));
    };
    const auto is_new_patch = [&](const store::RecordedSource& file) {
        return file.is_patch() && !contains(old.patch_digests, file.sha256);
    };
    return old.has_same_easyconfig && old.has_same_settings && record.inputs.plugins.empty() &&
           std::ranges::none_of(package.edits.effects, is_new_rule) &&
           std::ranges::none_of(record.sources, is_new_patch);
}

}  // namespace

std::optional<store::Record> current_record(const store::Place& place) {
    std::optional<store::Record> record = store::read_record(place);
    if (record && store::is_outdated(place, record->adopted)) record.reset();
    return record;
}

bool is_own_build(const std::optional<store::Record>& record) {
    return record && (!record->adopted || record->lineage);
}

std::string easybuild_recipe_in(const store::Place& place, const std::optional<store::Record>& record) {
    return is_own_build(record) ? "" : store::kept_easyconfig(place);
}

Strings patches_beside(const std::string& easyconfig) {
    // A patch may have any name, so these are the files that are neither EasyBuild's own nor ours.
    static const Strings own = split_words("*.eb easybuild-* *-easybuild-devel* kept-files.json");
    Strings names = list_directory(parent_path(easyconfig));
    std::erase_if(names, [&](const std::string& name) {
        return matches_any(own, name) || !is_file(join_path(parent_path(easyconfig), name));
    });
    return names;
}

bool is_kept_for_rebuilds(SettingKey key) {
    // The name of its module says whether it is hidden, and another version may be the default by now.
    return key->is(Trait::per_entry) && key->is(Trait::affects_result | Trait::lenient) && !key->is(Trait::partial) &&
           key != setting::hidden && key != setting::set_default_module;
}

Dict settings_of_easybuild(const store::Place& place) {
    static const Pattern section(R"((?s)full configuration[^\n]*\n```\n(.*?)\n```)"),
        option(R"(^--(disable-)?([a-z0-9-]+)(='([^'\n]*)')?$)");
    // Later runs have only added to it, or written its module.
    const Strings reports = glob_paths(store::easybuild_dir(place), "easybuild-*_test_report.md");
    const auto listed = reports.empty() ? std::nullopt : section.search(try_read_file(reports.front()).value_or(""));
    Dict values;
    if (!listed) return values;
    for (const Match& line : option.search_all((*listed)[1])) {
        const SettingSpec* spec = find_setting(line[2]);
        if (!spec || !is_kept_for_rebuilds(*spec) || !spec->is(Trait::to_easybuild)) continue;
        Settings parsed;
        const std::string text = !line[3].empty() ? line[4] : line[1].empty() ? "true" : "false";
        const bool fits = line[3].empty() == (spec->kind == SettingSpec::Kind::flag);
        if (fits && !catch_error([&] { parsed.assign(*spec, text, "test report"); }))
            values.set(spec->name, parsed.value(*spec));
    }
    return values;
}

const InstalledBuilds::Build& InstalledBuilds::of(const std::string& module) {
    const auto [entry, is_new] = builds_.try_emplace(module);
    Build& build = entry->second;
    const std::string file = is_new ? modules_.file_of(module) : "";
    if (file.empty()) return build;
    // Nothing is known of what is damaged or closed to this user, and other checks say so.
    catch_error([&] {
        const store::Place place{.install_dir = lmod::root_in_modulefile(read_file(file))};
        if (auto known = recorded_.extract({module, place.install_dir}))
            build = std::move(known.mapped());
        else
            describe(build, module, place, place.install_dir.empty() ? std::nullopt : current_record(place));
    });
    return build;
}

std::optional<store::Record> InstalledBuilds::record_of(const std::string& module, const store::Place& place) {
    std::optional<store::Record> record = current_record(place);
    if (is_own_build(record)) describe(recorded_[{module, place.install_dir}], module, place, record);
    return record;
}

void InstalledBuilds::describe(Build& build, const std::string& module, const store::Place& place,
                               const std::optional<store::Record>& record) const {
    const std::string easyconfig = place.install_dir.empty() ? "" : easybuild_recipe_in(place, record);
    build.loads = record ? record->dependencies : modules_.loads_of(module);
    if (record) {
        build.installed = record->installed;
        build.build_dependencies = record->builddependencies;
    }
    if (!easyconfig.empty()) {
        build.id = build_id(read_file(easyconfig) + join(digests_of_patches(easyconfig), ""));
        if (!record) build.installed = store::time_of_easybuild(place);
    } else if (record && record->lineage) {
        build.id = record->lineage->id;
        build.since = record->lineage->since;
        // An alias was built against nothing.
        if (record->module == module) build.built_against = record->lineage->built_against;
    } else if (is_own_build(record)) {
        build.id = build_id(record->installed);
    }
}

std::map<std::string, std::string> InstalledBuilds::ids_of(Strings modules) {
    std::map<std::string, std::string> ids;
    for (std::set<std::string> seen; !modules.empty();) {
        const std::string module = std::move(modules.back());
        modules.pop_back();
        if (!seen.insert(module).second) continue;
        const Build& build = of(module);
        if (!build.id.empty()) ids.emplace(module, build.id);
        append(modules, build.loads);
    }
    return ids;
}

Strings InstalledBuilds::changes_below(const std::string& module) {
    const Build& own = of(module);
    Strings changes;
    const auto add = [&](const std::string& other) {
        const char* kind = contains(own.build_dependencies, other) ? "the build dependency" : "the dependency";
        changes.push_back(join_words({kind, other, "was rebuilt differently"}));
    };
    if (own.built_against) {
        for (const auto& [other, id] : *own.built_against) {
            if (const std::string& now = of(other).id; !now.empty() && now != id) add(other);
        }
    } else if (!own.installed.empty()) {
        // It has not noted what it was built against, so the times have to tell.
        Strings needs = own.loads;
        append(needs, own.build_dependencies);
        for (const auto& entry : ids_of(needs)) {
            if (of(entry.first).since >= own.installed) add(entry.first);
        }
    }
    return changes;
}

Ancestry ancestry_of(const Job& job, const store::Place& place, const Environment& environment) {
    Strings trees = split(value_of(environment, "MODULEPATH"), ':');
    std::erase(trees, "");
    trees.insert(trees.begin(), job.settings.all_modules_path());
    InstalledBuilds builds(resolve::ModuleTree(trees, lmod::site_aliases(environment)));
    Ancestry ancestry{builds.ids_of(needed_modules(job))};
    if (!is_directory(place.install_dir)) return ancestry;
    const InstalledBuilds::Build& old = builds.of(job.package.module);
    ancestry.id = old.id;
    ancestry.since = old.since;
    ancestry.is_outdated = !builds.changes_below(job.package.module).empty();
    catch_error([&] {
        ancestry.record = current_record(place);
        const std::string easyconfig = easybuild_recipe_in(place, ancestry.record);
        if (easyconfig.empty()) return;
        ancestry.record.reset();
        ancestry.patch_digests = digests_of_patches(easyconfig);
        ancestry.has_same_easyconfig = read_file(easyconfig) == recipe_text_of(job.package);
        for (const auto& [name, then] : settings_of_easybuild(place)) {
            const SettingKey key = setting_named(name);
            const Value& now = job.settings.value(key);
            if (shapes_files(key) && now != then && (now.truthy() || then.truthy())) ancestry.has_same_settings = false;
        }
    });
    return ancestry;
}

store::Record::Lineage lineage_of(const store::Record& record, const Job& job, const Ancestry& ancestry,
                                  const Redactor& redactor) {
    static const Settings defaults;
    store::Record::Lineage lineage{.built_against = ancestry.built_against};
    for (const SettingKey key : setting_specs()) {
        const Value& value = job.settings.value(key);
        if (is_kept_for_rebuilds(key) && value != defaults.value(key))
            lineage.settings.append(key->name, redactor.redact(value));
    }
    lineage.id = repeats_old_build(record, lineage, job.package, ancestry)
                     ? ancestry.id
                     : build_id(to_json(encode(recipe_facts(record, job.package))) +
                                to_json(encode(surrounding_facts(lineage))));
    lineage.since = ancestry.id.empty() || ancestry.id == lineage.id ? ancestry.since : record.installed;
    return lineage;
}

}  // namespace blocksmith::engine
