#include "schedule/checking.hpp"

#include "plan/plan.hpp"
#include "schedule/worker_pool.hpp"

namespace blocksmith::schedule {
namespace {

/// Cycles and conflicts among the recipe's dependencies; with --robot, also those that are missing.
Findings graph_findings(const std::string& file, const resolve::Resolver& resolver, const Settings& settings) {
    const auto purpose = settings.flag("robot") ? plan::Options::Purpose::list : plan::Options::Purpose::check;
    Findings findings;
    const auto error = catch_error(
        [&] { findings = plan::make_plan(resolver, {file}, plan::options_from(settings, purpose)).findings; });
    if (error) findings.push_back(as_finding(*error, "unresolved-dependencies", file));
    return findings;
}

Findings check_recipe(const std::string& file, const resolve::Resolver& resolver, Worker& worker,
                      const MakeJob& make_job, const Listener& listen) {
    std::shared_ptr<const resolve::Package> package;
    if (const auto error = catch_error([&] { package = resolver.kept(file, resolver.options().hidden); }))
        return {as_finding(*error, "unreadable-recipe", file)};
    const build::Job job = make_job(*package);
    Findings findings = all_findings(review(worker, "check", job, listen));
    for (Finding& finding : graph_findings(file, resolver, job.settings)) findings.push_back(std::move(finding));
    return findings;
}

}  // namespace

std::vector<Findings> check_recipes(const Strings& files, const resolve::Resolver& resolver, const Workplace& workplace,
                                    const MakeJob& make_job, const Listener& listen) {
    std::vector<Findings> findings(files.size());
    share_among_workers(files.size(), workplace, [&](Worker& worker, std::size_t index) {
        findings[index] = check_recipe(files[index], resolver, worker, make_job, listen);
        return Delivery();
    });
    return findings;
}

}  // namespace blocksmith::schedule
