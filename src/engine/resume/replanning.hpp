#pragma once

#include "engine/job/resources.hpp"
#include "engine/resume/trace.hpp"
#include "engine/steps/step_selection.hpp"

namespace blocksmith::engine {

/// The first place where a build would now do something else than its trace has.
struct Divergence {
    std::size_t step = 0;
    std::size_t action = 0;
    std::string what;
    bool is_other_step = false;  ///< another step comes in its place
};

struct Replan {
    std::optional<Divergence> divergence;
    Strings repeats;  ///< why each of the test steps that are to run again does
    /// The test steps with a changed command or variable. The names of their suites do not show a change in a number.
    std::vector<StepIdentity> void_results;
};

/// Plans the build once more with the answers of its trace, and compares the actions. It fetches and loads modules
/// through `real`, and changes nothing else. A finished test step that changed is marked unfinished in `trace`, as
/// nothing is built on it. Throws what the build itself would throw before it reaches the end of the trace.
Replan replan(const Job& job, const StepSelection& selection, const Resources& resources, const Environment& user,
              Executor& real, Trace& trace);

}  // namespace blocksmith::engine
