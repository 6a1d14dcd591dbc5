#include "workflow/recipes/cache_outlooks.hpp"

#include "cache/location.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"
#include "workflow/resolving.hpp"

#include <set>

namespace blocksmith::workflow {
namespace {

std::set<const Invocation*> invocations_with_cache(const StackPlan& planned) {
    std::set<const Invocation*> found;
    for (const plan::Node& node : planned.plan().nodes) {
        if (node.build && planned.invocation_of(node.module).settings.has(setting::build_cache))
            found.insert(&planned.invocation_of(node.module));
    }
    return found;
}

}  // namespace

bool uses_cache(const StackPlan& planned) {
    return !invocations_with_cache(planned).empty();
}

void check_cache_settings(const StackPlan& planned) {
    for (const Invocation* each : invocations_with_cache(planned))
        cache::check_settings(each->settings, each->environment);
}

engine::CacheOutlooks cache_outlooks(const StackPlan& planned, const Invocation& run, const host::Host& host) {
    engine::request::Cache request;
    engine::CacheOutlooks outlooks;
    check_cache_settings(planned);
    const TemporaryDirectory folder;
    request.run_folder = folder.path();
    const schedule::WorkerSetup worker_setup = worker_setup_of(run);
    schedule::Worker worker(worker_setup);
    for (const plan::Node& node : planned.plan().nodes) {
        if (!node.build || !node.package) continue;
        engine::Job job = planned.job_for(*node.package, host);
        if (!node.requested) job.settings.reset_all(Trait::named_only);
        engine::CacheOutlook& outlook = outlooks[node.module];
        if (const auto failure = catch_unless_interrupted([&] { outlook = worker.ask(request, job, relay(run)); }))
            outlook.why_not = {failure->message};
        request.planned[node.module] = {.identity = outlook.identity, .loads = outlook.loads};
    }
    return outlooks;
}

}  // namespace blocksmith::workflow
