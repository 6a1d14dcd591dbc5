#pragma once

#include <blocksmith/fields.hpp>

// Views of canonical parameters (see Recipe::parameters). They expand no templates.

namespace blocksmith::recipe {

struct ToolchainName {
    std::string name = "system";
    std::string version = "system";
    bool hidden = false;
    BLOCKSMITH_FIELDS(required(name), required(version), sparse(hidden))

    bool is_system() const { return name == "system"; }
    /// "foss/2023a" or "system".
    std::string text() const { return is_system() ? name : name + "/" + version; }
    bool operator==(const ToolchainName&) const = default;
};

/// Spelled {name, version, versionsuffix?, toolchain?, hidden?} or {external = "module/name"} in parameters.
struct Dependency {
    std::string name;     ///< for an external one, the whole name of its module
    std::string version;  ///< empty for an external one
    std::string versionsuffix;
    std::optional<ToolchainName> toolchain;  ///< none: the recipe's toolchain or one below it
    bool external = false;
    bool hidden = false;
    List path;  ///< for Recipe::position_of
};
using Dependencies = std::vector<Dependency>;

ToolchainName toolchain_of(const Dict& parameters);

/// `dependencies`. Here and below, those that `hiddendependencies` repeats are marked hidden.
Dependencies dependencies_of(const Dict& parameters);
/// One list for each round of the build, so at least one: that round's `multi_deps`, then its `builddependencies`.
std::vector<Dependencies> build_dependencies_of(const Dict& parameters);
/// Whether `multi_deps` or a list of lists makes the build dependencies differ by round. If so, they give templates
/// such as %(pyver)s only within a round.
bool iterates_build_dependencies(const Dict& parameters);
/// `multi_deps` alone, one list for each round; none without it.
std::vector<Dependencies> multi_dependencies_of(const Dict& parameters);

/// In the spelling of parameters.
Value to_value(const Dependency& dependency);

}  // namespace blocksmith::recipe
