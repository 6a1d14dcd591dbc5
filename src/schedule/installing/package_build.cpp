#include "schedule/installing/package_build.hpp"

#include "engine/resume/resumption.hpp"
#include "store/recovery.hpp"
#include "system/signals.hpp"

#include <mutex>

namespace blocksmith::schedule {
namespace {

void clear_up_after_crash(const engine::Job& job, const Orphans& orphans, Error& error) {
    // File locks do not exclude threads.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const auto problem = catch_error([&] {
        orphans.end();
        for (std::string& line : store::recover_all(job.settings)) error.context.push_back(std::move(line));
        if (const std::string log = engine::layout_of(job).log(); is_file(log))
            error.context.push_back("log:     " + log);
        if (!engine::builds_nothing(job) && is_file(engine::trace_path(engine::layout_of(job))))
            engine::suggest_resuming(job, error);
    });
    if (problem) error.context.push_back("while clearing up: " + problem->message);
}

}  // namespace

report::BuildResult build_package(Worker& worker, const engine::Job& job, const std::string& run_folder,
                                  const Listener& listen, const Orphans& orphans) {
    report::BuildResult build;
    if (auto failure = catch_error([&] { build = worker.ask(engine::request::Install{run_folder}, job, listen); })) {
        if (worker.has_crashed()) clear_up_after_crash(job, orphans, *failure);
        build = {.status = report::Status::failed, .error = std::move(failure)};
    }
    worker.dismiss();
    build.module = job.package.module;
    build.file = job.package.recipe.file;
    if (build.error) build.step = worker.step();
    // A worker is always ended with SIGTERM, whatever signal the run got.
    if (const auto ours = catch_error(throw_if_interrupted); ours && build.error)
        build.error->message = replace_all(build.error->message, "interrupted by SIGTERM", ours->message);
    return build;
}

}  // namespace blocksmith::schedule
