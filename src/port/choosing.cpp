#include "port/choosing.hpp"

#include "resolve/hierarchy.hpp"
#include "system/pattern.hpp"

#include <blocksmith/version.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace blocksmith::port {
namespace {

bool is_older(const Offer& offer, const resolve::Dependency& dependency) {
    return compare_versions(offer.version, dependency.version) < 0;
}

/// The most used one, but no older one while there is another: the recipe may need what it has.
const Offer& usual_among(const std::vector<Offer>& offers, const resolve::Dependency& dependency) {
    const auto fit = std::ranges::find_if(offers, [&](const Offer& offer) { return !is_older(offer, dependency); });
    return fit == offers.end() ? offers.front() : *fit;
}

std::string why_usual(const Offer& chosen, const std::vector<Offer>& offers, const resolve::Dependency& dependency) {
    std::set<std::string> others;
    int all_uses = 0;
    for (const Offer& offer : offers) {
        all_uses += offer.uses;
        if (offer.version != chosen.version) others.insert(offer.version);
    }
    std::string why = others.empty()    ? "the generation's only version"
                      : chosen.uses > 0 ? fmt::format("{} of the generation's {} uses", chosen.uses, all_uses)
                                        : "the generation's newest";
    if (&chosen != &offers.front()) why += ", and the more used ones are older than the recipe's";
    if (is_older(chosen, dependency)) why += ", although it is older than the recipe's";
    if (!others.empty()) why += "; it also has " + join(Strings(others.begin(), others.end()), ", ");
    return why;
}

/// The versions of `name` that the module of `file` loads, however indirectly.
void find_loaded(const resolve::Resolver& resolver, const std::string& file, const std::string& name,
                 std::set<std::string>& seen, std::set<std::string>& versions) {
    std::shared_ptr<const resolve::Package> package;
    if (file.empty() || !seen.insert(file).second || catch_error([&] { package = resolver.kept(file, false); })) return;
    for (const resolve::Dependency& dependency : package->dependencies) {
        if (dependency.name == name) versions.insert(dependency.version);
        find_loaded(resolver, dependency.file, name, seen, versions);
    }
}

}  // namespace

Chooser::Chooser(const resolve::Resolver& resolver, Generations& generations, const resolve::Package& original,
                 const ToolchainName& top, ToolchainName level)
    : resolver_(resolver),
      generations_(generations),
      generation_(generations.of(top)),
      original_(original),
      level_(std::move(level)) {}

// Those of a higher toolchain come into question only if there are no others, since the recipe must follow them there.
std::vector<Offer> Chooser::candidates(const resolve::Dependency& dependency, const std::string& versionsuffix) const {
    const std::vector<Offer> all = generation_.offers(dependency.name, versionsuffix, dependency.toolchain.is_system());
    std::vector<Offer> visible = all;
    std::erase_if(visible, [&](const Offer& offer) { return !sees(resolver_, level_, offer.toolchain); });
    return visible.empty() ? all : visible;
}

std::optional<Pick> Chooser::part_of_toolchain(const resolve::Dependency& dependency) const {
    if (original_.toolchain.is_system()) return std::nullopt;
    for (const ToolchainName& level : generation_.levels()) {
        if (level.name == dependency.name && sees(resolver_, original_.toolchain, {level.name, dependency.version}))
            return Pick{{level.version, dependency.versionsuffix}, "a toolchain of the generation"};
    }
    for (const ToolchainName& level : resolver_.hierarchy(level_)) {
        if (level.is_system()) continue;
        for (const resolve::Dependency& part : resolver_.facts_of(level).components) {
            if (part.name == dependency.name && part.versionsuffix == dependency.versionsuffix &&
                part.toolchain.is_system() == dependency.toolchain.is_system())
                return Pick{{part.version, part.versionsuffix, part.toolchain, part.file}, "part of " + level.text()};
        }
    }
    return std::nullopt;
}

