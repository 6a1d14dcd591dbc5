#include "schedule/installing/fetch_run.hpp"

#include "schedule/workers/worker_pool.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"

#include <mutex>

namespace blocksmith::schedule {
namespace {

// Enough to hide a slow server, and few enough to be polite to one.
constexpr std::size_t downloads_at_once = 4;

report::Build fetch_package(Worker& worker, const engine::Job& job, const Listener& listen) {
    report::Build build{.module = job.package.module, .file = job.package.recipe.file};
    Value result;
    build.error = catch_error([&] { result = worker.request("fetch", job, listen); });
    throw_if_interrupted();
    build.status = build.error ? report::Status::failed : report::Status::success;
    if (build.error) {
        build.step = "fetch";
    } else {
        const std::int64_t files = result["files"].as_integer();
        build.why = counted(files, "file") + ", " + std::to_string(result["downloaded"].as_integer()) + " downloaded";
    }
    return build;
}

}  // namespace

std::vector<report::Build> fetch_packages(const Packages& packages, const WorkerSetup& worker_setup,
                                          const MakeJob& make_job, Observer& observer) {
    std::vector<report::Build> builds(packages.size());
    std::mutex mutex;
    const auto in_turn = [&](const std::function<void()>& tell) {
        const std::lock_guard lock(mutex);
        tell();
    };
    const auto fetch = [&](Worker& worker, std::size_t index) {
        const resolve::Package& package = *packages[index];
        in_turn([&] { observer.started(package.module); });
        builds[index] = fetch_package(worker, make_job(package), [&](const Value& event) {
            in_turn([&] {
                event["event"] == "finding" ? observer.found(placed(event["finding"], package))
                                            : observer.on_event(package.module, event);
            });
        });
        in_turn([&] { observer.finished(builds[index]); });
        return Delivery();
    };
    share_among_workers(packages.size(), worker_setup, fetch, downloads_at_once);
    return builds;
}

DownloadsAhead::DownloadsAhead(Packages packages, const WorkerSetup& worker_setup, const MakeJob& make_job,
                               std::function<bool(std::size_t number)> is_wanted) {
    if (packages.empty()) return;
    thread_ = std::jthread(
        [&, packages = std::move(packages), is_wanted = std::move(is_wanted)](const std::stop_token& stop) {
            const Listener give_up_when_asked = [&](const Value&) {
                if (stop.stop_requested()) throw Error::failure("the run has ended");
            };
            const auto download = [&](Worker& worker, std::size_t number) {
                if (stop.stop_requested() || interruption() != 0 || !is_wanted(number)) return Delivery();
                const engine::Job job = make_job(*packages[number]);
                // Its build would download everything again.
                if (!job.settings[setting::force_download])
                    catch_error([&] { worker.request("fetch_missing", job, give_up_when_asked); });
                return Delivery();
            };
            catch_error([&] { share_among_workers(packages.size(), worker_setup, download, downloads_at_once); });
        });
}

}  // namespace blocksmith::schedule
