#pragma once

#include "resolve/resolver.hpp"

// Moving recipes to another generation of toolchains: docs/porting.md.

namespace blocksmith::port {

/// A version as a module's name has it.
struct Variant {
    std::string version;
    std::string versionsuffix;
    std::string toolchain;  ///< "foss/2023a" or "system"
    BLOCKSMITH_FIELDS(version, versionsuffix, toolchain)
    bool operator==(const Variant&) const = default;
};

/// What became of a dependency.
struct Choice {
    std::string name;
    bool build_only = false;
    Variant from, to;
    std::string why;
    BLOCKSMITH_FIELDS(name, build_only, from, to, why)
    bool operator==(const Choice&) const = default;
};

struct RuleChange {
    std::string rule;
    std::string why;  ///< the condition that fails on the other side
    BLOCKSMITH_FIELDS(rule, why)
};

struct Ported {
    std::string name;
    std::string original;
    std::string file;       ///< only its name, until place_in() gives it a directory
    std::string needed_by;  ///< empty for a recipe that was named
    Variant from, to;
    std::string why;  ///< for its toolchain
    std::vector<Choice> dependencies;
    std::vector<RuleChange> rules_lost, rules_gained;
    Strings companions;  ///< its patches and sources that lie beside the original, relative to it
    Strings notes;       ///< what to look at
    Strings problems;    ///< what must be mended by hand
    std::string text;
    BLOCKSMITH_FIELDS(name, original, file, needed_by, from, to, why, dependencies, rules_lost, rules_gained,
                      companions, notes, problems, text)
};

struct Request {
    std::string file;
    recipe::ToolchainName to;
    bool is_exact = false;  ///< the recipe gets `to` itself, not the toolchain below it that answers to its own
};

struct Port {
    std::vector<Ported> recipes;  ///< each after those that it needs
    Strings notes;
    BLOCKSMITH_FIELDS(recipes, notes)
};

/// `resolver` applies no rules. Nothing is written. Throws an input error for a toolchain that does not exist, and for
/// a named recipe that cannot be read.
Port port_recipes(const resolve::Resolver& resolver, const std::vector<Request>& requests);

/// Fills in the rules, by a resolver that applies them and explains those that do not match.
void compare_rules(const resolve::Resolver& resolver, Ported& ported);

/// Gives each file its path, by the layout that the directory has.
void place_in(const std::string& directory, Port& port);
/// Throws an input error if a file would replace an original, or without `overwrite` any file with other content.
void check_places(const Port& port, bool overwrite);
void write_files(const Port& port);

}  // namespace blocksmith::port
