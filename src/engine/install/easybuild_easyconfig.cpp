#include "document/text_file.hpp"
#include "engine/install/handover.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/patches.hpp"
#include "engine/job/read_options.hpp"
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
bool is_ours(const std::string& parameter) {
    return contains(Strings{"allowed_test_failures", "exclude_tests", "module_thread_limits"}, parameter);
}

void require_applied(const recipe::Patch& patch) {
    static const Pattern compressed(R"(\.patch\.(gz|bz2|xz)\z)");
    const std::string& name = patch.filename;
    // A template may stand for the ending.
    if (name.ends_with(".patch") || name.ends_with(")s") || patch.copy) return;
    if (patch.sourcepath.empty() && (compressed.found_in(name) || patch.level)) return;
    throw Error::failure("EasyBuild would not apply " + base_name(name) + ", since its name does not end in .patch");
}

Strings lost_parts_of(const resolve::Effect& effect) {
    // These are honoured here, or through its options.
    resolve::BuildRequests others = effect.build;
    others.max_parallel = others.divide_parallel = others.memory_per_job_mib = std::nullopt;
    others.refuse.clear();
    others.settings.clear();
    Strings lost = encode(others).as_dict().keys();
    for (const auto& setting : effect.build.settings) {
        if (!effect.child().empty()) lost.push_back("--" + setting.first + " for " + effect.child() + " alone");
    }
    for (const std::string& name : effect.changed) {
        if (is_ours(name)) lost.push_back(name);
    }
    for (const std::string& name : effect.edited_defaults) lost.push_back("an edit of the default of " + name);
    return lost;
}

void report_rules_for_easybuild(const Job& job, Transcript& transcript) {
    for (const resolve::Effect& effect : job.package.edits.effects) {
        const std::string &rule = effect.rule, &child = effect.child();
        if (!effect.build.refuse.empty()) transcript.report(Severity::error, rule, effect.build.refuse);
        if (const Strings lost = lost_parts_of(effect); effect.is_hook || lost.empty()) {
            transcript.decide(join_words({effect.author(), child.empty() ? "" : "on", child}), join(effect.did, "; "),
                              effect.why, effect.link, effect.author());
        } else {
            // The shipped ones only excuse tests, so without them a build fails sooner, if anything.
            transcript.report(effect.shipped ? Severity::note : Severity::error, "rule-not-applied",
                              "the rule " + rule + " cannot be applied to " + job.package.module +
                                  ", since EasyBuild builds it and cannot be given " + join(lost, " or "));
        }
    }
}

void report_overlong_hunks(const Job& job, Transcript& transcript) {
    const resolve::Package& package = job.package;
    for (const recipe::Patch& patch : all_patches(package.recipe.parameters)) {
        const std::string name = recipe::expand_text(patch.filename, package.templates);
        const std::string file = join_path(parent_path(absolute_path(package.recipe.file)), name);
        if (patch.copy || !is_file(file)) continue;
        if (const auto problem = sources::find_overlong_hunk(file))
            transcript.report(Severity::error, "overlong-hunk", "in " + base_name(file) + ", " + *problem, {"patches"});
    }
}

// EasyBuild loads each by its short name.
void report_namesakes(const resolve::Package& package, Transcript& transcript) {
    for (const auto* list : {&package.build_dependencies, &package.dependencies}) {
        for (const resolve::Dependency& dependency : *list) {
            // The package's own module is not there while it is built.
            const bool is_bootstrap =
                list == &package.build_dependencies && dependency.short_name() == package.short_name();
            if (!dependency.shadowed || is_bootstrap) continue;
            transcript.report(
                Severity::error, "shadowed-dependency",
                "EasyBuild builds " + package.module + ", and in place of " + dependency.module +
                    " it would load the module of the same name for its own toolchain; depend on that one");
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
    for (const recipe::Patch& patch : all_patches(recipe.parameters)) require_applied(patch);
    Easyconfig own{.file = absolute_path(recipe.file)};
    if (!always_copy && job.package.edits.effects.empty()) return own;

    const std::string text = read_text_file(recipe.file);
    const recipe::ReadOptions options = read_options_of(job);
    const Dict written = recipe::parse_recipe(text, recipe.file, options).parameters;
    Dict parameters = recipe.parameters;
    // EasyBuild calls parse_hook itself.
    for (const auto& [name, value] : job.package.edits.before_hooks) {
        parameters.set(name, value);
        if (value.is_none() && !written.contains(name)) parameters.erase(name);
    }
    Easyconfig changed;
    for (const std::string& name : parameters.keys()) {
        if (written.contains(name) || recipe::core::local_variables(written).entries().contains(name)) continue;
        if (is_ours(name) || name == "memory_per_job_mib") parameters.erase(name);
        changed.has_new_names = changed.has_new_names || !recipe::find_core_parameter(name);
    }
    changed.copy = recipe::easyconfig_with(parameters, text, recipe.file, options);
    changed.file = join_path(folder_of_copy(job), replace_all(job.package.install_subdir, "/", "-") + ".eb");
    return !always_copy && changed.copy == text ? own : changed;
}

void report_lost_requests(const Job& job, const Resources& resources, Transcript& transcript) {
    const std::string cause = job.package.module + ", since EasyBuild builds it";
    report_rules_for_easybuild(job, transcript);
    for (const plugins::Hook& hook : resources.registry.hooks) {
        // The shipped ones serve our own easyblocks.
        if (!is_within(resources.registry.libraries[hook.library].origin(), resources.installation.plugins()))
            transcript.report(Severity::error, "rule-not-applied",
                              "the hook " + hook.name + " cannot be applied to " + cause);
    }
    if (job.settings.has(setting::step_time_limit))
        transcript.report(Severity::error, "limit-not-applied", "--step-time-limit does not apply to " + cause);
    report_overlong_hunks(job, transcript);
    report_namesakes(job.package, transcript);
}

}  // namespace blocksmith::engine
