#include "host/detection.hpp"
#include "host/gpus.hpp"
#include "host/kernel_files.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace blocksmith::host {
namespace {

/// Enough for the first processor. The kernel writes the file as it is read, which is slow for hundreds of threads.
std::string start_of_cpuinfo(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text(8192, '\0');
    std::size_t size = 0;
    while (file && size < text.size()) {
        const ssize_t count = read(file.get(), text.data() + size, text.size() - size);
        if (count <= 0) break;
        size += count;
    }
    text.resize(size);
    return text;
}

OperatingSystem read_os_release(const std::string& root) {
    std::string text = read_attribute(root + "/etc/os-release");
    if (text.empty()) text = read_attribute(root + "/usr/lib/os-release");
    OperatingSystem os{.name = "Linux"};
    for (const std::string& quoted : split(text, '\n')) {
        const std::string line = replace_all(replace_all(quoted, "\"", ""), "'", "");
        const std::string value = line.substr(line.find('=') + 1);
        if (starts_with(line, "NAME=")) os.name = value;
        if (starts_with(line, "VERSION_ID=")) os.version = value;
    }
    return os;
}

}  // namespace

Host detect(const DetectOptions& options) {
    utsname kernel{};
    uname(&kernel);
    Host host{.name = kernel.nodename, .os = read_os_release(options.root), .cores = threads_in_affinity_mask()};
    host.os.kernel = kernel.release;

    CpuFacts facts = parse_cpuinfo(start_of_cpuinfo(options.root + "/proc/cpuinfo")).facts;
    if (facts.arch.empty()) host.notes.emplace_back("/proc/cpuinfo does not describe the processor");
    facts.arch = kernel.machine;
    host.cpu = Microarchitectures::of(options.configs).identify(facts);

    const std::uint64_t memory_kib = number_after(read_attribute(options.root + "/proc/meminfo"), "MemTotal:");
    host.memory_mib = static_cast<std::int64_t>(memory_kib / 1024);
    if (memory_kib == 0) host.notes.emplace_back("/proc/meminfo does not give the size of the memory");
    apply_limits(host, options.root, options.environment);

    host.fabrics = find_fabrics(options.root);
    if (options.gpus) add_gpus(host, options);
    return host;
}

}  // namespace blocksmith::host
