#include "engine/steps/probes.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {

void describe_node(const host::Host& node, int budget, Environment& environment) {
    environment.insert_or_assign("BLOCKSMITH_CORES", std::to_string(std::max(node.cores, budget)));
    for (const std::string vendor : {"nvidia", "amd"}) {
        environment["BLOCKSMITH_" + to_upper(vendor) + "_GPUS"] =
            std::to_string(std::ranges::count(node.gpus, vendor, &host::Gpu::vendor));
    }
    environment.insert_or_assign("BLOCKSMITH_WHY_NO_GPU", node.gpus.empty() ? host::why_no_gpu(node) : "");
}

suites::Probe probe_result(std::string name, int exit_code, std::string_view output) {
    constexpr int cannot_run = 77;
    output = trim(output);
    using enum suites::ProbeStatus;
    const suites::ProbeStatus status = exit_code == 0 ? passed : exit_code == cannot_run ? not_run : failed;
    return {std::move(name), status, std::string(output.substr(output.rfind('\n') + 1, 500))};
}

}  // namespace blocksmith::engine
