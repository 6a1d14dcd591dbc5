#pragma once

#include <blocksmith/fields.hpp>

namespace blocksmith::contents {

/// The registry that gives a package its name. `r` is both CRAN and Bioconductor, which share their names.
enum class Ecosystem { none, python, rust, r, go };
BLOCKSMITH_ENUM(Ecosystem, none, python, rust, r, go)

/// What says that an install holds a package.
enum class Evidence { recipe, files };
BLOCKSMITH_ENUM(Evidence, recipe, files)

/// Software that an install holds: its own, an extension, a component, or a library that was compiled into it.
struct Package {
    Ecosystem ecosystem = Ecosystem::none;
    std::string name;
    std::string version;
    Evidence evidence = Evidence::recipe;
    BLOCKSMITH_FIELDS(ecosystem, name, version, evidence)

    bool operator==(const Package&) const = default;
};

/// The same for all spellings that the ecosystem takes for one name.
std::string canonical_name(Ecosystem ecosystem, std::string_view name);

/// "pkg:pypi/typing-extensions@4.6.3"; of the type `generic` for one of no ecosystem.
std::string package_url(const Package& package);

}  // namespace blocksmith::contents
