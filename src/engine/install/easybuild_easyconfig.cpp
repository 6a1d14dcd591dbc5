#include "engine/install/easybuild_easyconfig.hpp"

#include "document/text_file.hpp"
#include "engine/job/layout.hpp"
#include "recipe/easyconfig_writer.hpp"
#include "recipe/parameters.hpp"
#include "recipe/sources.hpp"
#include "resolve/naming.hpp"
#include "sources/patch.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::engine {
namespace {

/// EasyBuild would take these for local variables. It gets memory_per_job_mib as part of its --parallel.
const Strings& parameters_of_ours() {
    static const Strings names = {"allowed_test_failures", "exclude_tests", "module_thread_limits"};
    return names;
}

/// Those of the package, its extensions and its components, with their templates.
List all_patches(const Dict& parameters) {
    List patches;
    for (const char* name : {"patches", "postinstallpatches"}) {
        for (const Value& patch : parameters[name].items()) patches.push_back(patch);
    }
    for (const char* name : {"exts_list", "components"}) {
        if (!parameters[name].is_list()) continue;
        for (const Value& child : parameters[name].items()) {
            for (Value& patch : child.is_dict() ? all_patches(child.as_dict()) : List())
                patches.push_back(std::move(patch));
        }
    }
    return patches;
}

void require_applied(const Value& patch) {
    static const Pattern compressed(R"(\.patch\.(gz|bz2|xz)\z)");
    const std::string& name = recipe::file_name_of(patch);
    // A template may stand for the ending.
    if (name.ends_with(".patch") || name.ends_with(")s") || !patch["copy"].is_none()) return;
    if (patch["sourcepath"].is_none() && (compressed.found_in(name) || patch["level"].is_integer())) return;
    throw Error::failure("EasyBuild would not apply " + base_name(name) + ", since its name does not end in .patch");
}

Strings lost_parts_of(const Value& effect) {
    Strings lost;
    for (const char* key :
         {"environment", "exclude_tests", "include_tests", "allow_failures", "before", "after", "script"}) {
        if (!effect[key].is_none()) lost.emplace_back(key);
    }
    for (const std::string& name : effect["changed"].texts()) {
        if (contains(parameters_of_ours(), name)) lost.push_back(name);
    }
    for (const std::string& name : effect["edited_defaults"].texts())
        lost.push_back("an edit of the default of " + name);
    return lost;
}

void report_rules(const Job& job, Journal& journal) {
    for (const Value& effect : job.package.edits["effects"].items()) {
        const std::string& rule = effect["rule"].as_text();
        const std::string child = effect["extension"].text_or(effect["component"].text_or());
        if (effect["refuse"].is_text()) journal.report(Severity::error, rule, effect["refuse"].as_text());
        if (const Strings lost = lost_parts_of(effect); lost.empty()) {
            journal.decide(join_words({"rule", rule, child.empty() ? "" : "on", child}),
                           join(effect["did"].texts(), "; "), effect["why"].text_or(), effect["link"].text_or(),
                           "rule " + rule);
        } else {
            // The shipped ones only excuse tests, so without them a build fails sooner, if anything.
            journal.report(effect["shipped"].truthy() ? Severity::note : Severity::error, "rule-not-applied",
                           "the rule " + rule + " cannot be applied to " + job.package.module +
                               ", since EasyBuild builds it and cannot be given " + join(lost, " or "));
        }
    }
}

void report_overlong_hunks(const Job& job, Journal& journal) {
    const resolve::Package& package = job.package;
    for (const Value& patch : all_patches(package.recipe.parameters)) {
        const std::string name = recipe::expand_text(recipe::file_name_of(patch), package.templates);
        const std::string file = join_path(parent_path(absolute_path(package.recipe.file)), name);
        if (!patch["copy"].is_none() || !is_file(file)) continue;
        if (const auto problem = sources::find_overlong_hunk(file))
            journal.report(Severity::error, "overlong-hunk", "in " + base_name(file) + ", " + *problem, {"patches"});
    }
}

// EasyBuild loads each by its short name.
void report_namesakes(const resolve::Package& package, Journal& journal) {
    for (const auto* list : {&package.build_dependencies, &package.dependencies}) {
        for (const resolve::Dependency& dependency : *list) {
            // The package's own module is not there while it is built.
            const bool is_bootstrap = list == &package.build_dependencies &&
                                      resolve::short_name(dependency.module) == resolve::short_name(package.module);
            if (!dependency.shadowed || is_bootstrap) continue;
            journal.report(Severity::error, "shadowed-dependency",
                           "EasyBuild builds " + package.module + ", and in place of " + dependency.module +
                               " it would load the namesake in the toolchain's level; name that one");
        }
    }
}

}  // namespace

std::string folder_of_copy(const Job& job) {
    return join_path(layout_of(job).work_dir, "easyconfig");
}

Easyconfig easyconfig_for(const Job& job, bool always_copy) {
    const recipe::Recipe& recipe = job.package.recipe;
    if (!recipe.file.ends_with(".eb"))
        throw Error::failure("EasyBuild reads only .eb files, not " + base_name(recipe.file));
    for (const Value& patch : all_patches(recipe.parameters)) require_applied(patch);
    Easyconfig own{.file = absolute_path(recipe.file)};
    if (!always_copy && !job.package.edits["effects"].truthy()) return own;

    const std::string text = read_text_file(recipe.file);
    const recipe::ReadOptions options = recipe::local_read_options(job.host.cpu.arch);
    const Dict written = recipe::parse_recipe(text, recipe.file, options).parameters;
    Dict parameters = recipe.parameters;
    Easyconfig changed;
    for (const std::string& name : parameters.keys()) {
        if (written.contains(name) || written["local_variables"].entries().contains(name)) continue;
        if (contains(parameters_of_ours(), name) || name == "memory_per_job_mib") parameters.erase(name);
        changed.has_new_names = changed.has_new_names || !recipe::find_core_parameter(name);
    }
    changed.copy = recipe::easyconfig_with(parameters, text, recipe.file, options);
    changed.file = join_path(folder_of_copy(job), replace_all(job.package.install_subdir, "/", "-") + ".eb");
    return !always_copy && changed.copy == text ? own : changed;
}

void report_lost_requests(const Job& job, const Resources& resources, Journal& journal) {
    const std::string cause = job.package.module + ", since EasyBuild builds it";
    report_rules(job, journal);
    for (const plugins::Hook& hook : resources.registry().hooks) {
        // The shipped ones serve our own easyblocks.
        if (!is_within(resources.registry().libraries[hook.library].origin(), resources.installation().plugins()))
            journal.report(Severity::error, "rule-not-applied",
                           "the hook " + hook.name + " cannot be applied to " + cause);
    }
    if (job.settings.flag("step-time-limit"))
        journal.report(Severity::error, "limit-not-applied", "--step-time-limit does not hold for " + cause);
    report_overlong_hunks(job, journal);
    report_namesakes(job.package, journal);
}

}  // namespace blocksmith::engine
