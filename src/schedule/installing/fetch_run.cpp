#include "schedule/installing/fetch_run.hpp"

#include "schedule/workers/worker_pool.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"

#include <mutex>

namespace blocksmith::schedule {
namespace {

// Enough to hide a slow server, and few enough to be polite to one.
constexpr std::size_t downloads_at_once = 4;

report::BuildResult fetch_package(Worker& worker, const engine::Job& job, const Listener& listen) {
    report::BuildResult build{.module = job.package.module, .file = job.package.recipe.file};
    build.error = catch_unless_interrupted([&] {
        const engine::Fetched fetched = worker.ask(engine::request::Fetch(), job, listen);
        build.why = counted(fetched.files, "file") + ", " + std::to_string(fetched.downloaded) + " downloaded";
    });
    build.status = build.error ? report::Status::failed : report::Status::success;
    if (build.error) build.step = "fetch";
    return build;
}

}  // namespace

std::vector<report::BuildResult> fetch_packages(const Packages& packages, const WorkerSetup& worker_setup,
                                                const MakeJob& make_job, Observer& observer) {
    std::vector<report::BuildResult> builds(packages.size());
    std::mutex mutex;
    const auto in_turn = [&](const std::function<void()>& tell) {
        const std::lock_guard lock(mutex);
        tell();
    };
    const auto fetch = [&](Worker& worker, std::size_t index) {
        const resolve::Package& package = *packages[index];
        in_turn([&] { observer.started(package.module); });
        builds[index] = fetch_package(worker, make_job(package), [&](const engine::Event& event) {
            in_turn([&] {
                const auto* found = std::get_if<engine::event::Found>(&event);
                found ? observer.found(placed(found->finding, package)) : observer.on_event(package.module, event);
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
    thread_ = std::jthread([&, packages = std::move(packages),
                            is_wanted = std::move(is_wanted)](const std::stop_token& stop) {
        const Listener give_up_when_asked = [&](const engine::Event&) {
            if (stop.stop_requested()) throw Error::failure("the run has ended");
        };
        const auto download = [&](Worker& worker, std::size_t number) {
            if (stop.stop_requested() || interruption() != 0 || !is_wanted(number)) return Delivery();
            const engine::Job job = make_job(*packages[number]);
            // Its build would download everything again.
            if (!job.settings[setting::force_download])
                catch_error([&] { worker.ask(engine::request::Fetch{.only_missing = true}, job, give_up_when_asked); });
            return Delivery();
        };
        catch_error([&] { share_among_workers(packages.size(), worker_setup, download, downloads_at_once); });
    });
}

}  // namespace blocksmith::schedule
