#include "host/host.hpp"

#include "host/gpus.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::host {
namespace {

Dict gpu_to_value(const Gpu& gpu) {
    return {{"vendor", gpu.vendor},          {"name", gpu.name},     {"compute_capability", gpu.compute_capability},
            {"memory_mib", gpu.memory_mib},  {"driver", gpu.driver}, {"id", gpu.id},
            {"pci_address", gpu.pci_address}};
}

Gpu gpu_from_value(const Value& value) {
    return {.vendor = value["vendor"].text_or(),
            .name = value["name"].text_or(),
            .compute_capability = value["compute_capability"].text_or(),
            .memory_mib = value["memory_mib"].integer_or(0),
            .driver = value["driver"].text_or(),
            .id = value["id"].text_or(),
            .pci_address = value["pci_address"].text_or()};
}

std::string display_name(const Gpu& gpu) {
    return gpu.name.empty() ? join_words({to_upper(gpu.vendor), "GPU"}) : gpu.name;
}

void add_once(Strings& texts, const std::string& text) {
    if (!text.empty() && !contains(texts, text)) texts.push_back(text);
}

/// "4 x Tesla K80" for each model, then the drivers.
Strings describe_gpus(const std::vector<Gpu>& gpus) {
    Strings parts;
    for (const Gpu& gpu : gpus) {
        const auto count = std::count_if(gpus.begin(), gpus.end(), [&](const Gpu& g) { return g.name == gpu.name; });
        add_once(parts, std::to_string(count) + " x " + display_name(gpu));
    }
    for (const Gpu& gpu : gpus)
        if (!gpu.driver.empty()) add_once(parts, "driver " + gpu.driver);
    return parts;
}

}  // namespace

Value to_value(const Host& host) {
    List gpus;
    for (const Gpu& gpu : host.gpus) gpus.emplace_back(gpu_to_value(gpu));
    List unavailable;
    for (const UnavailableGpu& item : host.unavailable_gpus) {
        Dict entries = gpu_to_value(item.gpu);
        entries.update({{"cause", item.cause}, {"hidden", item.hidden}});
        unavailable.emplace_back(std::move(entries));
    }
    const Cpu& cpu = host.cpu;
    return Dict{{"name", host.name},
                {"origin", to_text(host.origin)},
                {"cores", host.cores},
                {"memory_mib", host.memory_mib},
                {"os", Dict{{"name", host.os.name}, {"version", host.os.version}, {"kernel", host.os.kernel}}},
                {"cpu", Dict{{"arch", cpu.arch},
                             {"vendor", cpu.vendor},
                             {"model", cpu.model},
                             {"microarchitecture", cpu.microarchitecture},
                             {"ancestors", cpu.ancestors},
                             {"features", cpu.features}}},
                {"gpus", std::move(gpus)},
                {"unavailable_gpus", std::move(unavailable)},
                {"fabrics", host.fabrics},
                {"notes", host.notes}};
}

Host host_from_value(const Value& value) {
    const Value& os = value["os"];
    const Value& cpu = value["cpu"];
    Host host{.name = value["name"].text_or(),
              .os = {os["name"].text_or(), os["version"].text_or(), os["kernel"].text_or()},
              .cores = static_cast<int>(value["cores"].integer_or(1)),
              .memory_mib = value["memory_mib"].integer_or(0),
              .cpu = {cpu["arch"].text_or(), cpu["vendor"].text_or(), cpu["model"].text_or(),
                      cpu["microarchitecture"].text_or(), cpu["ancestors"].texts(), cpu["features"].texts()},
              .fabrics = value["fabrics"].texts(),
              .notes = value["notes"].texts()};
    for (const Origin origin : {Origin::cpuinfo, Origin::profile})
        if (value["origin"] == Value(to_text(origin))) host.origin = origin;
    for (const Value& gpu : value["gpus"].items()) host.gpus.push_back(gpu_from_value(gpu));
    for (const Value& gpu : value["unavailable_gpus"].items())
        host.unavailable_gpus.push_back({gpu_from_value(gpu), gpu["cause"].text_or(), gpu["hidden"].truthy()});
    return host;
}

const char* to_text(Origin origin) {
    return origin == Origin::detected ? "detected" : origin == Origin::cpuinfo ? "cpuinfo" : "profile";
}

const char* visible_devices_variable(const Gpu& gpu) {
    return gpu.vendor == "amd" ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
}

std::string why_no_gpu(const Host& host) {
    Strings causes;
    for (const UnavailableGpu& item : host.unavailable_gpus) add_once(causes, item.cause);
    for (const std::string& note : host.notes)
        if (starts_with(note, gpu_query_failed)) add_once(causes, note.substr(gpu_query_failed.size()));
    if (!causes.empty()) return "no GPU can be used: " + join(causes, "; ");
    return host.origin == Origin::profile ? "the profile '" + host.name + "' has no GPU" : "no GPU was found";
}

std::string summary_line(const Host& host) {
    const Cpu& cpu = host.cpu;
    Strings parts;
    add_once(parts, join_words({host.os.name, host.os.version}));
    add_once(parts, cpu.arch);
    if (cpu.model.empty() || cpu.microarchitecture.empty())
        add_once(parts, cpu.model + cpu.microarchitecture);
    else
        add_once(parts, cpu.model + " (" + cpu.microarchitecture + ")");
    parts.push_back(std::to_string(host.cores) + (host.cores == 1 ? " core" : " cores"));
    if (host.memory_mib > 0) parts.push_back(std::to_string((host.memory_mib + 512) / 1024) + " GiB");
    for (const std::string& part : describe_gpus(host.gpus)) parts.push_back(part);
    return host.name + ": " + join(parts, ", ");
}

}  // namespace blocksmith::host
