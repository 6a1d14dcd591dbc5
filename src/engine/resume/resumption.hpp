#pragma once

#include "engine/job/layout.hpp"
#include "engine/resume/replanning.hpp"

namespace blocksmith::engine {

/// How a build starts: from nothing, or from what an earlier run of it left.
struct Resumption {
    Trace trace;                   ///< what is not repeated; it has no steps if the build starts from nothing
    bool restores_prefix = false;  ///< the unfinished install is taken up
    Strings stale_paths;           ///< extensions that start again, test results, and what a kill left half written
    Strings notes;                 ///< for the user: what changed, and where the build goes on
};

std::string trace_path(const Layout& layout);

/// Adds how to go on to the error of a build, unless resuming has been turned off, as for a scratch prefix.
void suggest_resuming(const Job& job, Error& error);

/// A trace with a new id and no steps.
Resumption fresh_start(const Job& job, const StepSelection& selection, const Environment& user);

/// Finds the last place from which the earlier run can go on safely. `look_again` is replan().
Resumption plan_resumption(const Job& job, const StepSelection& selection, const Environment& user,
                           const std::function<Replan(Trace&)>& look_again);

}  // namespace blocksmith::engine
