#include "schedule/checking.hpp"

#include "plan/plan.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace blocksmith::schedule {
namespace {

constexpr std::size_t recipes_per_worker = 32;

Findings check_recipe(const std::string& file, const resolve::Resolver& resolver, Worker& worker,
                      const MakeJob& make_job, const Listener& listen) {
    resolve::Package package;
    if (const auto error = catch_error([&] { package = resolver.resolve(file); }))
        return {as_finding(*error, "unreadable-recipe", file)};
    const build::Job job = make_job(package);
    Findings findings = all_findings(review(worker, "check", job, listen));
    for (Finding& finding : graph_findings(file, resolver, job.settings)) findings.push_back(std::move(finding));
    return findings;
}

}  // namespace

Findings graph_findings(const std::string& file, const resolve::Resolver& resolver, const Settings& settings) {
    const auto purpose = settings.flag("robot") ? plan::Options::Purpose::list : plan::Options::Purpose::check;
    Findings findings;
    const auto error = catch_error(
        [&] { findings = plan::make_plan(resolver, {file}, plan::options_from(settings, purpose)).findings; });
    if (error) findings.push_back(as_finding(*error, "unresolved-dependencies", file));
    return findings;
}

std::vector<Findings> check_recipes(const Strings& files, const resolve::Resolver& resolver, const Workplace& workplace,
                                    const MakeJob& make_job, const Listener& listen) {
    const int given = workplace.settings.count("parallel");
    const std::size_t cores = given > 0 ? given : std::min(std::thread::hardware_concurrency(), 16U);
    std::vector<Findings> findings(files.size());
    std::vector<std::optional<Error>> failures(
        std::clamp<std::size_t>(files.size() / recipes_per_worker, 1, std::max<std::size_t>(cores, 1)));
    std::atomic<std::size_t> next = 0;
    // Threads of our own and not oneTBB's tasks, since each waits for a process.
    std::vector<std::thread> threads;
    threads.reserve(failures.size());
    for (std::optional<Error>& failure : failures) {
        threads.emplace_back([&] {
            failure = catch_error([&] {
                Worker worker(workplace);
                for (std::size_t index = 0; (index = next++) < files.size();)
                    findings[index] = check_recipe(files[index], resolver, worker, make_job, listen);
            });
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (const std::optional<Error>& failure : failures) {
        if (failure) throw Error(*failure);
    }
    return findings;
}

}  // namespace blocksmith::schedule
