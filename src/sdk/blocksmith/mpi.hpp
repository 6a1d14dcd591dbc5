#pragma once

#include <blocksmith/step.hpp>

namespace blocksmith {

/// For a command, test suite or probe that starts up to so many MPI processes on this node. They count as its jobs, so
/// their threads stay within the budget, and Open MPI may start them on fewer cores. With --disable-mpi-tests, a test
/// suite or probe is reported as not run.
Action& with_mpi_ranks(Context& context, Action& action, int ranks);

}  // namespace blocksmith
