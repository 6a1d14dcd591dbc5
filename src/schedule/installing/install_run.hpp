#pragma once

#include "plan/plan.hpp"
#include "report/report.hpp"
#include "schedule/explaining/review.hpp"

namespace blocksmith::schedule {

/// Told of a run as it goes.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void found(const Finding& finding) = 0;
    virtual void started(const std::string& module) = 0;
    /// A worker's event, or {event: "estimate", seconds}. With an empty `module` it is about the whole run, as is
    /// {event: "budget", in_use, total, waiting: {module: for what}}.
    virtual void on_event(const std::string& module, const Value& event) = 0;
    virtual void finished(const report::Build& build) = 0;
};

/// Checks every package that the plan builds, and then builds them within one budget, each in a worker of its own.
/// The results are in the plan's order. `make_job` is called from several threads, the observer from one at a time.
/// Nothing is built if a check finds an error; a mistake in a recipe throws an input error.
std::vector<report::Build> install_plan(const plan::Plan& plan, const WorkerSetup& worker_setup,
                                        const MakeJob& make_job, Observer& observer);

}  // namespace blocksmith::schedule
