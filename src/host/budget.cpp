#include "host/detection.hpp"
#include "host/kernel_files.hpp"
#include "system/files.hpp"

#include <sched.h>

#include <algorithm>

namespace blocksmith::host {
namespace {

/// The lowest of several limits, and where it comes from.
struct Limit {
    std::int64_t value;
    std::string source;

    void lower(std::int64_t limit, const std::string& from) {
        if (limit <= 0 || (value > 0 && limit >= value)) return;
        value = limit;
        source = from;
    }
};

/// Our group's path in the hierarchy that has `controller`; "" asks for version 2.
std::optional<std::string> own_group(const Strings& memberships, const std::string& controller) {
    for (const std::string& line : memberships) {
        const Strings fields = split(line, ':');
        if (fields.size() < 3) continue;
        if (controller.empty() ? fields[1].empty() : contains(split(fields[1], ','), controller))
            return line.substr(fields[0].size() + fields[1].size() + 2);
    }
    return std::nullopt;
}

/// The folders of a group and of those above it: Slurm and systemd put their limits on a parent.
void add_group_folders(Strings& folders, const std::string& mount_point, const std::string& mounted_group,
                       const std::string& group) {
    // A container may have its own group mounted as the top.
    std::string below = mounted_group == "/"              ? group
                        : is_within(group, mounted_group) ? group.substr(mounted_group.size())
                                                          : "";
    if (starts_with(below, "/..")) below.clear();
    for (; below.size() > 1; below = parent_path(below)) folders.push_back(mount_point + below);
    folders.push_back(mount_point);
}

Strings cgroup_folders(const std::string& root) {
    const Strings memberships = split(read_attribute(root + "/proc/self/cgroup"), '\n');
    Strings folders;
    for (const std::string& line : split(read_attribute(root + "/proc/self/mountinfo"), '\n')) {
        if (!contains(line, " - cgroup")) continue;
        const Strings fields = split_words(line);
        if (fields.size() < 9) continue;
        const Strings options = split(fields.back(), ',');
        for (const std::string controller : {"", "cpu", "memory"}) {
            if (controller.empty() ? !contains(line, " - cgroup2 ") : !contains(options, controller)) continue;
            if (const auto group = own_group(memberships, controller))
                add_group_folders(folders, root + replace_all(fields[4], "\\040", " "), fields[3], *group);
        }
    }
    return folders;
}

/// Rounded up; 0 if there is no quota.
std::int64_t quota_in_cores(const std::string& folder) {
    Strings words = split_words(read_attribute(folder + "/cpu.max"));
    if (words.size() != 2)
        words = {read_attribute(folder + "/cpu.cfs_quota_us"), read_attribute(folder + "/cpu.cfs_period_us")};
    const std::int64_t quota = parse_integer(words[0]).value_or(0);
    const std::int64_t period = parse_integer(words[1]).value_or(0);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

void apply_cgroups(Limit& cores, Limit& memory, const std::string& root) {
    constexpr std::int64_t unlimited = std::int64_t{1} << 60;  // version 1 spells "none" as a huge number
    for (const std::string& folder : cgroup_folders(root)) {
        cores.lower(quota_in_cores(folder), "the CPU quota of " + folder);
        for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
            const std::string file = join_path(folder, name);
            const std::int64_t bytes = parse_integer(read_attribute(file)).value_or(unlimited);
            if (bytes < unlimited) memory.lower(bytes / bytes_per_mib, file);
        }
    }
}

void apply_slurm(Limit& cores, Limit& memory, const Environment& environment) {
    const auto number = [&](const char* name) {
        return std::clamp<std::int64_t>(parse_integer(value_of(environment, name)).value_or(0), 0, INT32_MAX);
    };
    // A batch script has all that the job has on this node; one of several tasks under srun has only its share.
    const bool one_task_of_many = number("SLURM_STEP_NUM_TASKS") > 1 && number("SLURM_CPUS_PER_TASK") > 0;
    const char* variable =
        one_task_of_many || number("SLURM_CPUS_ON_NODE") == 0 ? "SLURM_CPUS_PER_TASK" : "SLURM_CPUS_ON_NODE";
    cores.lower(number(variable), variable);
    memory.lower(number("SLURM_MEM_PER_NODE"), "SLURM_MEM_PER_NODE");
    const std::int64_t allocated = number(variable) > 0 ? number(variable) : cores.value;
    memory.lower(number("SLURM_MEM_PER_CPU") * allocated, "SLURM_MEM_PER_CPU");
}

}  // namespace

int threads_in_affinity_mask() {
    std::vector<cpu_set_t> mask(16);  // one holds 1,024 threads, and the kernel refuses a mask smaller than its own
    const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
    return sched_getaffinity(0, bytes, mask.data()) == 0 ? std::max(CPU_COUNT_S(bytes, mask.data()), 1) : 1;
}

void apply_limits(Host& host, const std::string& root, const Environment& environment) {
    Limit cores{host.cores};
    Limit memory{host.memory_mib};
    apply_cgroups(cores, memory, root);
    apply_slurm(cores, memory, environment);
    if (!cores.source.empty())
        host.notes.push_back("of " + std::to_string(host.cores) + " cores, " + cores.source + " allows " +
                             std::to_string(cores.value));
    if (!memory.source.empty())
        host.notes.push_back("of " + std::to_string(host.memory_mib) + " MiB, " + memory.source + " allows " +
                             std::to_string(memory.value));
    host.cores = static_cast<int>(cores.value);
    host.memory_mib = memory.value;
}

}  // namespace blocksmith::host