// Two versions of one module cannot be loaded together.
std::optional<Pick> Chooser::loaded_by_others(const std::string& name, const std::vector<Offer>& offers) const {
    std::set<std::string> seen, versions;
    std::string loader;
    for (const resolve::Dependency& other : original_.dependencies) {
        if (other.external || other.name == name) continue;
        const std::vector<Offer> its = candidates(other, follow(other.versionsuffix, {}));
        if (!its.empty()) find_loaded(resolver_, usual_among(its, other).file, name, seen, versions);
        if (loader.empty() && !versions.empty()) loader = other.name;
    }
    if (versions.size() != 1) return std::nullopt;
    const auto same = std::ranges::find(offers, *versions.begin(), &Offer::version);
    if (same == offers.end()) return std::nullopt;
    return Pick{*same, loader + " loads this version"};
}

// Python 2 beside Python 3: the recipe passed over its own generation's version, so it has a reason.
std::optional<Pick> Chooser::held_back(const resolve::Dependency& dependency, const std::vector<Offer>& offers) const {
    const auto same = std::ranges::find(offers, dependency.version, &Offer::version);
    if (same == offers.end() || &*same == &usual_among(offers, dependency) || original_.toolchain.is_system())
        return std::nullopt;
    const std::vector<Offer> before =
        generations_.of(original_.toolchain)
            .offers(dependency.name, dependency.versionsuffix, same->toolchain.is_system());
    const auto major = [](const std::string& version) { return version.substr(0, version.find('.')); };
    if (before.empty() || compare_versions(major(dependency.version), major(before.front().version)) >= 0)
        return std::nullopt;
    return Pick{*same, "the recipe held it back from " + before.front().version + " before"};
}

std::optional<Pick> Chooser::pick(const Listed& listed, const std::string& versionsuffix, bool keeps_version) const {
    const resolve::Dependency& dependency = listed.dependency;
    const std::vector<Offer> offers = candidates(dependency, versionsuffix);
    if (keeps_version) {
        const auto same = std::ranges::find(offers, dependency.version, &Offer::version);
        if (same == offers.end()) return std::nullopt;
        return Pick{*same, "the recipe ties it to its own version"};
    }
    if (auto part = part_of_toolchain(dependency)) return part;
    if (offers.empty()) return std::nullopt;
    if (offers.size() > 1) {
        if (auto loaded = listed.is_for_build ? std::nullopt : loaded_by_others(dependency.name, offers)) return loaded;
        if (auto held = held_back(dependency, offers)) return held;
    }
    const Offer& usual = usual_among(offers, dependency);
    if (usual.toolchain.is_system() && is_older(usual, dependency) && versionsuffix == dependency.versionsuffix) {
        return Pick{{dependency.version, versionsuffix, {}, dependency.file},
                    "it needs no toolchain, and the generation uses only older ones"};
    }
    return Pick{usual, why_usual(usual, offers, dependency)};
}

std::string Chooser::follow(const std::string& versionsuffix, const std::vector<Listed>& settled) const {
    static const Pattern pair(R"(-([A-Za-z][\w+]*)-(\d[\w.]*))");
    return pair.replace_each(versionsuffix, [&](const Match& match) {
        const auto is_named = [&](const Listed& each) { return each.dependency.name == match[1]; };
        const auto before = std::ranges::find(original_.dependencies, match[1], &resolve::Dependency::name);
        std::string version;
        if (const auto own = std::ranges::find_if(settled, is_named); own != settled.end()) {
            version = own->dependency.version;
        } else {
            std::vector<Offer> offers = generation_.offers(match[1], "", false);
            if (offers.empty()) offers = generation_.offers(match[1], "", true);
            if (!offers.empty()) version = usual_among(offers, {.version = match[2]}).version;
        }
        if (version.empty() || version.starts_with(match[2] + ".")) return match[0];
        // "-Python-3.11" stays as short as it is.
        if (before != original_.dependencies.end() && before->version.starts_with(match[2] + ".")) {
            Strings parts = split(version, '.');
            parts.resize(std::min(parts.size(), split(match[2], '.').size()));
            version = join(parts, ".");
        }
        return "-" + match[1] + "-" + version;
    });
}

}  // namespace blocksmith::port
