#pragma once

#include "system/error.hpp"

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

    /// More than a compiler. Such a toolchain shares its version with the ones above it.
    bool is_composite() const { return parts.size() > 1; }
};

class Definitions {
public:
    /// Reads the *.toml of each folder; an earlier folder wins. Throws an input error for any mistake in them.
    static Definitions load(const Strings& folders);

    const Definition* find(std::string_view name) const;
    /// Throws an input error at `position` that suggests the nearest name.
    const Definition& require(std::string_view name, const Position& position = {}) const;
    Strings names() const;

private:
    std::map<std::string, Definition, std::less<>> definitions_;
};

}  // namespace blocksmith::toolchain
