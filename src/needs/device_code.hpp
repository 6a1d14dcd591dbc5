#pragma once

#include "needs/needs.hpp"

// The code for GPUs that programs and libraries carry. It is read here, so that a login node needs no toolkit.

namespace blocksmith::needs {

/// From the section in which nvcc keeps its fat binaries.
void add_cuda_targets(std::string_view fat_binaries, DeviceCode& code);
/// From an offload bundle or a code object.
void add_amd_targets(std::string_view bytes, DeviceCode& code);
void merge(DeviceCode& code, const DeviceCode& more);

/// How code serves a GPU, from worst to best.
enum class Coverage {
    none,
    ptx,         ///< the driver can compile it
    compatible,  ///< code for an earlier GPU of the same generation
    exact,
};
/// `target` is a compute capability, or one of AMD's.
Coverage coverage_of(const DeviceCode& code, const std::string& target);
bool is_amd_target(std::string_view target);
/// "sm_90a" for "9.0a". AMD's stay as they are.
std::string target_name(const std::string& target);
/// "code for sm_70 sm_80 and PTX for sm_80", of that target's vendor.
std::string describe_code(const DeviceCode& code, const std::string& target);

}  // namespace blocksmith::needs
