#include "audit/go_program.hpp"
#include "cluster/slurm.hpp"
#include "fuzz/targets.hpp"
#include "host/detection.hpp"
#include "host/gpus.hpp"
#include "host/kernel_files.hpp"
#include "needs/binary.hpp"
#include "needs/device_code.hpp"
#include "system/elf.hpp"
#include "system/error.hpp"

namespace blocksmith::fuzz {
namespace {

bool read_cpuinfo(const std::string& input) {
    const host::Cpuinfo info = host::parse_cpuinfo(input);
    for (const std::string& feature : info.facts.features)
        require(split_words(feature).size() == 1 && contains(input, feature), "a feature is a word of the file");
    const bool has_memory = host::number_after(input, "MemTotal:") > 0;
    return !info.facts.arch.empty() || has_memory;
}

bool read_gpus(const std::string& input) {
    std::vector<host::Gpu> gpus;
    const Strings lines = split(input, '\n');
    for (const std::string& line : lines) {
        for (const bool with_capability : {false, true}) {
            const auto gpu = host::parse_nvidia_smi_row(line, with_capability);
            if (!gpu) continue;
            require(!gpu->name.empty(), "a GPU has a name");
            require(host::normal_pci_address(gpu->pci_address) == gpu->pci_address, "an address has one form");
            if (with_capability) gpus.push_back(*gpu);
        }
    }
    if (gpus.empty()) return false;
    host::Host node;
    host::add_visible_nvidia(node, gpus, {{"CUDA_VISIBLE_DEVICES", lines.front()}});
    const bool names_instances = lines.front().starts_with("MIG-");  // which stand in for the GPUs
    require(names_instances || node.gpus.size() + node.unavailable_gpus.size() >= gpus.size(), "no GPU is lost");
    host::add_visible_amd(node, gpus, {{"ROCR_VISIBLE_DEVICES", lines.front()}});
    return true;
}

bool read_queue(const std::string& input) {
    cluster::Queue queue;
    for (const std::string& line : split(input, '\n')) cluster::add_squeue_line(queue, line);
    for (const auto& [id, job] : queue) {
        require(job.tag.empty() || job.tag.starts_with(cluster::tag_prefix), "a tag is one of ours");
        require(id.find_first_not_of("0123456789") == std::string::npos, "scancel cannot take an id for an option");
    }
    return !queue.empty();
}

bool read_program(const std::string& input) {
    const auto elf = read_elf(scratch_file("program", input));
    require(!elf || contains(input, elf->interpreter), "the loader's name is a piece of the file");
    const auto binary = needs::examine_file(scratch_file("program", input));
    for (const std::string& source : binary ? binary->sources : std::set<std::string>())
        require(source == "/" || contains(input, source), "a source's name is a piece of the file");
    const auto refusal = catch_error([&] { audit::modules_in_go_program(scratch_file("program", input)); });
    require(!refusal || contains(refusal->message, "before 1.18"), "only an old Go program is refused");
    needs::DeviceCode device;
    needs::add_cuda_targets(input, device);
    needs::add_amd_targets(input, device);
    needs::decode_x86(input);
    return elf.has_value();
}

}  // namespace

bool machine(const std::string& input) {
    bool understood = false;
    for (const Target read : {read_cpuinfo, read_gpus, read_queue, read_program}) understood |= read(input);
    return understood;
}

}  // namespace blocksmith::fuzz
