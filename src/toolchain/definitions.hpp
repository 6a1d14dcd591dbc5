#pragma once

#include "document/node.hpp"
#include "system/finding.hpp"

#include <map>

namespace blocksmith::toolchain {

/// What a toolchain's name stands for, whatever its version. The versions of its components are in its recipe.
struct Definition {
    /// Other parts for the versions that have a certain component.
    struct Variant {
        std::string component;
        Strings parts;
    };

    std::string name;
    /// The toolchains right below it, in the order in which they are searched. Each entry lists alternatives.
    std::vector<Strings> subtoolchains;
    bool optional = false;  ///< the toolchains above it may come without it
    Strings parts;          ///< its compiler, MPI and libraries, as named in the `parts` folder
    std::vector<Variant> variants;
    Position position;
    bool replaces_python = false;  ///< it stands in for a site's class of this name that has methods
    Findings findings;             ///< for each package that uses it

    /// More than a compiler. Such a toolchain shares its version with the ones above it.
    bool is_composite() const { return parts.size() > 1; }
};

/// What a class of --include-toolchains comes to.
struct PythonToolchain {
    std::string name;
    Position position;
    Value definition;  ///< as TOML would have it; none leaves the shipped one
    Dict parts;        ///< likewise, those that it adds
    Findings findings;
    BLOCKSMITH_FIELDS(name, flat(position), definition, parts)
};

class Definitions {
public:
    /// Reads the *.toml of each folder; an earlier folder wins, and `in_python` over all. Throws an input error for any
    /// mistake in them.
    static Definitions load(const Strings& folders, const std::vector<PythonToolchain>& in_python = {});

    const Definition* find(std::string_view name) const;
    /// Throws an input error at `position` that suggests the nearest name.
    const Definition& require(std::string_view name, const Position& position = {}) const;
    Strings names() const;
    const std::vector<Document>& python_parts() const { return python_parts_; }

private:
    std::map<std::string, Definition, std::less<>> definitions_;
    std::vector<Document> python_parts_;
};

}  // namespace blocksmith::toolchain
