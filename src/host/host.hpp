#pragma once

#include "system/environment.hpp"

#include <blocksmith/host.hpp>

// Finding, saving and describing a node.

namespace blocksmith::host {

/// CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES.
const char* visible_devices_variable(const Gpu& gpu);
/// What to set so that a command sees this GPU alone, whatever the user had set.
Environment variables_selecting(const Gpu& gpu);
/// Why the host has no usable GPU, for tests that are not run: "no GPU was found", or the causes.
std::string why_no_gpu(const Host& host);
/// One line: "node1: Rocky Linux 8.5, x86_64, AMD EPYC 7742 (zen2), 128 cores, 503 GiB, 4 x NVIDIA A100, driver 535.54"
std::string summary_line(const Host& host);
/// Of that, only the processor and the GPUs.
std::string hardware_line(const Host& host);

struct DetectOptions {
    Environment environment;
    std::string configs;  ///< the folder that holds microarchitectures.toml, gpus.toml and hosts/
    bool gpus = true;     ///< false when only the budgets are needed: starting NVML can take seconds
    std::string root;     ///< put before /proc, /sys, /dev and /etc, to read a saved tree
    std::string nvml_library = "libnvidia-ml.so.1";
    double tool_time_limit_seconds = 10;
};

/// This node. What cannot be found out becomes a note, never an error.
Host detect(const DetectOptions& options);
/// The node that a saved /proc/cpuinfo describes. Throws an input error if the file is none. `arch` settles the byte
/// order of POWER, which the file does not give.
Host from_cpuinfo(const std::string& path, const std::string& configs, const std::string& arch = {});

/// A shipped profile by name, or a TOML or JSON file. What follows from the microarchitecture (vendor, ancestors,
/// features) is filled in. Throws an input error with the place.
Host load_profile(const std::string& name_or_file, const std::string& configs);
Strings shipped_profiles(const std::string& configs);
/// TOML, or JSON if `path` ends in ".json".
void save_profile(const Host& host, const std::string& path);

}  // namespace blocksmith::host
