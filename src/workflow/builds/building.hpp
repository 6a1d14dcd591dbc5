#pragma once

#include "cluster/order.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/stack.hpp"

namespace blocksmith::workflow {

/// Warns of the loaded modules that allow-loaded-modules does not name, or throws, as detect-loaded-modules says.
void check_loaded_modules(const Invocation& invocation);
/// Builds a plan on this node, which gives the budgets also with --host. The `errors` of the checks before the builds
/// are kept too.
std::vector<report::BuildResult> build_plan(const plan::Plan& plan, const Invocation& invocation,
                                            const schedule::MakeJob& make_job, const schedule::ResolverOf& resolver_of,
                                            Strings& errors);

/// Before a module and its dependents are rebuilt: downloads and verifies all their sources, since old ones may be
/// gone, and a run that ends half way leaves the tree mixed. Throws an error that names each that fails.
void require_sources_of_dependents(const StackPlan& planned, const Invocation& invocation, const host::Host& host);

/// Builds the operands here, shows how they ended and delivers the report.
ExitStatus install(const Invocation& invocation);
/// `install --fetch`. It leaves the install tree alone, and needs no Lmod.
ExitStatus fetch_sources(const Invocation& invocation);

/// What `test-pr` does on this node once it has the files.
ExitStatus test_pull_request(const Invocation& given, const Revisions& revisions, const cluster::TestOptions& options);

}  // namespace blocksmith::workflow
