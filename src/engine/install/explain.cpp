#include "engine/install/explain.hpp"

#include "bridge/site.hpp"
#include "engine/executors/recording_executor.hpp"
#include "engine/install/handover.hpp"
#include "engine/steps/builder.hpp"
#include "engine/steps/missing_easyblocks.hpp"
#include "plugins/easybuild_easyblocks.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {
namespace {

PackagePlan plan_from(const Job& job, Transcript& transcript) {
    return {{.module = job.package.module,
             .file = job.package.recipe.file,
             .host = job.host,
             .steps = transcript.take_steps(),
             .decisions = transcript.decisions(),
             .not_run = transcript.tests.not_run},
            transcript.findings()};
}

using Lacks = std::vector<MissingEasyblock>;

PackagePlan handed_over_plan(const Job& job, const Resources& resources, const Lacks& lacks) {
    Transcript transcript(job.settings[setting::waive], {});
    Strings names;
    for (const MissingEasyblock& lack : lacks) {
        add_once(names, lack.easyblock);
        transcript.decide("easyblock" + (lack.needed_by ? " of " + *lack.needed_by : ""),
                          lack.easyblock + ", in EasyBuild", lack.why, "", "engine");
    }
    transcript.report(Severity::note, "handed-over",
                      job.package.module + " goes to EasyBuild, for " +
                          (names.size() > 1 ? "the easyblocks " : "the easyblock ") + join(names, ", "));
    report_lost_requests(job, resources, transcript);
    const auto obstacle = catch_error([&] {
        const Easyconfig easyconfig = easyconfig_for(job);
        const std::string command = easybuild_command(job, easyconfig, resources, most_jobs(job));
        transcript.begin_step(StepName::easybuild, {});
        if (!easyconfig.copy.empty())
            transcript.add_action(
                {.kind = action::Write{easyconfig.file, easyconfig.copy}, .id = "easyconfig", .by = "engine"});
        transcript.add_action({.kind = action::Run{{command, layout_of(job).work_dir}},
                               .id = "easybuild",
                               .by = "engine",
                               .given = {{"env", Dict()}}});
    });
    if (obstacle) {
        transcript.report(Severity::error, "cannot-hand-over",
                          obstacle->message + (obstacle->suggestion.empty() ? "" : "; " + obstacle->suggestion));
    }
    PackagePlan plan = plan_from(job, transcript);
    plan.explanation.easyblocks = {{join(names, " and ") + ", in EasyBuild"}};
    plan.explanation.modulefile = "-- EasyBuild writes this module.\n";
    plan.explanation.lacking = lacks;
    plan.explanation.handed_over = true;
    return plan;
}

/// Nothing if planning it tells more, such as the name that was meant.
std::optional<Error> refusal_of(const plugins::Lack& own, const resolve::Package& package, const Resources& resources) {
    if (!own.python_file.empty()) {
        return Error::input("only EasyBuild can run " + own.easyblock + ", since " + why_lacking(own))
            .with_suggestion("add --fallback-to-easybuild, or write it as a plugin");
    }
    if (plugins::EasyBuildEasyblocks::of(resources.installation).name_of_class(own.easyblock).empty())
        return std::nullopt;
    // A generic easyblock would be bad advice: that one exists because they do not build this software rightly.
    return Error::input("there is no easyblock " + own.easyblock + " for " + package.name + " " + package.version +
                        ", but EasyBuild has one")
        .with_suggestion(
            "add --fallback-to-easybuild to let it build this package, or "
            "--include-easyblocks with a plugin of your own");
}

PackagePlan plan_steps(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor executor(job, notify, &resources.listings);
    Builder builder(job, resources, executor, resources.environment, {}, select_steps(job));
    const std::optional<Error> failure = catch_error([&] {
        builder.run();
        if (builder.has_stopped()) builder.plan_module();
        builder.run_late_hooks();
    });
    PackagePlan plan = plan_from(job, builder.transcript());
    plan.explanation.easyblocks = builder.easyblocks();
    plan.explanation.excluded_tests = builder.excluded_tests();
    plan.explanation.modulefile = builder.modulefile();
    plan.error = failure;
    plan.hook_digest = builder.hooks().digest();
    plan.hooks_import = builder.hooks().imports();
    plan.hook_options = builder.hooks().early_options();
    return plan;
}

}  // namespace

Job with_hook_options(Job job, const bridge::Assignments& options, const Installation& installation) {
    for (const auto& [option, text] : options) bridge::assign_option(job.settings, installation, option, text, "hooks");
    // For EasyBuild, the two together mean a module without any check.
    const auto forces = [](const auto& option) { return option.first == "force"; };
    if (job.settings[setting::module_only] && std::ranges::any_of(options, forces))
        job.settings.assign(setting::skip_sanity_check, "true", "hooks");
    return job;
}

PackagePlan explain_package(const Job& job, const Resources& resources, const Notify& notify) {
    PackagePlan first = plan_steps(job, resources, notify);
    if (first.hook_options.empty()) return first;
    PackagePlan plan =
        plan_steps(with_hook_options(job, first.hook_options, resources.installation), resources, notify);
    plan.hook_options = std::move(first.hook_options);
    return plan;
}

PackagePlan plan_package(const Job& job, const Resources& resources, const Notify& notify) {
    const resolve::Package& package = job.package;
    const plugins::Registry& registry = resources.registry;
    const bool falls_back = job.settings[setting::fallback_to_easybuild];
    const auto own =
        lack_of({recipe::core::easyblock(package.recipe.parameters).text_or(), package.name, package.version, ""},
                registry.catalog, registry.python_easyblocks);
    Lacks lacks;
    if (own) lacks.push_back({own->easyblock, std::nullopt, why_lacking(*own)});
    if (own && falls_back) return handed_over_plan(job, resources, lacks);

    const std::optional<Error> refusal = own ? refusal_of(*own, package, resources) : std::nullopt;
    PackagePlan plan = refusal ? PackagePlan{.error = refusal} : explain_package(job, resources, notify);
    if (!own) lacks = lacks_of_children(plan.explanation.decisions);
    if (!lacks.empty() && falls_back) return handed_over_plan(job, resources, lacks);
    plan.explanation.lacking = std::move(lacks);
    return plan;
}

}  // namespace blocksmith::engine
