#include "workflow/recipes/explaining.hpp"

#include "engine/job/redaction.hpp"
#include "schedule/explaining/explanation.hpp"
#include "workflow/resolving.hpp"

namespace blocksmith::workflow {

Explainer::Explainer(Invocation invocation, bool explain_unmatched)
    : invocation_(std::move(invocation)),
      explain_unmatched_(explain_unmatched),
      resolver_(resolve_options(invocation_, explain_unmatched)),
      host_(target_host(invocation_)),
      worker_setup_(worker_setup_of(invocation_)),
      worker_(worker_setup_) {}

schedule::Review Explainer::review(const resolve::Package& package, schedule::Worker& worker,
                                   schedule::Purpose purpose) const {
    engine::Job job = job_for(package, invocation_, resolver_, host_);
    job.indirect = schedule::indirect_dependencies(package, resolver_);
    return schedule::review(worker, purpose, job, relay(invocation_));
}

schedule::Review Explainer::explain(const std::string& file, schedule::Worker& worker,
                                    schedule::Purpose purpose) const {
    resolve::Package package;
    if (auto error = catch_error([&] { package = *resolver_.kept(file, resolver_.options().hidden); }))
        return {.error = std::move(error)};
    resolver_.settle_modules(package);
    schedule::Review found = review(package, worker, purpose);
    if (!found.error && found.plan.modulefile.empty())
        found.error = Error::input("there is no plan, because of the errors above", {file});
    if (explain_unmatched_)
        found.plan.unmatched_rules = engine::redacted(package.edits.unmatched, Redactor(invocation_.environment));
    return found;
}

engine::Explanation Explainer::plan_to_compare(const std::string& file) {
    resolve::Package package;
    if (const auto error = catch_error([&] { resolver_.settle_modules(package = resolver_.resolve(file)); }))
        return {.findings = {schedule::as_finding(*error, "unreadable-recipe", file)}};
    schedule::Review found = review(package, worker_, schedule::Purpose::explain);
    found.plan.module = package.module;
    found.plan.findings = schedule::all_findings(found);
    if (found.error) found.plan.modulefile.clear();
    return std::move(found.plan);
}

void compare_revisions(const Revisions& revisions,
                       const std::function<void(const PlanPair&, const std::string&)>& take) {
    Invocation base = revisions.base(), head = revisions.head();
    const Strings files = head.operands = revisions.recipes();
    for (const std::string& file : files) {
        if (const auto old_file = revisions.in_base(file)) base.operands.push_back(*old_file);
    }
    Explainer before(std::move(base)), after(std::move(head));
    if (files.empty()) after.invocation().tell("the change touches no recipe on " + after.host().name);
    for (const std::string& file : files) {
        PlanPair plans{file};
        if (const auto old_file = revisions.in_base(file))
            plans.before = revisions.with_head_paths(before.plan_to_compare(*old_file));
        plans.after = after.plan_to_compare(file);
        take(plans, after.host().name);
    }
}

}  // namespace blocksmith::workflow
