#include "cli/building/fetch.hpp"
#include "cli/building/loaded_modules.hpp"
#include "cli/call/changes.hpp"
#include "cli/call/resolving.hpp"
#include "cli/call/stack.hpp"
#include "cli/commands/commands.hpp"
#include "cli/jobs/submitting.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/run_summary.hpp"
#include "engine/install/module_cache.hpp"
#include "store/permissions.hpp"
#include "store/transaction.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

void add_installed(const plan::Plan& plan, report::Report& report) {
    for (const plan::Node& node : plan.nodes) {
        if (!node.requested || node.build) continue;
        const std::string why =
            node.changes.empty() ? "already installed"
                                 : "already installed, but " + join(node.changes, ", ") + "; --rebuild builds it again";
        report.builds.push_back(
            {.module = node.module, .file = node.package ? node.package->recipe.file : "", .why = why});
    }
}

ExitStatus run_install(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    catch_interruptions();
    adopt_orphans();
    if (settings.flag("job") && !settings.flag("fetch")) {
        check_loaded_modules(invocation);
        return submit_install(invocation);
    }
    store::make_site_folders(settings);
    if (settings.flag("fetch")) return fetch_sources(invocation);
    check_loaded_modules(invocation);
    prepare_report(invocation);
    for (const std::string& line : settings.flag("sanity-check-only") ? Strings() : store::recover_all(settings))
        tell(line);

    StackPlan stack(read_stack(invocation), plan::Options::Purpose::install);
    stack.continue_rebuilds();
    const plan::Plan& plan = stack.plan();
    tell(plan.findings);
    report::Report report{target_host(invocation), {}};
    const host::Host node = settings.flag("host") ? this_node(invocation) : report.host;
    const auto make_job = [&](const resolve::Package& package) {
        engine::Job job = stack.job_for(package, report.host);
        job.node = node;
        return job;
    };
    {
        Progress progress(plan, invocation.environment);
        report.builds = schedule::install_plan(plan, worker_setup_of(invocation), make_job, progress);
    }
    const bool succeeded = std::all_of(report.builds.begin(), report.builds.end(), report::went_as_asked);
    add_installed(plan, report);
    name_builds(report.builds, plan);
    complete_report(report, invocation);

    if (settings.flag("json")) {
        print_json(to_value(report));
    } else {
        print_summary(report.builds, "installed");
    }
    deliver_report(report, invocation);
    engine::refresh_module_cache(settings, invocation.environment);
    return succeeded ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

CommandSpec install_command() {
    return {
        "install",
        "RECIPE...",
        "Build, test and install packages, and write their modules",
        "A RECIPE is a .toml or .eb file: a path, or a file name on the robot path. All recipes are checked before\n"
        "anything is built. A module appears only once its sanity check has passed. A RECIPE that ends in\n"
        ".yml or .yaml is a stack file. With --job, Slurm builds the packages; see 'jobs'.\n\n"
        "  blocksmith install hello-1.0.toml --prefix ~/apps\n"
        "  blocksmith install HPL-2.3-foss-2023a.eb --robot=easyconfigs --report hpl.json",
        {},
        run_with_changes<run_install>,
        "*"};
}

}  // namespace blocksmith::cli
