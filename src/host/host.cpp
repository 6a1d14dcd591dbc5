#include "host/host.hpp"

#include "host/gpus.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::host {
namespace {

std::string display_name(const Gpu& gpu) {
    return gpu.name.empty() ? join_words({to_upper(gpu.vendor), "GPU"}) : gpu.name;
}

/// "4 x Tesla K80" for each model, then the drivers.
Strings describe_gpus(const std::vector<Gpu>& gpus) {
    Strings parts;
    for (const Gpu& gpu : gpus) {
        const auto count = std::ranges::count(gpus, gpu.name, &Gpu::name);
        add_once(parts, std::to_string(count) + " x " + display_name(gpu));
    }
    for (const Gpu& gpu : gpus)
        if (!gpu.driver.empty()) add_once(parts, "driver " + gpu.driver);
    return parts;
}

std::string describe_cpu(const Cpu& cpu) {
    const bool has_both = !cpu.model.empty() && !cpu.microarchitecture.empty();
    return cpu.model + (has_both ? " (" + cpu.microarchitecture + ")" : cpu.microarchitecture);
}

}  // namespace

const char* visible_devices_variable(const Gpu& gpu) {
    return gpu.vendor == "amd" ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
}

std::string why_no_gpu(const Host& host) {
    Strings causes;
    for (const UnavailableGpu& item : host.unavailable_gpus) add_once(causes, item.cause);
    for (const std::string& note : host.notes)
        if (starts_with(note, gpu_query_failed)) add_once(causes, note.substr(gpu_query_failed.size()));
    std::erase(causes, "");
    if (!causes.empty()) return "no GPU can be used: " + join(causes, "; ");
    return host.origin == Origin::profile ? "the profile '" + host.name + "' has no GPU" : "no GPU was found";
}

std::string hardware_line(const Host& host) {
    Strings parts{host.cpu.arch};
    add_once(parts, describe_cpu(host.cpu));
    std::erase(parts, "");
    append(parts, describe_gpus(host.gpus));
    return join(parts, ", ");
}

std::string summary_line(const Host& host) {
    const Cpu& cpu = host.cpu;
    Strings parts{join_words({host.os.name, host.os.version}), cpu.arch};
    add_once(parts, describe_cpu(cpu));
    std::erase(parts, "");
    parts.push_back(std::to_string(host.cores) + (host.cores == 1 ? " core" : " cores"));
    if (host.memory_mib > 0) parts.push_back(std::to_string((host.memory_mib + 512) / 1024) + " GiB");
    append(parts, describe_gpus(host.gpus));
    return host.name + ": " + join(parts, ", ");
}

}  // namespace blocksmith::host
