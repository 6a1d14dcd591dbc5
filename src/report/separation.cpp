#include "report/separation.hpp"

#include "report/escaping.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace blocksmith::report {
namespace {

// The coarser comes first: it is the simpler explanation. One dimension for each vector extension follows.
enum Dimension : std::size_t {
    arch,
    vendor,
    gpu_vendor,
    gpu_name,
    microarchitecture,
    gpu_driver,
    os,
    os_version,
    features
};

constexpr std::size_t most_features = 48;

std::string toml_text(const std::string& text) {
    return to_json(printable(text));
}

// Of a processor's hundreds of flags some would separate any two sets by chance. These change numerical results.
Strings vector_extensions(const std::vector<const host::Host*>& hosts) {
    std::set<std::pair<std::size_t, std::string_view>> shortest_first;
    for (const host::Host* host : hosts) {
        for (const std::string& feature : host->cpu.features) {
            if (contains(Strings{"avx", "amx", "fma", "sve"}, feature.substr(0, 3)))
                shortest_first.emplace(feature.size(), feature);
        }
    }
    Strings names;
    for (const auto& [size, name] : shortest_first) {
        if (names.size() < most_features) names.emplace_back(name);
    }
    return names;
}

std::string all_of_them(std::size_t count, const std::string& label) {
    return fmt::format("{0} of {0} {1}", count, label);
}

std::string listed(const Strings& parts) {
    return parts.size() < 2 ? join(parts, "") : join({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

}  // namespace

std::string vendor_name(const std::string& vendor) {
    const bool is_acronym = vendor == "amd" || vendor == "ibm" || vendor == "nvidia";
    return is_acronym || vendor.empty() ? to_upper(vendor) : to_upper(vendor.substr(0, 1)) + vendor.substr(1);
}

std::string short_name(const host::Gpu& gpu) {
    Strings words = split_words(gpu.name);
    while (words.size() > 1 && contains(Strings{"NVIDIA", "Tesla", "AMD", "Instinct"}, words.front()))
        words.erase(words.begin());
    return words.empty() ? join_words({vendor_name(gpu.vendor), "GPU"}) : join(words, " ");
}

Separator::Separator(const std::vector<const host::Host*>& hosts) {
    const Strings extensions = vector_extensions(hosts);
    for (std::size_t index = 0; index < hosts.size(); ++index) {
        const host::Host& host = *hosts[index];
        of_host_.emplace_back(features + extensions.size());
        add_hardware(index, host);
        for (std::size_t number = 0; number < extensions.size() && !host.cpu.features.empty(); ++number) {
            const std::string& name = extensions[number];
            const bool is_there = contains(host.cpu.features, name);
            add(index, {features + number, (is_there ? "with " : "without ") + name,
                        is_there ? "cpu.features" : "not.cpu.features", toml_text(name)});
        }
        std::int64_t least = host.gpus.empty() ? 0 : host.gpus.front().memory_mib;
        for (const host::Gpu& gpu : host.gpus) least = std::min(least, gpu.memory_mib > 0 ? gpu.memory_mib : -1);
        least_gpu_memory_.push_back(least);
    }
}

void Separator::add(std::size_t host, const Trait& trait) {
    // A rule would read a star as any text, so such a value counts as not known.
    if (trait.value == "\"\"" || contains(trait.value, "*")) return;
    const auto [place, is_new] =
        numbers_.emplace(std::to_string(trait.dimension) + trait.key + trait.value, traits_.size());
    if (is_new) traits_.push_back(trait);
    add_once(of_host_[host][trait.dimension], place->second);
}

void Separator::add_hardware(std::size_t index, const host::Host& host) {
    const host::Cpu& cpu = host.cpu;
    add(index, {arch, cpu.arch, "cpu.arch", toml_text(cpu.arch)});
    add(index, {vendor, vendor_name(cpu.vendor), "cpu.vendor", toml_text(cpu.vendor)});
    add(index, {microarchitecture, cpu.microarchitecture, "cpu.microarchitecture", toml_text(cpu.microarchitecture)});
    add(index, {os, host.os.name, "os.name", toml_text(host.os.name)});
    add(index, {os_version, join_words({host.os.name, host.os.version}), "os.version", toml_text(host.os.version)});
    for (const host::Gpu& gpu : host.gpus) {
        add(index, {gpu_vendor, vendor_name(gpu.vendor) + " GPU", "gpu.vendor", toml_text(gpu.vendor)});
        add(index, {gpu_name, short_name(gpu), "gpu.name", toml_text(gpu.name)});
        if (gpu.name.empty() && gpu.vendor != "amd") {
            add(index, {gpu_name, "compute capability " + gpu.compute_capability, "gpu.compute_capability",
                        toml_text(gpu.compute_capability)});
        }
        add(index, {gpu_driver, "driver " + gpu.driver, "gpu.driver", toml_text(gpu.driver)});
    }
    for (const Dimension dimension : {gpu_vendor, gpu_name, gpu_driver}) {
        if (host.gpus.empty()) add(index, {dimension, "without a GPU", "gpu", "false"});
    }
}

bool Separator::has(std::size_t host, std::size_t trait) const {
    return contains(of_host_[host][traits_[trait].dimension], trait);
}

bool Separator::may_have(std::size_t host, std::size_t trait) const {
    return of_host_[host][traits_[trait].dimension].empty() || has(host, trait);
}

Separator::Traits Separator::shared_by(const Hosts& hosts) const {
    Traits shared;
    for (const Traits& traits : of_host_[hosts.front()]) {
        for (const std::size_t trait : traits) {
            const bool repeats = traits_[trait].key == "gpu" && traits_[trait].dimension != gpu_vendor;
            if (!repeats && std::ranges::all_of(hosts, [&](std::size_t host) { return has(host, trait); }))
                shared.push_back(trait);
        }
    }
    return shared;
}

// A failure on Zen 2 says nothing about Zen 4, so a vendor gets the model with it if the failing hosts share one.
Strings Separator::narrowed(const Traits& chosen, const Traits& shared) const {
    Strings conditions;
    const auto add_condition = [&](std::size_t trait) {
        const std::string start = traits_[trait].key + " = ";
        if (std::ranges::all_of(conditions, [&](const std::string& other) { return !other.starts_with(start); }))
            conditions.push_back(start + traits_[trait].value);
    };
    for (const std::size_t trait : chosen) {
        add_condition(trait);
        const std::size_t dimension = traits_[trait].dimension;
        const std::size_t companion = dimension == gpu_vendor                        ? gpu_name
                                      : dimension == os_version                      ? os
                                      : dimension <= vendor || dimension >= features ? microarchitecture
                                                                                     : dimension;
        for (const std::size_t other : shared) {
            if (companion != dimension && traits_[other].dimension == companion) add_condition(other);
        }
    }
    return conditions;
}

std::string Separator::passes_by(std::size_t dimension, const Hosts& passing) const {
    std::map<std::size_t, std::size_t> counts;
    for (const std::size_t host : passing) ++counts[of_host_[host][dimension].front()];
    if (counts.size() > 3) return all_of_them(passing.size(), "others");
    Strings parts;
    for (const auto& [trait, count] : counts) parts.push_back(all_of_them(count, traits_[trait].label));
    return listed(parts);
}

std::optional<Separation> Separator::by_one_trait(const Traits& shared, const Hosts& failing,
                                                  const Hosts& passing) const {
    std::optional<Separation> found;
    bool has_feature = false;
    for (const std::size_t number : shared) {
        if (std::ranges::any_of(passing, [&](std::size_t host) { return may_have(host, number); })) continue;
        const Trait& trait = traits_[number];
        if (trait.dimension >= features && std::exchange(has_feature, true)) continue;
        if (found) {
            found->alternatives.push_back(trait.label);
            continue;
        }
        found = {trait.label.starts_with("with") ? "only " + trait.label : trait.label + " only",
                 "fails on " + all_of_them(failing.size(), trait.label) + ", passes on " +
                     passes_by(trait.dimension, passing),
                 {},
                 narrowed({number}, shared)};
    }
    return found;
}

std::optional<Separation> Separator::by_gpu_memory(const Hosts& failing, const Hosts& passing) const {
    std::int64_t most = 0;
    for (const std::size_t host : failing) {
        if (least_gpu_memory_[host] <= 0) return std::nullopt;
        most = std::max(most, least_gpu_memory_[host]);
    }
    const auto has_no_gpu = [&](std::size_t host) { return least_gpu_memory_[host] == 0; };
    if (std::ranges::all_of(passing, has_no_gpu) || !std::ranges::all_of(passing, [&](std::size_t host) {
            return has_no_gpu(host) || least_gpu_memory_[host] > most;
        }))
        return std::nullopt;
    const std::string label = fmt::format("GPUs of up to {} MiB", most);
    return Separation{"only " + label,
                      "fails on " + all_of_them(failing.size(), "with " + label) + ", passes on " +
                          all_of_them(passing.size(), "others"),
                      {},
                      Strings{fmt::format("gpu.memory_mib = \"<={}\"", most)}};
}

std::optional<Separation> Separator::by_two_traits(const Traits& shared, const Hosts& failing,
                                                   const Hosts& passing) const {
    for (std::size_t second = 1; second < shared.size() && traits_[shared[second]].dimension < features; ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            const Traits pair{shared[first], shared[second]};
            const auto lacks_one = [&](std::size_t host) {
                return !may_have(host, pair[0]) || !may_have(host, pair[1]);
            };
            if (traits_[pair[0]].key == traits_[pair[1]].key || !std::ranges::all_of(passing, lacks_one)) continue;
            const std::string label = traits_[pair[0]].label + " and " + traits_[pair[1]].label;
            return Separation{"only " + label + " together",
                              "fails on " + all_of_them(failing.size(), label) + ", passes on " +
                                  all_of_them(passing.size(), "others"),
                              {},
                              narrowed(pair, shared)};
        }
    }
    return std::nullopt;
}

// A list of values fits any result if each host is of its own kind, so each value must have failed twice.
std::optional<Separation> Separator::by_several_values(const Hosts& failing, const Hosts& passing) const {
    for (const Dimension dimension : {arch, vendor, gpu_name, microarchitecture, os}) {
        if (!std::ranges::all_of(failing, [&](std::size_t host) { return of_host_[host][dimension].size() == 1; }))
            continue;
        std::map<std::size_t, std::size_t> counts;
        for (const std::size_t host : failing) ++counts[of_host_[host][dimension].front()];
        Strings labels, values, parts;
        for (const auto& [number, count] : counts) {
            const auto lacks_it = [&, trait = number](std::size_t host) { return !may_have(host, trait); };
            if (count < 2 || traits_[number].key == "gpu" || !std::ranges::all_of(passing, lacks_it)) break;
            labels.push_back(traits_[number].label);
            values.push_back(traits_[number].value);
            parts.push_back(all_of_them(count, labels.back()));
        }
        if (labels.size() < counts.size()) continue;
        return Separation{listed(labels) + " only",
                          "fails on " + listed(parts) + ", passes on " + passes_by(dimension, passing),
                          {},
                          Strings{traits_[counts.begin()->first].key + " = [" + join(values, ", ") + "]"}};
    }
    return std::nullopt;
}

Separation Separator::separate(const Hosts& failing, const Hosts& passing, bool suspects_gpu) const {
    Traits shared = shared_by(failing);
    if (passing.empty()) {
        Traits models = shared;
        std::erase_if(models, [&](std::size_t trait) {
            return traits_[trait].dimension != (suspects_gpu ? gpu_name : microarchitecture);
        });
        return {"",
                "fails on " + counted(failing.size(), "host") +
                    " and passes on none, so the data cannot tell whether hardware matters",
                {},
                narrowed(models, {})};
    }
    if (suspects_gpu) {
        std::stable_partition(shared.begin(), shared.end(), [&](std::size_t trait) {
            const std::size_t dimension = traits_[trait].dimension;
            return (dimension == gpu_vendor || dimension == gpu_name) && traits_[trait].key != "gpu";
        });
    }
    std::optional<Separation> found = by_one_trait(shared, failing, passing);
    std::optional<Separation> by_memory = by_gpu_memory(failing, passing);
    if (found && by_memory) {
        if (suspects_gpu && !found->conditions.value().front().starts_with("gpu")) std::swap(found, by_memory);
        found->alternatives.push_back(replace_all(replace_all(by_memory->label, "only ", ""), " only", ""));
    }
    if (!found) found = by_memory;
    if (!found) found = by_two_traits(shared, failing, passing);
    if (!found) found = by_several_values(failing, passing);
    return found.value_or(
        Separation{"", fmt::format("fails on {} and passes on {}, and the data cannot tell what separates them",
                                   counted(failing.size(), "host"), passing.size())});
}

}  // namespace blocksmith::report
