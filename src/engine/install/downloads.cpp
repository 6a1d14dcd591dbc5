#include "engine/install/downloads.hpp"

#include "engine/executors/real_executor.hpp"
#include "engine/executors/recording_executor.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/steps/builder.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/module_tree.hpp"
#include "store/lock.hpp"
#include "store/moves.hpp"
#include "system/finding.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// Empty if nothing stands in the way.
std::string obstacle(const Job& job, const Session& planned) {
    if (planned.transcript.error()) return planned.transcript.error()->message;
    const resolve::ModuleTree tree(split(value_of(planned.clean, "MODULEPATH"), ':'),
                                   lmod::site_aliases(planned.clean));
    const resolve::ModuleTree own({job.settings.all_modules_path()});
    resolve::Dependencies needed = job.package.dependencies;
    needed.insert(needed.end(), job.package.build_dependencies.begin(), job.package.build_dependencies.end());
    if (job.package.toolchain_module) needed.push_back(*job.package.toolchain_module);
    for (const std::string& module : resolve::modules_of(needed)) {
        if (!own.exists(module) && !tree.can_load(module))
            return module + " is not installed; install the dependencies, and run --fetch again";
    }
    return "";
}

void download(const Job& job, const Resources& resources, const Notify& notify) {
    const Layout layout = layout_of(job);
    make_build_place(job, layout.work_dir);
    const store::Lock lock = store::Lock::take(layout.work_dir + ".lock", [&](const std::string& holder) {
        notify(event::Say{"waiting for " + holder + ", which fetches " + job.package.module});
    });
    remove_tree(layout.work_dir);
    make_directories(layout.work_dir);
    const Environment user = without_modules(resources.environment(), job.settings);
    store::Transaction none(layout.place, {.start = store::Transaction::Start::untouched});
    RealExecutor executor(job, layout, resources, none, clean_environment(user, job.settings), notify);
    std::optional<Error> failure = catch_error([&] { Builder(job, resources, executor, user, {}).run_downloads(); });
    end_descendants();
    if (failure) {
        failure->context.push_back("log:     " + layout.log());
        throw Error(*failure);
    }
    remove_tree(layout.build_dir);
    remove_tree(layout.work_dir);
}

}  // namespace

void run_downloads(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor recorder(job, notify);
    std::optional<Builder> planner;
    // A package that cannot be planned this far, as for want of its easyblock, has no such step.
    catch_error([&] { planner.emplace(job, resources, recorder, resources.environment(), Notify()).run_downloads(); });
    if (!planner) return;
    const std::vector<PlannedStep>& steps = planner->session().transcript.steps();
    const auto downloads = [](const PlannedStep& step) { return step.name == StepName::download; };
    if (std::none_of(steps.begin(), steps.end(), downloads)) return;
    if (const std::string why = obstacle(job, planner->session()); !why.empty()) {
        const Finding finding{Severity::warning,
                              "downloads-not-fetched",
                              "the build will download more, which cannot be fetched yet: " + why,
                              {}};
        return notify(event::Found{{finding}});
    }
    download(job, resources, notify);
    store::prune_empty(parent_path(layout_of(job).work_dir), job.settings.build_path());
}

}  // namespace blocksmith::engine
