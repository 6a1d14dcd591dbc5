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

report::Build build_package(Worker& worker, const engine::Job& job, const Listener& listen, const Orphans& orphans) {
    report::Build build{.module = job.package.module, .file = job.package.recipe.file};
    Value result;
    build.error = catch_error([&] { result = worker.request("install", job, listen); });
    if (build.error && worker.has_crashed()) clear_up_after_crash(job, orphans, *build.error);
    worker.dismiss();
    if (!result["error"].is_none()) build.error = error_from_value(result["error"]);
    if (build.error) build.step = worker.step();
    // A worker is always ended with SIGTERM, whatever signal the run got.
    if (const auto ours = catch_error(throw_if_interrupted); ours && build.error)
        build.error->message = replace_all(build.error->message, "interrupted by SIGTERM", ours->message);
    build.status = build.error ? report::Status::failed : report::Status::success;
    build.why = result["why"].text_or();
    if (result["status"] == "present") build.why = "another process installed it meanwhile";
    if (!result["tests"].is_none()) build.tests = suites::results_from_value(result["tests"]);
    build.outcome = result["did"].text_or();
    if (result["status"] == "stopped") {
        build.status = report::Status::skipped;
        build.outcome = "stopped";
    } else if (!build.error && !build.tests.ok()) {
        build.why +=
            (build.why.empty() ? "" : "; ") + ("with --ignore-test-failure: " + join(build.tests.problems, "; "));
    }
    // How to repeat a probe is for the record alone.
    for (const Value& probe : result["probes"].items())
        build.probes.emplace_back(
            Dict{{"name", probe["name"]}, {"status", probe["status"]}, {"detail", probe["detail"]}});
    build.log = result["log"].text_or();
    build.seconds = result["seconds"].is_none() ? 0 : result["seconds"].as_real();
    return build;
}

}  // namespace blocksmith::schedule
