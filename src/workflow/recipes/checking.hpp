#pragma once

#include "forge/repository.hpp"
#include "schedule/explaining/coverage.hpp"
#include "workflow/invocation.hpp"

#include <set>

namespace blocksmith::workflow {

struct Checked {
    Findings findings;
    std::set<std::string> told;  ///< a fault in a dependency comes up with each recipe that needs it
    std::size_t recipes = 0;
    std::size_t buildable = 0;
    schedule::Coverage coverage;

    void add(const Findings& found);
};

/// Plans each recipe or stack file to its end; with --robot, the dependencies too.
Checked check(const Invocation& invocation);
/// The recipes that it touches, on the commit's own files, so that a patch that was left out of it is missed.
Checked check_revision(Invocation invocation, const forge::Revision& revision);

}  // namespace blocksmith::workflow
