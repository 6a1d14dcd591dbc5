#include "document/field.hpp"
#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "host/keys.hpp"
#include "host/microarchitectures.hpp"
#include "host/runtime.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <set>

namespace blocksmith::host {
namespace {

std::int64_t number_between(const Field& field, std::int64_t least, std::int64_t most) {
    const std::int64_t number = field.integer();
    if (number < least || number > most)
        throw field.error("must be from " + std::to_string(least) + " to " + std::to_string(most));
    return number;
}

std::int64_t read_memory(const Field& table) {
    const auto field = table.find("memory_mib");
    return field ? number_between(*field, 0, std::int64_t{1} << 40) : 0;
}

Error unknown_name(const Field& field, const Strings& names) {
    const std::string nearest = did_you_mean(field.text(), names);
    return field.error("has the unknown value '" + field.text() + "'")
        .with_suggestion(nearest.empty() ? "known are " + join(names, ", ") : nearest);
}

const Microarchitecture& read_microarchitecture(const Field& field, const std::string& arch,
                                                const Microarchitectures& table) {
    const Microarchitecture* entry = table.find(field.text());
    if (!entry) throw unknown_name(field, table.names());
    // "power9" on ppc64le can only mean power9le.
    if (const auto* little = table.find(field.text() + "le"); little && little->arch == arch) return *little;
    if (entry->arch != arch) throw field.error("is a processor for " + entry->arch + ", but 'cpu.arch' is " + arch);
    return *entry;
}

Cpu read_cpu(const Field& field, const Microarchitectures& table) {
    field.allow_keys(names_of(cpu_keys));
    const Field arch = field.require("arch");
    if (!contains(table.architectures(), arch.text())) throw unknown_name(arch, table.architectures());
    Cpu cpu =
        table.identify({arch.text(), field.text_or("vendor"), field.text_or("model"), field.texts_at("features")});
    // A vendor that we do not know is fine, but a slip would make rules pass this host by.
    if (!cpu.vendor.empty() && !contains(table.vendors(), cpu.vendor) &&
        !did_you_mean(cpu.vendor, table.vendors()).empty())
        throw unknown_name(field.require("vendor"), table.vendors());
    if (field.text_or("microarchitecture").empty()) return cpu;

    const Microarchitecture& entry = read_microarchitecture(field.require("microarchitecture"), cpu.arch, table);
    cpu.microarchitecture = field.text_or("microarchitecture");
    cpu.ancestors = entry.ancestors;
    if (entry.name != cpu.microarchitecture) cpu.ancestors.insert(cpu.ancestors.begin(), entry.name);
    if (cpu.vendor.empty()) cpu.vendor = entry.vendor;
    append(cpu.features, entry.features);
    cpu.features = table.with_aliases(cpu.features, cpu.arch);
    return cpu;
}

bool is_capability(const Gpu& gpu) {
    if (gpu.vendor != "nvidia") return true;
    const Strings parts = split(gpu.compute_capability, '.');
    return parts.empty() || (parts.size() == 2 && parse_integer(parts[0]) && parse_integer(parts[1]));
}

Gpu read_profile_gpu(const Field& field, Keys further_keys) {
    field.allow_keys(names_of(gpu_keys, further_keys));
    Gpu gpu{.vendor = to_lower(field.text_or("vendor")),
            .name = field.text_or("name"),
            .compute_capability = field.text_or("compute_capability"),
            .memory_mib = read_memory(field),
            .driver = field.text_or("driver"),
            .id = field.text_or("id"),
            .pci_address = field.text_or("pci_address")};
    const bool looks_amd =
        starts_with(gpu.compute_capability, "gfx") || contains(gpu.name, "Radeon") || contains(gpu.name, "AMD");
    if (gpu.vendor.empty()) gpu.vendor = looks_amd ? "amd" : "nvidia";
    if (const Strings vendors = gpu_vendors(); !contains(vendors, gpu.vendor))
        throw unknown_name(field.require("vendor"), vendors);
    if (!is_capability(gpu)) throw field.require("compute_capability").error("must look like \"8.0\"");
    return gpu;
}

void read_gpus(const Field& list, Host& host) {
    for (const Field& field : list.items()) {
        const Gpu gpu = read_profile_gpu(field, usable_gpu_keys);
        const auto count = field.find("count");
        const std::int64_t copies = count ? number_between(*count, 1, 1024) : 1;
        if (copies > 1 && !gpu.id.empty()) throw field.require("id").error("cannot serve several GPUs");
        for (std::int64_t copy = 0; copy < copies; ++copy) {
            host.gpus.push_back(gpu);
            if (gpu.id.empty()) host.gpus.back().id = std::to_string(host.gpus.size() - 1);
        }
    }
}

Strings read_fabrics(const Field& list) {
    std::set<std::string> fabrics;
    for (const Field& field : list.items()) {
        if (!contains(fabric_names(), field.text())) throw unknown_name(field, fabric_names());
        fabrics.insert(field.text());
    }
    return {fabrics.begin(), fabrics.end()};
}

Runtime read_runtime(const Field& root) {
    const auto table = root.find("runtime");
    if (!table) return {};
    table->allow_keys(names_of(runtime_keys));
    for (const char* key : {"glibc", "glibcxx"}) {
        if (table->text_or(key).find_first_not_of("0123456789.") != std::string::npos)
            throw table->require(key).error("must be a version, such as \"2.28\"");
    }
    return {table->text_or("glibc"), table->text_or("glibcxx"), table->texts_at("libraries")};
}

Host read_host(const Field& root, const Microarchitectures& table) {
    root.allow_keys(names_of(profile_keys));
    read_runtime(root);  // for its mistakes
    Host host{.name = root.require("name").text(),
              .origin = Origin::profile,
              .cores = static_cast<int>(number_between(root.require("cores"), 1, 1 << 20)),
              .memory_mib = read_memory(root),
              .cpu = read_cpu(root.require("cpu"), table),
              .notes = root.texts_at("notes")};
    if (const auto os = root.find("os")) {
        os->allow_keys(names_of(os_keys));
        host.os = {os->text_or("name"), os->text_or("version"), os->text_or("kernel")};
    }
    if (const auto fabrics = root.find("fabrics")) host.fabrics = read_fabrics(*fabrics);
    if (const auto gpus = root.find("gpus")) read_gpus(*gpus, host);
    if (const auto gpus = root.find("unavailable_gpus")) {
        for (const Field& field : gpus->items()) {
            const auto hidden = field.find("hidden");
            host.unavailable_gpus.push_back({read_profile_gpu(field, unavailable_gpu_keys),
                                             field.require("cause").text(), hidden && hidden->boolean()});
        }
    }
    return host;
}

Document read_document(const std::string& path) {
    const std::string text = read_text_file(path);
    if (!starts_with(trim(text), "{") && !ends_with(path, ".json")) return parse_toml(text, path);
    try {
        return {path, to_node(parse_json(text))};
    } catch (const JsonError& error) {
        throw Error::input(error.what(), {path});
    }
}

std::string find_profile(const std::string& name, const std::string& configs) {
    const Strings shipped = shipped_profiles(configs);
    if (contains(shipped, name) && !is_file(name)) return join_path(configs, "hosts/" + name + ".toml");
    if (path_exists(name)) return name;
    throw Error::input("no host profile '" + name + "': it is neither a file nor a shipped profile")
        .with_context("the shipped profiles are " + join(shipped, ", "))
        .with_suggestion(did_you_mean(name, shipped));
}

/// JSON's text, numbers and lists of them are TOML too. What is empty or 0 is not known, and left out.
std::string toml_lines(const Value& table) {
    std::string lines;
    for (const auto& [key, value] : table.entries()) {
        const bool holds_tables = value.is_dict() || (value.truthy() && value.is_list() && value.items()[0].is_dict());
        if (!value.truthy() || holds_tables) continue;
        Strings items;
        for (const Value& item : value.is_list() ? value.items() : List()) items.push_back(to_json(item));
        lines += key + " = " + (value.is_list() ? "[" + join(items, ", ") + "]" : to_json(value)) + "\n";
    }
    return replace_all(lines, "\x7f", "\\u007f");  // the one character that only TOML wants escaped
}

std::string to_toml(Value profile, const Value& runtime) {
    profile.as_dict().erase("origin");
    std::string text = toml_lines(profile);
    for (const std::string table : {"os", "cpu"}) {
        if (const std::string lines = toml_lines(profile[table]); !lines.empty())
            text += fmt::format("\n[{}]\n{}", table, lines);
    }
    for (const std::string list : {"gpus", "unavailable_gpus"})
        for (const Value& gpu : profile[list].items()) text += "\n[[" + list + "]]\n" + toml_lines(gpu);
    if (const std::string lines = toml_lines(runtime); !lines.empty()) text += "\n[runtime]\n" + lines;
    return text;
}

}  // namespace

Host load_profile(const std::string& name_or_file, const std::string& configs) {
    const Document document = read_document(find_profile(name_or_file, configs));
    return read_host(Field(document), Microarchitectures::of(configs));
}

Strings shipped_profiles(const std::string& configs) {
    Strings names;
    for (const std::string& file : list_directory(join_path(configs, "hosts")))
        if (ends_with(file, ".toml")) names.push_back(file.substr(0, file.rfind('.')));
    return names;
}

Runtime load_runtime(const std::string& name_or_file, const std::string& configs) {
    const Document document = read_document(find_profile(name_or_file, configs));
    return read_runtime(Field(document));
}

void save_profile(const Host& host, const std::string& path) {
    save_profile(host, {}, path);
}

void save_profile(const Host& host, const Runtime& runtime, const std::string& path) {
    Value profile = encode(host);
    if (!ends_with(path, ".json")) return write_file_atomically(path, to_toml(profile, encode(runtime)));
    if (!runtime.glibc.empty() || !runtime.libraries.empty()) profile.as_dict().set("runtime", encode(runtime));
    write_file_atomically(path, to_pretty_json(profile));
}

}  // namespace blocksmith::host
