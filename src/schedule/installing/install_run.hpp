#pragma once

#include "plan/plan.hpp"
#include "report/report.hpp"
#include "schedule/explaining/review.hpp"

namespace blocksmith::schedule {

using ResolverOf = std::function<const resolve::Resolver&(const std::string& module)>;

struct BudgetUse {
    int in_use = 0;
    int total = 0;
    std::map<std::string, std::string, std::less<>> waiting;  ///< for what, by module
};

/// Told of a run as it goes.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void found(const Finding& finding) = 0;
    virtual void started(const std::string& module) = 0;
    /// From earlier builds.
    virtual void estimated(const std::string& module, double seconds) = 0;
    /// With an empty `module` it is about the whole run.
    virtual void on_event(const std::string& module, const engine::Event& event) = 0;
    /// A few times a second.
    virtual void on_budget(const BudgetUse& use) = 0;
    virtual void finished(const report::BuildResult& build) = 0;
};

/// Checks every package that the plan builds, and then builds them within one budget, each in a worker of its own.
/// The results are in the plan's order. `make_job` is called from several threads, the observer from one at a time.
/// Nothing is built if a check finds an error; a mistake in a recipe throws an input error.
/// The `errors` of the checks are kept too, since a report must show them.
std::vector<report::BuildResult> install_plan(const plan::Plan& plan, const WorkerSetup& worker_setup,
                                              const MakeJob& make_job, const ResolverOf& resolver_of,
                                              Observer& observer, Strings& errors);

}  // namespace blocksmith::schedule
