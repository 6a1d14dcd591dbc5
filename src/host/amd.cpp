#include "host/gpus.hpp"
#include "host/kernel_files.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

namespace blocksmith::host {
namespace {

std::int64_t memory_mib(const std::string& node) {
    std::uint64_t bytes = 0;
    for (const std::string& file : glob_paths(node, "mem_banks/*/properties")) {
        const std::string bank = read_attribute(file);
        const std::uint64_t heap = number_after(bank, "heap_type");
        if (heap == 1 || heap == 2) bytes += number_after(bank, "size_in_bytes");  // the GPU's own, public and private
    }
    return static_cast<std::int64_t>(bytes / bytes_per_mib);
}

Gpu read_gpu(const std::string& root, const std::string& node, const std::string& properties) {
    Gpu gpu{.vendor = "amd", .memory_mib = memory_mib(node)};
    if (const std::uint64_t target = number_after(properties, "gfx_target_version"))
        gpu.compute_capability = fmt::format("gfx{}{:x}{:x}", target / 10000, target / 100 % 100, target % 100);
    if (const std::uint64_t unique = number_after(properties, "unique_id")) gpu.id = fmt::format("GPU-{:016x}", unique);
    const std::uint64_t location = number_after(properties, "location_id");
    gpu.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.{}", number_after(properties, "domain"), location >> 8,
                                  (location >> 3) & 31, location & 7);
    gpu.name = pci_device_name(root, gpu.pci_address);
    if (gpu.name.empty()) gpu.name = join_words({"AMD GPU", gpu.compute_capability});
    // The driver that comes with the kernel has no version of its own.
    gpu.driver = read_attribute(root + "/sys/module/amdgpu/version");
    if (gpu.driver.empty()) gpu.driver = read_attribute(root + "/proc/sys/kernel/osrelease");
    return gpu;
}

std::string why_closed(const std::string& root, const std::string& properties) {
    const std::string render = fmt::format("/dev/dri/renderD{}", number_after(properties, "drm_render_minor"));
    for (const std::string& device : {std::string("/dev/kfd"), render}) {
        if (access((root + device).c_str(), R_OK | W_OK) == 0) continue;
        const int number = errno;
        return Error::from_errno("open " + device, number).message +
               (number == EACCES ? " (that usually takes the group render or video)" : "");
    }
    return {};
}

}  // namespace

GpuListing read_amd_topology(const std::string& root) {
    GpuListing listing;
    for (int index = 0;; ++index) {
        const std::string node = fmt::format("{}/sys/devices/virtual/kfd/kfd/topology/nodes/{}", root, index);
        if (!is_directory(node)) break;
        listing.answered = true;
        // A processor has no SIMD units, and the properties of a GPU outside our cgroup cannot be read.
        const std::string properties = read_attribute(node + "/properties");
        if (number_after(properties, "simd_count") == 0) continue;
        const Gpu gpu = read_gpu(root, node, properties);
        if (gpu.compute_capability.empty() && listing.notes.empty())
            listing.notes.push_back("this kernel does not report the target of " + gpu.name);
        if (const std::string cause = why_closed(root, properties); cause.empty())
            listing.usable.push_back(gpu);
        else
            listing.unusable.push_back({gpu, cause});
    }
    return listing;
}

}  // namespace blocksmith::host
