#include "host/host.hpp"
#include "cli/commands/commands.hpp"
#include "host/runtime.hpp"
#include "workflow/resolving.hpp"

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec cpuinfo{"cpuinfo", "FILE", "Describe the node that this saved /proc/cpuinfo is from"};
constexpr OptionSpec arch{"arch", "NAME", "With --cpuinfo of a POWER node: ppc64le or ppc64"};
constexpr OptionSpec save{"save", "FILE", "Write a profile, as TOML or, for FILE.json, as JSON"};
constexpr OptionSpec name{"name", "NAME", "The name to give the host"};
constexpr OptionSpec list{"list", nullptr, "List the shipped profiles"};
}  // namespace option
namespace {

std::string memory_text(std::int64_t mib) {
    return mib > 0 ? std::to_string(mib) + " MiB" : "";
}

std::string labelled(const std::string& label, const std::string& value) {
    return value.empty() ? "" : label + " " + value;
}

std::string describe(const host::Gpu& gpu) {
    Strings parts{gpu.name.empty() ? gpu.vendor : gpu.name, labelled("capability", gpu.compute_capability),
                  memory_text(gpu.memory_mib), labelled("driver", gpu.driver), labelled("at", gpu.pci_address)};
    std::erase(parts, "");
    return join(parts, ", ");
}

void print_host(const host::Host& node) {
    const host::Cpu& cpu = node.cpu;
    std::vector<Strings> rows{{"Name", node.name + " (" + enum_name(node.origin) + ")"},
                              {"System", join_words({node.os.name, node.os.version})},
                              {"Kernel", node.os.kernel},
                              {"Processor", cpu.model},
                              {"Architecture", cpu.arch},
                              {"Vendor", cpu.vendor},
                              {"Microarchitecture", cpu.microarchitecture},
                              {"Also runs", join(cpu.ancestors, " ")},
                              {"Cores", std::to_string(node.cores)},
                              {"Memory", memory_text(node.memory_mib)},
                              {"Fabrics", join(node.fabrics, " ")}};
    for (const host::Gpu& gpu : node.gpus) rows.push_back({"GPU " + gpu.id, describe(gpu)});
    if (node.gpus.empty() && node.origin != host::Origin::cpuinfo) rows.push_back({"GPUs", "none"});
    for (const host::UnavailableGpu& item : node.unavailable_gpus)
        rows.push_back({item.hidden ? "Hidden GPU" : "Unusable GPU", describe(item.gpu) + ": " + item.cause});
    for (const std::string& note : node.notes) rows.push_back({"Note", note});
    rows.push_back({"Features", join(cpu.features, " ")});
    std::erase_if(rows, [](const Strings& row) { return row[1].empty(); });
    print_table(rows);
}

void list_profiles(const std::string& configs, bool as_json) {
    std::vector<host::Host> profiles;
    for (const std::string& name : host::shipped_profiles(configs))
        profiles.push_back(host::load_profile(name, configs));
    if (as_json) return print_json(Dict{{"profiles", encode(profiles)}});
    for (const host::Host& profile : profiles) print_line(host::summary_line(profile));
}

ExitStatus run_host(const Invocation& invocation, const Options& options) {
    const std::string configs = invocation.installation.data("configs");
    const bool as_json = invocation.settings[setting::json];
    if (options.has(option::list)) {
        for (const OptionSpec& other : {option::cpuinfo, option::arch, option::save, option::name})
            if (options.has(other)) throw Error::input(std::string("--list does not go with --") + other.name);
        list_profiles(configs, as_json);
        return ExitStatus::done;
    }
    if (options.has(option::arch) && !options.has(option::cpuinfo)) throw Error::input("--arch needs --cpuinfo");
    host::Host node = options.has(option::cpuinfo)
                          ? host::from_cpuinfo(options.text(option::cpuinfo), configs, options.text(option::arch))
                          : target_host(invocation);
    if (!options.text(option::name).empty()) node.name = options.text(option::name);
    if (options.has(option::save)) {
        const std::string profile = invocation.settings[setting::host];
        const host::Runtime runtime = options.has(option::cpuinfo) ? host::Runtime()
                                      : profile.empty()            ? host::detect_runtime()
                                                                   : host::load_runtime(profile, configs);
        host::save_profile(node, runtime, options.text(option::save));
        tell("saved the profile " + options.text(option::save));
    }
    as_json ? print_json(encode(node)) : print_host(node);
    return ExitStatus::done;
}

}  // namespace

const CommandSpec host_command{"host",
                               "",
                               "Describe this node: processor, usable cores and memory, GPUs, fabrics",
                               "Save a profile on a compute node, and use it anywhere with --host.\n\n"
                               "  srun -p gpu blocksmith host --name gpu-nodes --save gpu.toml\n"
                               "  blocksmith explain RECIPE --host gpu.toml",
                               {option::cpuinfo, option::arch, option::save, option::name, option::list},
                               run_host,
                               "host"};

}  // namespace blocksmith::cli
