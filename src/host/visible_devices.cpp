#include "host/gpus.hpp"

#include <blocksmith/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::host {
namespace {

/// A GPU on its way through the variables; its `id` is what will select it.
struct Candidate {
    Gpu gpu;
    std::string uuid;
};
using Candidates = std::vector<Candidate>;

Candidates number(std::vector<Gpu> gpus, bool prefer_uuid) {
    Candidates candidates;
    for (Gpu& gpu : gpus) {
        std::string uuid = gpu.id;
        if (!prefer_uuid || uuid.empty()) gpu.id = std::to_string(candidates.size());
        candidates.push_back({std::move(gpu), std::move(uuid)});
    }
    return candidates;
}

/// An entry is an index, or the start of exactly one UUID.
std::optional<std::size_t> find_entry(const Candidates& candidates, const std::string& entry) {
    if (const auto index = parse_integer(entry)) {
        if (*index < 0 || static_cast<std::size_t>(*index) >= candidates.size()) return std::nullopt;
        return static_cast<std::size_t>(*index);
    }
    std::optional<std::size_t> found;
    for (std::size_t index = 0; index < candidates.size() && entry.size() > 4; ++index) {
        if (!starts_with(to_lower(candidates[index].uuid), to_lower(entry))) continue;
        if (found) return std::nullopt;
        found = index;
    }
    return found;
}

/// As in the vendors' runtimes, the list ends at the first entry that names no further GPU.
Candidates filter(Host& host, const Candidates& candidates, const Environment& environment, const std::string& variable,
                  bool entry_becomes_id) {
    const auto setting = environment.find(variable);
    if (setting == environment.end() || candidates.empty()) return candidates;
    Candidates kept;
    std::vector<bool> taken(candidates.size());
    for (const std::string& field : split(setting->second, ',')) {
        const std::string entry(trim(field));
        const auto index = find_entry(candidates, entry);
        if (!index || taken[*index]) {
            if (!entry.empty() && entry != "-1")
                host.notes.push_back(fmt::format("{} ends at '{}', which names no further GPU", variable, entry));
            break;
        }
        taken[*index] = true;
        kept.push_back(candidates[*index]);
        if (entry_becomes_id) kept.back().gpu.id = entry;
    }
    const std::string cause = "left out by " + variable + "=" + shell_quote(setting->second);
    for (std::size_t index = 0; index < candidates.size(); ++index)
        if (!taken[index]) host.unavailable_gpus.push_back({candidates[index].gpu, cause, true});
    return kept;
}

bool is_mig_instance(const Gpu& gpu) {
    return starts_with(gpu.id, "MIG-");
}

/// nvidia-smi's query lists whole GPUs only, so the instances that the user names stand in for them.
std::vector<Gpu> named_mig_instances(Gpu parent, const std::string& setting) {
    parent.memory_mib = 0;
    parent.pci_address.clear();
    std::vector<Gpu> instances;
    for (const std::string& entry : split(setting, ',')) {
        parent.id = trim(entry);
        if (is_mig_instance(parent)) instances.push_back(parent);
    }
    return instances;
}

}  // namespace

void add_visible_nvidia(Host& host, std::vector<Gpu> gpus, const Environment& environment) {
    if (gpus.empty()) return;
    const std::string variable = "CUDA_VISIBLE_DEVICES";
    const std::string setting = value_of(environment, variable);
    if (starts_with(setting, "MIG-") && std::ranges::none_of(gpus, is_mig_instance)) {
        gpus = named_mig_instances(gpus.front(), setting);
        host.notes.push_back("the driver does not list the MIG instances in " + variable +
                             ", so their memory is unknown");
    }
    // CUDA numbers the fastest GPU first, so our index is safe only among equals.
    const bool mixed = std::ranges::any_of(gpus, [&](const Gpu& gpu) { return gpu.name != gpus[0].name; });
    const bool prefer_uuid = mixed || std::ranges::any_of(gpus, is_mig_instance);
    if (mixed && parse_integer(setting.substr(0, 1)) && value_of(environment, "CUDA_DEVICE_ORDER") != "PCI_BUS_ID")
        host.notes.push_back("the GPUs differ, so CUDA may read " + variable +
                             " otherwise: set CUDA_DEVICE_ORDER=PCI_BUS_ID");
    for (const Candidate& kept : filter(host, number(std::move(gpus), prefer_uuid), environment, variable, true))
        host.gpus.push_back(kept.gpu);
}

void add_visible_amd(Host& host, std::vector<Gpu> gpus, const Environment& environment) {
    const Candidates runtime = filter(host, number(std::move(gpus), false), environment, "ROCR_VISIBLE_DEVICES", true);
    // HIP counts among what the runtime below it leaves, and takes CUDA's variable if its own is not set.
    const char* hip = environment.contains("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    for (const Candidate& kept : filter(host, runtime, environment, hip, false)) host.gpus.push_back(kept.gpu);
}

Environment variables_selecting(const Gpu& gpu) {
    Environment variables{{visible_devices_variable(gpu), gpu.id}};
    if (gpu.vendor == "amd") variables.insert({{"HIP_VISIBLE_DEVICES", "0"}, {"CUDA_VISIBLE_DEVICES", "0"}});
    return variables;
}

}  // namespace blocksmith::host
