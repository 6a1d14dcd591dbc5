#pragma once

#include "engine/record/lineage.hpp"
#include "plan/plan.hpp"
#include "plugins/catalog.hpp"
#include "schedule/workers/worker_client.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// How to read and resolve recipes, for the host that the invocation is about. With `explain_unmatched`, a package
/// also lists the rules that did not match it.
resolve::Options resolve_options(const Invocation& invocation, bool explain_unmatched = false);
/// For recipes as they are written.
resolve::Options options_without_rules(const Invocation& invocation, const Strings& operands,
                                       const std::string& arch = {});
/// They compare installed packages with their records.
plan::Options plan_options(const Invocation& invocation, plan::Options::Purpose purpose,
                           engine::InstalledBuilds& builds);

/// The profile that --host names, or else this node.
host::Host target_host(const Invocation& invocation);
host::Host this_node(const Invocation& invocation);

schedule::WorkerSetup worker_setup_of(const Invocation& invocation);
/// Ours and the site's, from a worker.
plugins::Catalog easyblock_catalog(const Invocation& invocation);
/// With the aliases.
Strings easyblock_names(const plugins::Catalog& catalog);
/// A job whose budgets come from `host` too.
engine::Job job_for(const resolve::Package& package, const Invocation& invocation, const resolve::Resolver& resolver,
                    const host::Host& host);
/// Passes on what a worker has to say while it plans, such as that it compiles a plugin.
schedule::Listener relay(const Invocation& invocation);

}  // namespace blocksmith::workflow
