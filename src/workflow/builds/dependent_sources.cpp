#include "schedule/explaining/review.hpp"
#include "schedule/workers/worker_pool.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>

namespace blocksmith::workflow {

void require_sources_of_dependents(const StackPlan& planned, const Invocation& invocation, const host::Host& host) {
    std::vector<const plan::Node*> nodes;
    for (const plan::Node& node : planned.plan().nodes) {
        if (node.build) nodes.push_back(&node);
    }
    if (std::ranges::all_of(nodes, [](const plan::Node* node) { return node->reasons.empty(); })) return;
    invocation.tell("checking the sources of " + counted(nodes.size(), "package"));
    Strings failures;
    const auto fetch = [&](schedule::Worker& worker, std::size_t index) -> schedule::Delivery {
        engine::Job job = planned.job_for(*nodes[index]->package, host);
        job.settings.reset(setting::force_download);  // the build does that
        const auto failure =
            catch_unless_interrupted([&] { worker.ask(engine::request::Fetch(), job, [](const engine::Event&) {}); });
        if (!failure) return {};
        return [&failures, line = job.package.module + ": " + schedule::as_finding(*failure, "", "").message] {
            failures.push_back(line);
        };
    };
    constexpr std::size_t at_once = 4;
    schedule::share_among_workers(nodes.size(), worker_setup_of(invocation), fetch, at_once);
    if (failures.empty()) return;
    Error error = Error::failure("nothing was rebuilt, because sources are missing or wrong");
    error.context = std::move(failures);
    throw Error(std::move(error));
}

}  // namespace blocksmith::workflow
