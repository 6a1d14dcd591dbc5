#include "host/gpus.hpp"
#include "host/kernel_files.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/shared_library.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <future>
#include <thread>

namespace blocksmith::host {
namespace {

// The few parts of NVML's interface that we use. Its header comes only with CUDA, which a build of ours cannot need.
using Status = int;
using Device = void*;
constexpr Status success = 0;
constexpr int compute_prohibited = 2;

struct PciInfo {
    std::array<char, 16> legacy_address;
    std::array<unsigned, 5> numbers;
    std::array<char, 32> address;
};

struct Memory {
    std::uint64_t total;
    std::uint64_t free;
    std::uint64_t used;
};

/// CUDA's stub of the library, often on LD_LIBRARY_PATH by mistake, prints a banner where our results go.
class SilencedOutput {
public:
    SilencedOutput() {
        std::fflush(stdout);
        if (saved_ && nowhere_) dup2(nowhere_.get(), STDOUT_FILENO);
    }
    ~SilencedOutput() {
        std::fflush(stdout);
        if (saved_) dup2(saved_.get(), STDOUT_FILENO);
    }

private:
    Descriptor saved_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    Descriptor nowhere_{open("/dev/null", O_WRONLY | O_CLOEXEC)};
};

class Nvml {
public:
    explicit Nvml(SharedLibrary library) : library_(std::move(library)) {}

    GpuListing list_gpus() const {
        if (const Status status = call("nvmlInit_v2"); status != success) return {.failure = describe(status)};
        unsigned count = 0;
        const Status status = call("nvmlDeviceGetCount_v2", &count);
        GpuListing listing{.failure = status == success ? "" : describe(status), .answered = status == success};
        for (unsigned index = 0; index < count; ++index) add_device(listing, index);
        call("nvmlShutdown");
        return listing;
    }

private:
    /// Old drivers lack some functions, which NVML has a status for.
    template <class... Arguments>
    Status call(const char* name, Arguments... arguments) const {
        constexpr Status function_not_found = 13;
        auto* function = library_.find<Status(Arguments...)>(name);
        return function ? function(arguments...) : function_not_found;
    }

    template <class... Arguments>
    std::string text(const char* name, Arguments... arguments) const {
        std::array<char, 128> buffer{};
        return call(name, arguments..., buffer.data(), unsigned{buffer.size() - 1}) == success ? buffer.data() : "";
    }

    std::string describe(Status status) const {
        auto* function = library_.find<const char*(Status)>("nvmlErrorString");
        const std::string meaning = function ? function(status) : "error " + std::to_string(status);
        return "NVML says: " +
               (contains(meaning, "stub library") ? "this is CUDA's stub, not the driver's library" : meaning);
    }

    void read_identity(Device device, Gpu& gpu) const {
        if (std::string name = text("nvmlDeviceGetName", device); !name.empty()) gpu.name = std::move(name);
        gpu.id = text("nvmlDeviceGetUUID", device);
        Memory memory{};
        const bool has_memory = call("nvmlDeviceGetMemoryInfo", device, &memory) == success;
        gpu.memory_mib = has_memory ? static_cast<std::int64_t>(memory.total / bytes_per_mib) : 0;
    }

    Gpu read_gpu(Device device) const {
        Gpu gpu{.vendor = "nvidia", .name = "NVIDIA GPU", .driver = text("nvmlSystemGetDriverVersion")};
        read_identity(device, gpu);
        if (int major = 0, minor = 0; call("nvmlDeviceGetCudaComputeCapability", device, &major, &minor) == success)
            gpu.compute_capability = std::to_string(major) + "." + std::to_string(minor);
        if (PciInfo pci{}; call("nvmlDeviceGetPciInfo_v3", device, &pci) == success)
            gpu.pci_address = normal_pci_address(pci.address.data());
        return gpu;
    }

    void add_mig_instances(GpuListing& listing, Device device, const Gpu& parent) const {
        const std::size_t before = listing.usable.size();
        unsigned slots = 0;
        call("nvmlDeviceGetMaxMigDeviceCount", device, &slots);
        for (unsigned slot = 0; slot < slots; ++slot) {
            Device instance = nullptr;
            if (call("nvmlDeviceGetMigDeviceHandleByIndex", device, slot, &instance) == success)
                read_identity(instance, listing.usable.emplace_back(parent));
        }
        if (listing.usable.size() == before)
            listing.unusable.push_back({parent, "it is in MIG mode and has no instance for this process"});
    }

    void add_device(GpuListing& listing, unsigned index) const {
        Device device = nullptr;
        if (const Status status = call("nvmlDeviceGetHandleByIndex_v2", index, &device); status != success) {
            listing.unusable.push_back({{.vendor = "nvidia"}, describe(status)});
            return;
        }
        const Gpu gpu = read_gpu(device);
        int mode = 0;
        unsigned mig = 0, mig_after_reset = 0;
        if (call("nvmlDeviceGetComputeMode", device, &mode) == success && mode == compute_prohibited)
            listing.unusable.push_back({gpu, "its compute mode is 'prohibited'"});
        else if (call("nvmlDeviceGetMigMode", device, &mig, &mig_after_reset) == success && mig != 0)
            add_mig_instances(listing, device, gpu);
        else
            listing.usable.push_back(gpu);
    }

    SharedLibrary library_;
};

}  // namespace

GpuListing ask_nvml(const DetectOptions& options) {
    std::optional<Nvml> nvml;
    if (catch_error([&] { nvml.emplace(SharedLibrary({options.nvml_library}, "finding NVIDIA GPUs")); })) return {};

    const SilencedOutput silence;
    // A call can block for ever on a broken GPU. Only then does the thread outlive this function.
    std::packaged_task<GpuListing()> task([nvml] { return nvml->list_gpus(); });
    std::future<GpuListing> answer = task.get_future();
    std::thread thread(std::move(task));
    if (answer.wait_for(std::chrono::duration<double>(options.tool_time_limit_seconds)) ==
        std::future_status::timeout) {
        thread.detach();
        return {.failure = "NVML did not answer in time", .hung = true};
    }
    thread.join();
    return answer.get();
}

}  // namespace blocksmith::host
