#pragma once

#include "plan/plan.hpp"
#include "schedule/installing/budget.hpp"
#include "schedule/workers/worker_client.hpp"

namespace blocksmith::schedule {

/// How long earlier builds took: this user's in any prefix, and those in the install tree. They only order and
/// estimate, so what cannot be read or written is done without.
class BuildTimes {
public:
    explicit BuildTimes(const WorkerSetup& worker_setup);

    /// Seconds for this module, or else for another version of the software; 0 if neither was built before.
    double estimate(const resolve::Package& package) const;
    void note(const std::string& module, double seconds);
    void save() const;

private:
    const WorkerSetup& worker_setup_;
    std::map<std::string, double> known_;
    std::map<std::string, double> noted_;
};

/// By node, from the estimates by node. One that has none counts as the median of the others.
std::vector<Budget::Rank> rank_chains(const plan::Plan& plan, const std::vector<double>& estimates);

}  // namespace blocksmith::schedule
