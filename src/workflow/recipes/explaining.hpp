#pragma once

#include "schedule/explaining/review.hpp"
#include "workflow/recipes/revisions.hpp"

namespace blocksmith::workflow {

/// Plans recipes with one set of settings, and builds nothing.
class Explainer {
public:
    explicit Explainer(Invocation invocation, bool explain_unmatched = false);

    const Invocation& invocation() const { return invocation_; }
    const host::Host& host() const { return host_; }
    Strings recipe_files() const { return resolver_.finder().locate_all(invocation_.operands); }

    /// It has an error unless there is a whole plan. Threads may call this at once, each with its own worker.
    schedule::Review explain(const std::string& file, schedule::Worker& worker, schedule::Purpose purpose) const;
    /// Whatever keeps it from planning the recipe is among the plan's findings.
    engine::Explanation plan_to_compare(const std::string& file);

private:
    schedule::Review review(const resolve::Package& package, schedule::Worker& worker, schedule::Purpose purpose) const;

    Invocation invocation_;
    bool explain_unmatched_;
    resolve::Resolver resolver_;
    host::Host host_;
    schedule::WorkerSetup worker_setup_;
    schedule::Worker worker_;
};

/// One recipe's plans on the two sides of a comparison.
struct PlanPair {
    std::string file;
    std::optional<engine::Explanation> before;  ///< none for a new recipe
    engine::Explanation after;
};

/// Plans each recipe that the revisions touch, on their base and on their head. `take` also gets the host's name.
void compare_revisions(const Revisions& revisions,
                       const std::function<void(const PlanPair&, const std::string&)>& take);

}  // namespace blocksmith::workflow
