#pragma once

#include "cli/command.hpp"
#include "plan/plan.hpp"
#include "plugins/catalog.hpp"
#include "schedule/workers/worker_client.hpp"

namespace blocksmith::cli {

/// How this call reads and resolves recipes, for the host that it is about.
resolve::Options resolve_options(const Invocation& invocation);
/// They compare installed packages with their records.
plan::Options plan_options(const Invocation& invocation, plan::Options::Purpose purpose);

/// The profile that --host names, or else this node.
host::Host target_host(const Invocation& invocation);
host::Host this_node(const Invocation& invocation);

schedule::WorkerSetup worker_setup_of(const Invocation& invocation);
/// Ours and the site's, from a worker.
plugins::Catalog easyblock_catalog(const Invocation& invocation);
/// A job whose budgets come from `host` too.
engine::Job job_for(const resolve::Package& package, const Invocation& invocation, const resolve::Resolver& resolver,
                    const host::Host& host);
/// Passes on what a worker has to say while it plans, such as that it compiles a plugin.
void relay(const Value& event);

}  // namespace blocksmith::cli
