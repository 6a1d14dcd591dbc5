#include "document/text_file.hpp"
#include "host/detection.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::host {
namespace {

/// From "POWER8NVL (raw), altivec supported".
CpuFacts power_facts(const std::string& cpu, const std::string& platform) {
    const std::string model = cpu.substr(0, cpu.find_first_of(" ,"));
    const std::string suffix = model.substr(std::string_view("POWER").size());
    // The byte order is the kernel's choice and is not in the text. Distributions for these machines are little-endian.
    const bool little_endian = contains(model, "NVL") || platform == "PowerNV";
    const std::int64_t generation = parse_integer(suffix.substr(0, suffix.find_first_not_of("0123456789"))).value_or(0);
    return {.arch = little_endian && generation >= 8 ? "ppc64le" : "ppc64",
            .vendor = "ibm",
            .model = model,
            .generation = generation};
}

CpuFacts facts_of(const Dict& fields) {
    const auto field = [&](std::string_view key) { return fields[key].text_or(); };
    const std::string model = join(split_words(field("model name")), " ");
    if (fields.contains("flags")) return {"x86_64", field("vendor_id"), model, split_words(field("flags"))};
    if (fields.contains("CPU implementer")) {
        // Some kernels call every processor "ARMv8 Processor rev 1 (v8l)".
        return {"aarch64", field("CPU implementer"), starts_with(model, "ARMv") ? "" : model,
                split_words(field("Features")), field("CPU part")};
    }
    if (starts_with(to_upper(field("cpu")), "POWER")) return power_facts(field("cpu"), field("platform"));
    if (starts_with(field("isa"), "rv64")) return {.arch = "riscv64", .model = model};
    return {};
}

}  // namespace

Cpuinfo parse_cpuinfo(std::string_view text) {
    Cpuinfo info;
    Dict fields;
    constexpr std::size_t most_fields = 100;  // a real file has about 30
    for (const std::string& line : split(text, '\n')) {
        const std::size_t colon = line.find(':');
        if (colon == std::string::npos) continue;
        const std::string_view key = trim(std::string_view(line).substr(0, colon));
        if (key == "processor") ++info.processors;
        if (fields.size() < most_fields && !fields.contains(key))
            fields.append(key, trim(std::string_view(line).substr(colon + 1)));
    }
    info.facts = facts_of(fields);
    return info;
}

Host from_cpuinfo(const std::string& path, const std::string& configs, const std::string& arch) {
    Cpuinfo info = parse_cpuinfo(replace_all(read_text_file(path), no_break_space, " "));
    std::string& found = info.facts.arch;
    if (found.empty()) {
        throw Error::input("this is not the /proc/cpuinfo of an x86-64, Arm or POWER processor", {path})
            .with_context("it has no line 'flags', 'CPU implementer' or 'cpu: POWER...'");
    }
    Host host{.name = base_name(path), .origin = Origin::cpuinfo, .cores = std::max(info.processors, 1)};
    host.notes.emplace_back("a cpuinfo file says nothing about memory and GPUs");
    if (arch.empty()) {
        if (found == "ppc64") host.notes.emplace_back("nor about byte order: for little-endian, add --arch ppc64le");
    } else if (arch == found || (starts_with(found, "ppc64") && (arch == "ppc64" || arch == "ppc64le"))) {
        found = arch;
    } else {
        throw Error::input("this describes a processor for " + found + ", not " + arch, {path});
    }
    host.cpu = Microarchitectures::of(configs).identify(info.facts);
    return host;
}

}  // namespace blocksmith::host
