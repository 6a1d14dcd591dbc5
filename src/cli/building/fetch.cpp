#include "cli/building/fetch.hpp"

#include "cli/call/resolving.hpp"
#include "cli/call/stack.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/run_summary.hpp"
#include "engine/executors/step_limit.hpp"
#include "schedule/installing/fetch_run.hpp"

#include <algorithm>

namespace blocksmith::cli {

ExitStatus fetch_sources(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    if (settings.flag("report") || settings.flag("upload-test-report"))
        throw Error::input("--fetch builds nothing, so there is no test report").with_suggestion("use --json");
    const engine::StepLimit well_formed(settings);
    using Purpose = plan::Options::Purpose;
    const StackPlan stack(read_stack(invocation), settings.flag("robot") ? Purpose::list : Purpose::check);
    if (settings.flag("robot")) tell(stack.plan().findings);
    // What is installed here may be missing on the node that the files are for, so it counts too.
    schedule::Packages packages;
    for (const plan::Node& node : stack.plan().nodes) {
        if (node.package && (node.requested || stack.call_of(node.module).settings.flag("robot")))
            packages.push_back(node.package.get());
    }

    report::Report report{target_host(invocation), {}};
    const auto make_job = [&](const resolve::Package& package) { return stack.job_for(package, report.host); };
    {
        Progress progress(packages.size(), invocation.environment);
        report.builds = schedule::fetch_packages(packages, worker_setup_of(invocation), make_job, progress);
    }
    const bool succeeded = std::none_of(report.builds.begin(), report.builds.end(),
                                        [](const report::Build& build) { return build.error.has_value(); });
    complete_report(report, invocation);
    settings.flag("json") ? print_json(to_value(report)) : print_summary(report.builds, "fetched");
    return succeeded ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace blocksmith::cli
