#pragma once

#include "engine/actions/action.hpp"
#include "engine/job/plan_parts.hpp"

namespace blocksmith::engine {

struct PlannedStep {
    StepName name = StepName::amend;
    StepPlace place;
    Actions actions;
    BLOCKSMITH_FIELDS(name, flat(place), actions)
};

/// "build numpy (iteration 2)"
std::string step_label(StepName name, const StepPlace& place);
/// "build of extension numpy (iteration 2)"
std::string step_heading(StepName name, const StepPlace& place);

}  // namespace blocksmith::engine
