#pragma once

#include <blocksmith/options.hpp>

// Open MPI's transports, compared with the host's fabrics. The facts are in configs/mpi.toml.

namespace blocksmith::mpi {

/// Adds verbs and PSM2. `options` has UCX and libfabric already.
void add_transports(Context& context, Options& options);
/// Says which transport serves each fabric, and warns if none does. Returns the components that must be built.
Strings review_transports(Context& context, const Options& options);

}  // namespace blocksmith::mpi
