#include "host/microarchitectures.hpp"

#include "document/field.hpp"
#include "document/toml.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <map>
#include <mutex>

namespace blocksmith::host {
namespace {

void sort_unique(Strings& texts) {
    std::ranges::sort(texts);
    texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
}

Dict read_texts(const Field& table) {
    Dict texts;
    for (const Field& entry : table.entries()) texts.append(entry.key(), entry.text());
    return texts;
}

Microarchitecture read_entry(const Field& field, const Microarchitectures& earlier) {
    field.allow_keys({"from", "vendor", "needs", "parts", "generation", "model"});
    Microarchitecture entry{.name = field.key(),
                            .arch = field.key(),
                            .vendor = field.text_or("vendor"),
                            .model = field.text_or("model"),
                            .features = split_words(field.text_or("needs")),
                            .parts = split_words(field.text_or("parts"))};
    entry.has_own_features = !entry.features.empty();
    if (const auto generation = field.find("generation")) entry.generation = generation->integer();
    for (const std::string& name : split_words(field.text_or("from"))) {
        const Microarchitecture* parent = earlier.find(name);
        if (!parent) throw field.error("comes from '" + name + "', which is not defined before it");
        entry.arch = parent->arch;
        append(entry.features, parent->features);
        // An ancestor that two parents share goes after both.
        std::erase_if(entry.ancestors,
                      [&](const auto& old) { return old == name || contains(parent->ancestors, old); });
        entry.ancestors.push_back(name);
        append(entry.ancestors, parent->ancestors);
    }
    sort_unique(entry.features);
    return entry;
}

bool runs_on(const Microarchitecture& entry, const Cpu& cpu, const CpuFacts& facts, const Strings& excused) {
    if (entry.arch != cpu.arch || (!entry.vendor.empty() && entry.vendor != cpu.vendor)) return false;
    if (entry.ancestors.empty()) return true;
    if (entry.generation > 0) return entry.generation <= facts.generation;
    return (entry.has_own_features || contains(entry.parts, facts.part)) &&
           std::ranges::all_of(entry.features, [&](const std::string& feature) {
               return std::ranges::binary_search(cpu.features, feature) || contains(excused, feature);
           });
}

const Microarchitecture* most_specific(const std::vector<const Microarchitecture*>& candidates, const CpuFacts& facts) {
    const auto rank = [&](const Microarchitecture* entry) {
        return std::tuple(contains(entry->parts, facts.part), entry->ancestors.size(), entry->features.size());
    };
    const auto best = std::ranges::max_element(candidates, {}, rank);
    return best == candidates.end() ? nullptr : *best;
}

}  // namespace

const Microarchitectures& Microarchitectures::of(const std::string& configs) {
    static std::mutex mutex;
    static std::map<std::string, Microarchitectures> tables;
    const std::lock_guard lock(mutex);
    const auto known = tables.find(configs);
    return known != tables.end() ? known->second : tables.emplace(configs, Microarchitectures(configs)).first->second;
}

Microarchitectures::Microarchitectures(const std::string& configs) {
    const Document document = read_toml(join_path(configs, "microarchitectures.toml"));
    const Field root(document);
    root.allow_keys({"often_hidden", "vendors", "aliases", "microarchitectures"});
    often_hidden_ = split_words(root.require("often_hidden").text());
    vendors_ = read_texts(root.require("vendors"));
    aliases_ = read_texts(root.require("aliases"));
    for (const Field& field : root.require("microarchitectures").entries())
        entries_.push_back(read_entry(field, *this));
}

const Microarchitecture* Microarchitectures::find(std::string_view name) const {
    const auto found = std::ranges::find(entries_, name, &Microarchitecture::name);
    return found == entries_.end() ? nullptr : &*found;
}

Strings Microarchitectures::names() const {
    Strings names;
    for (const Microarchitecture& entry : entries_) names.push_back(entry.name);
    return names;
}

Strings Microarchitectures::architectures() const {
    Strings names;
    for (const Microarchitecture& entry : entries_)
        if (entry.ancestors.empty()) names.push_back(entry.name);
    return names;
}

Strings Microarchitectures::vendors() const {
    Strings names;
    for (const Entry& vendor : vendors_) names.push_back(vendor.value.as_text());
    for (const Microarchitecture& entry : entries_)
        if (!entry.vendor.empty()) names.push_back(entry.vendor);
    sort_unique(names);
    return names;
}

std::string Microarchitectures::vendor_name(std::string_view text) const {
    return vendors_[text].text_or(to_lower(text));
}

Strings Microarchitectures::with_aliases(Strings features, const std::string& arch) const {
    for (const auto& [alias, sources] : aliases_) {
        for (const std::string& source : split_words(sources.as_text()))
            if (source == arch || contains(features, source)) features.push_back(alias);
    }
    sort_unique(features);
    return features;
}

Cpu Microarchitectures::identify(const CpuFacts& facts) const {
    Cpu cpu{.arch = facts.arch,
            .vendor = vendor_name(facts.vendor),
            .model = facts.model,
            .microarchitecture = facts.arch,
            .features = with_aliases(facts.features, facts.arch)};
    std::vector<const Microarchitecture*> generic, specific;
    for (const Microarchitecture& entry : entries_) {
        if (cpu.model.empty() && entry.vendor == cpu.vendor && contains(entry.parts, facts.part))
            cpu.model = entry.model;
        if (runs_on(entry, cpu, facts, often_hidden_)) (entry.vendor.empty() ? generic : specific).push_back(&entry);
    }
    const Microarchitecture* level = most_specific(generic, facts);
    if (!level) return cpu;
    // A Haswell with AES switched off is better described as x86_64_v3 than as a Nehalem.
    std::erase_if(specific, [&](const auto* entry) { return !contains(entry->ancestors, level->name); });
    const Microarchitecture* best = specific.empty() ? level : most_specific(specific, facts);
    cpu.microarchitecture = best->name;
    cpu.ancestors = best->ancestors;
    return cpu;
}

}  // namespace blocksmith::host
