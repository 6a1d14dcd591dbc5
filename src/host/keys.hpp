#pragma once

#include "document/keys.hpp"

// The keys of a host profile.

namespace blocksmith::host {

// clang-format off
inline constexpr Key profile_keys[] = {
    {"name", "text", "What rules, plans and reports call it", true},
    {"origin", "text", "Where a saved description came from; it is not read"},
    {"cores", "count", "Usable hardware threads", true},
    {"memory_mib", "integer", "Memory in MiB"},
    {"os", "os", "The operating system"},
    {"cpu", "cpu", "The processor", true},
    {"gpus", "[gpu]", "The GPUs that builds may use"},
    {"unavailable_gpus", "[unavailable_gpu]", "GPUs that are there, but hidden or unusable"},
    {"fabrics", "[fabric]", "The interconnects that it has adapters for"},
    {"notes", "text+", "Remarks from its detection"},
    {"runtime", "runtime", "What its operating system offers to programs, for verify --host"},
};

inline constexpr Key runtime_keys[] = {
    {"glibc", "text", "The version of the C library"},
    {"glibcxx", "text", "The newest GLIBCXX version of its libstdc++"},
    {"libraries", "text+", "All shared libraries that the loader finds, such as libz.so.1"},
};

inline constexpr Key os_keys[] = {
    {"name", "text", "The distribution"},
    {"version", "text", "Its release"},
    {"kernel", "text", "As uname -r prints it"},
};

inline constexpr Key cpu_keys[] = {
    {"arch", "arch", "As uname -m prints it", true},
    {"vendor", "text", "Such as intel or amd"},
    {"model", "text", "Its full name"},
    {"microarchitecture", "microarchitecture|''", "By archspec's name; it brings its features and vendor"},
    {"ancestors", "text+", "The microarchitectures whose code it runs; these follow from the others"},
    {"features", "text+", "Flags as /proc/cpuinfo has them, such as avx2"},
};

inline constexpr Key gpu_keys[] = {
    {"vendor", "gpu_vendor|''", "By default it follows from the name"},
    {"name", "text", "Such as Tesla K80"},
    {"compute_capability", "text", "Such as 8.0 for NVIDIA's, or gfx90a for AMD's"},
    {"memory_mib", "integer", "Memory in MiB"},
    {"driver", "text", "The driver's version"},
    {"id", "text", "As CUDA_VISIBLE_DEVICES takes it; by default its place in the list"},
    {"pci_address", "text", "Where it is on the bus"},
};

inline constexpr Key usable_gpu_keys[] = {
    {"count", "count", "How many GPUs of this kind there are"},
};

inline constexpr Key unavailable_gpu_keys[] = {
    {"cause", "text", "Why it cannot be used", true},
    {"hidden", "bool", "It works, but is not visible to this job"},
};
// clang-format on

inline std::vector<std::string> gpu_vendors() {
    return {"nvidia", "amd", "intel"};
}

/// What Host::fabrics may hold.
inline std::vector<std::string> fabric_names() {
    return {"efa", "infiniband", "iwarp", "omnipath", "roce", "slingshot"};
}

}  // namespace blocksmith::host
