#pragma once

#include <blocksmith/fields.hpp>

// A node as a value: detected, or read from a profile. Empty text and 0 mean "not known".

namespace blocksmith::host {

struct Cpu {
    std::string arch;               ///< as `uname -m`: x86_64, aarch64, ppc64le
    std::string vendor;             ///< lower case: intel, amd, arm, ibm, fujitsu, apple...
    std::string model;              ///< "AMD EPYC 7742 64-Core Processor"
    std::string microarchitecture;  ///< archspec's name: zen2
    Strings ancestors;              ///< the microarchitectures whose code runs here too, nearest first
    Strings features;               ///< sorted; the kernel's names, and aliases such as avx512, sse4.1 and neon
    BLOCKSMITH_FIELDS(arch, vendor, model, microarchitecture, ancestors, features)
};

struct Gpu {
    std::string vendor;  ///< nvidia, amd
    std::string name;
    std::string compute_capability;  ///< "8.0"; for AMD the target, "gfx90a"
    std::int64_t memory_mib = 0;
    std::string driver;
    std::string id;  ///< selects this GPU alone in CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES
    std::string pci_address;
    BLOCKSMITH_FIELDS(vendor, name, compute_capability, memory_mib, driver, id, pci_address)
};

/// A GPU that is in the node, but that a build cannot use.
struct UnavailableGpu {
    Gpu gpu;
    std::string cause;
    bool hidden = false;  ///< it works, but a *_VISIBLE_DEVICES variable leaves it out
    BLOCKSMITH_FIELDS(flat(gpu), cause, hidden)
};

struct OperatingSystem {
    std::string name;     ///< "Rocky Linux"
    std::string version;  ///< "8.5"
    std::string kernel;
    BLOCKSMITH_FIELDS(name, version, kernel)
};

enum class Origin { detected, cpuinfo, profile };
BLOCKSMITH_ENUM(Origin, detected, cpuinfo, profile)

/// Encoded, it is `host --json`.
struct Host {
    std::string name;
    Origin origin = Origin::detected;
    OperatingSystem os;
    int cores = 1;  ///< usable hardware threads
    std::int64_t memory_mib = 0;
    Cpu cpu;
    std::vector<Gpu> gpus;  ///< usable and visible, in the order in which a program sees them
    std::vector<UnavailableGpu> unavailable_gpus;
    Strings fabrics;  ///< sorted: efa, infiniband, iwarp, omnipath, roce, slingshot
    Strings notes;    ///< what limits cores and memory, and what could not be found out
    BLOCKSMITH_FIELDS(name, origin, cores, memory_mib, os, cpu, gpus, unavailable_gpus, fabrics, notes)
};

}  // namespace blocksmith::host
