#pragma once

#include "host/host.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

// The parts of GPU detection.

namespace blocksmith::host {

/// Starts the note on a failed query, so that why_no_gpu() finds it in a saved host too.
constexpr std::string_view gpu_query_failed = "asking for GPUs: ";

/// What one way of asking found, before any *_VISIBLE_DEVICES variable.
struct GpuListing {
    std::vector<Gpu> usable;  ///< in the driver's order; `id` is the UUID, if there is one
    std::vector<UnavailableGpu> unusable;
    std::string failure;  ///< why there is no answer; empty too if the library or tool is not installed
    bool answered = false;
    bool hung = false;
    Strings notes;
};

GpuListing ask_nvml(const DetectOptions& options);
GpuListing ask_nvidia_smi(const DetectOptions& options);
/// Nothing for a line that describes no GPU.
std::optional<Gpu> parse_nvidia_smi_row(const std::string& line, bool with_capability);
GpuListing read_amd_topology(const std::string& root);

struct PciGpu {
    Gpu gpu;                    ///< vendor and address
    std::string kernel_driver;  ///< empty if none is bound
};
std::vector<PciGpu> scan_pci_bus(const std::string& root);
/// As sysfs writes it, "0000:3b:00.0", from NVIDIA's "00000000:3B:00.0". Empty if it is no address.
std::string normal_pci_address(std::string_view address);
/// From the device itself or the system's pci.ids; else its numbers. Empty if there is no such device.
std::string pci_device_name(const std::string& root, const std::string& address);

/// Adds the GPUs to the host as the vendor's variables order and hide them, and gives each its id.
void add_visible_nvidia(Host& host, std::vector<Gpu> gpus, const Environment& environment);
void add_visible_amd(Host& host, std::vector<Gpu> gpus, const Environment& environment);

void add_gpus(Host& host, const DetectOptions& options);

}  // namespace blocksmith::host
