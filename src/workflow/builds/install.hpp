#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// Warns of the loaded modules that allow-loaded-modules does not name, or throws, as detect-loaded-modules says.
void check_loaded_modules(const Invocation& invocation);
/// Builds a plan on this node, under the console's eyes. The `errors` of the checks before the builds are kept too.
std::vector<report::BuildResult> build_plan(const plan::Plan& plan, const Invocation& invocation,
                                            const schedule::MakeJob& make_job, Strings& errors);

/// Builds the operands here, shows how they ended and delivers the report.
ExitStatus install(const Invocation& invocation);
/// `install --fetch`. It leaves the install tree alone, and needs no Lmod.
ExitStatus fetch_sources(const Invocation& invocation);

}  // namespace blocksmith::workflow
