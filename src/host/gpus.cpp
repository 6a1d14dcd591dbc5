#include "host/gpus.hpp"

#include "document/field.hpp"
#include "document/toml.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::host {
namespace {

std::string capability_by_name(const std::string& name, const Document& table) {
    const std::string words = " " + replace_all(name, "-", " ") + " ";
    std::string capability;
    std::size_t longest = 0;
    for (const Field& row : Field(table).require("compute_capability").entries()) {
        for (const std::string& model : row.texts()) {
            if (model.size() <= longest || !contains(words, " " + model + " ")) continue;
            capability = row.key();
            longest = model.size();
        }
    }
    return capability;
}

void fill_gaps(GpuListing& listing, const std::string& configs) {
    std::optional<Document> table;
    for (Gpu& gpu : listing.usable) {
        if (gpu.memory_mib == 0) add_once(listing.notes, "the driver does not report the memory of " + gpu.name);
        if (!gpu.compute_capability.empty()) continue;
        if (!table) table = read_toml(join_path(configs, "gpus.toml"));
        gpu.compute_capability = capability_by_name(gpu.name, *table);
        add_once(listing.notes, "the driver does not report the compute capability of " + gpu.name +
                                    (gpu.compute_capability.empty() ? ": give --cuda-compute-capabilities"
                                                                    : "; it is taken from the name"));
    }
}

GpuListing list_nvidia(const DetectOptions& options) {
    GpuListing listing = ask_nvml(options);
    // nvidia-smi is built on NVML, so it would hang as well.
    if (!listing.answered && !listing.hung) {
        const std::string first_failure = listing.failure;
        listing = ask_nvidia_smi(options);
        if (!first_failure.empty())
            listing.failure = first_failure + (listing.failure.empty() ? "" : "; ") + listing.failure;
    }
    fill_gaps(listing, options.configs);
    return listing;
}

bool accounts_for(const GpuListing& listing, const std::string& address) {
    // A GPU without an address, as in some virtual machines, may be any of those on the bus.
    const auto is_it = [&](const Gpu& gpu) { return gpu.pci_address.empty() || gpu.pci_address == address; };
    return std::ranges::any_of(listing.usable, is_it) ||
           std::ranges::any_of(listing.unusable, [&](const auto& item) { return is_it(item.gpu); });
}

std::string why_unusable(const PciGpu& device, const GpuListing& listing) {
    const std::string& vendor = device.gpu.vendor;
    const std::string needed = vendor == "nvidia" ? "nvidia" : "amdgpu";
    if (device.kernel_driver.empty()) return "no kernel driver is bound to it; it needs " + needed;
    if (device.kernel_driver != needed) return "it is bound to the driver " + device.kernel_driver + ", not " + needed;
    if (!listing.failure.empty()) return listing.failure;
    if (listing.answered) return "the driver does not show it to this process: it may be outside the job or container";
    return vendor == "nvidia" ? "neither NVML (libnvidia-ml.so.1) nor nvidia-smi is installed"
                              : "the amdgpu driver offers no compute interface (kfd)";
}

void add_unusable(Host& host, const std::string& vendor, const GpuListing& listing, const std::vector<PciGpu>& bus,
                  const std::string& root) {
    append(host.unavailable_gpus, listing.unusable);
    for (PciGpu device : bus) {
        if (device.gpu.vendor != vendor || accounts_for(listing, device.gpu.pci_address)) continue;
        device.gpu.name = pci_device_name(root, device.gpu.pci_address);
        host.unavailable_gpus.push_back({device.gpu, why_unusable(device, listing)});
    }
    if (!listing.failure.empty()) host.notes.push_back(std::string(gpu_query_failed) + listing.failure);
    append(host.notes, listing.notes);
}

}  // namespace

void add_gpus(Host& host, const DetectOptions& options) {
    const std::vector<PciGpu> bus = scan_pci_bus(options.root);

    const GpuListing nvidia = list_nvidia(options);
    add_visible_nvidia(host, nvidia.usable, options.environment);
    add_unusable(host, "nvidia", nvidia, bus, options.root);

    const GpuListing amd = read_amd_topology(options.root);
    add_visible_amd(host, amd.usable, options.environment);
    add_unusable(host, "amd", amd, bus, options.root);
}

}  // namespace blocksmith::host
