#pragma once

#include "engine/install/explain.hpp"
#include "workflow/jobs/submitting.hpp"

// A package that is built in one job, tested in others, and installed by a last one. They hand the build on as a user
// would: with --stop-before-tests, --test-part and --resume.

namespace blocksmith::workflow {

/// Whether the settings of a package on this type ask for that.
bool asks_for_stages(const Settings& settings, const cluster::NodeType& type);

/// The work of `whole` in stages, as far as the package's `plan` allows. `own` is its invocation on `type`, and `run`
/// that of the command.
cluster::Work in_stages(const cluster::Work& whole, const engine::Explanation& plan, const cluster::NodeType& type,
                        const Invocation& own, const Invocation& run);

/// Refuses unless what `builder` compiles for its own processor runs on `target`.
void require_portable_build(const Invocation& invocation, const host::Host& builder, const host::Host& target);

}  // namespace blocksmith::workflow
