#include "resolve/toolchain_change.hpp"

#include "resolve/hierarchy.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::resolve {
namespace {

using recipe::ToolchainName;

constexpr std::string_view core = "GCCcore";

// What a toolchain brings beside its compiler. Every MPI part has one of two words in its name.
unsigned abilities(const Resolver& resolver, const ToolchainName& toolchain) {
    const toolchain::Definition* definition = resolver.definitions().find(toolchain.name);
    unsigned bits = 0;
    for (std::size_t index = 1; definition && index < definition->parts.size(); ++index) {
        const std::string& part = definition->parts[index];
        bits |= contains(part, "mpi") || contains(part, "mvapich") ? 1U : contains(part, "cuda") ? 2U : 4U;
    }
    return bits;
}

// ('name', 'version'... in an easyconfig, and "name/version" in TOML.
std::string with_pair_replaced(const std::string& text, const ToolchainName& from, const ToolchainName& to) {
    const Pattern pair("(['\"])" + Pattern::escape(from.name) + R"((/|['"],\s*['"]))" + Pattern::escape(from.version) +
                       "(?=['\"])");
    return pair.replace_each(text, [&](const Match& match) { return match[1] + to.name + match[2] + to.version; });
}

}  // namespace

void require_toolchain(const Resolver& resolver, const ToolchainName& toolchain) {
    resolver.definitions().require(toolchain.name);
    const Dependency itself = toolchain_dependency(resolver, toolchain);
    if (!itself.file.empty() || resolver.modules().exists(itself.module)) return;
    const Strings near = resolver.finder().near_matches(toolchain.name, toolchain.version);
    throw Error::input("the toolchain " + toolchain.text() + " has neither a recipe nor a module")
        .with_suggestion(near.empty() ? "" : "there is " + join(near, ", "));
}

std::optional<ToolchainName> lowest_fit(const Resolver& resolver, const ToolchainName& level,
                                        const ToolchainName& top) {
    const std::vector<ToolchainName> targets = resolver.hierarchy(top);
    const unsigned needed = abilities(resolver, level);
    // Only what was built with GCCcore may stay there.
    const auto fit = std::find_if(targets.rbegin(), targets.rend(), [&](const ToolchainName& target) {
        return !target.is_system() && (target.name != core || level.name == core) &&
               (abilities(resolver, target) & needed) == needed;
    });
    return fit == targets.rend() ? std::nullopt : std::optional(*fit);
}

ToolchainChange::ToolchainChange(const Resolver& resolver, const ToolchainName& from, const ToolchainName& to)
    : resolver_(resolver) {
    if (!to.is_system()) require_toolchain(resolver, to);
    pairs_.emplace_back(from, to);
    for (const ToolchainName& level : resolver.hierarchy(from)) {
        if (level.is_system() || level.text() == from.text()) continue;
        pairs_.emplace_back(level, lowest_fit(resolver, level, to).value_or(to));
    }
}

const ToolchainName* ToolchainChange::counterpart(const ToolchainName& toolchain) const {
    for (const auto& [from, to] : pairs_) {
        if (from.text() == toolchain.text()) return &to;
    }
    return nullptr;
}

std::string ToolchainChange::binutils_of(const ToolchainName& toolchain) const {
    const std::string file = toolchain.name == core ? resolver_.finder().find(toolchain.name, toolchain.version) : "";
    if (file.empty()) return "";
    for (const Dependency& dependency : resolver_.kept(file, false)->build_dependencies) {
        if (dependency.name == "binutils") return dependency.version;
    }
    return "";
}

recipe::RecipeText ToolchainChange::moved(const recipe::RecipeText& text, const std::string& file,
                                          const ToolchainName& toolchain) const {
    const ToolchainName* target = counterpart(toolchain);
    if (!target) return text;
    std::string bytes = text.bytes();
    for (const auto& [from, to] : pairs_) {
        if (!from.is_system()) bytes = with_pair_replaced(bytes, from, to);
    }
    // Each GCCcore goes with one binutils, which its recipes name themselves.
    const std::string old_binutils = binutils_of(toolchain), new_binutils = binutils_of(*target);
    if (!old_binutils.empty() && !new_binutils.empty())
        bytes = with_pair_replaced(bytes, {"binutils", old_binutils}, {"binutils", new_binutils});
    recipe::RecipeText result(bytes, file);
    result.set("toolchain",
               Dict{{"name", target->name}, {"version", target->is_system() ? "system" : target->version}});
    return result;
}

bool ToolchainChange::must_move(const Dependency& dependency) const {
    if (dependency.file.empty() || dependency.filtered || dependency.toolchain.is_system()) return false;
    const ToolchainName* level = counterpart(dependency.toolchain);
    if (!level || dependency.name == "binutils") return false;
    // Its dependents may be of that level, and then see nothing above it.
    const std::vector<ToolchainName> visible = resolver_.hierarchy(*level);
    return std::ranges::none_of(visible, [&](const ToolchainName& target) {
        const Identity moved{dependency.name, dependency.version, "", dependency.versionsuffix, target};
        return !resolver_.finder().find(moved.name, moved.full_version()).empty() ||
               resolver_.modules().exists(moved.install_subdir());
    });
}

}  // namespace blocksmith::resolve
