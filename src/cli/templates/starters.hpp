#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {
namespace option {
inline constexpr OptionSpec folder{"folder", "DIR", "Where the file goes; by default here"};
inline constexpr OptionSpec easyblock{"easyblock", "EASYBLOCK",
                                      "For a recipe: what builds it; by default its own, or else ConfigureMake"};
inline constexpr OptionSpec toolchain{"toolchain", "NAME/VERSION",
                                      "For a recipe: what it is built with; by default system"};
inline constexpr OptionSpec source{"source", "URL-OR-FILE", "For a recipe: its source archive"};
inline constexpr OptionSpec software{"software", "NAME", "For a rule: the software that it is about; by default all"};
inline constexpr OptionSpec extends{
    "extends", "EASYBLOCK", "For an easyblock: its parent; by default the one of the same name, or else ConfigureMake"};
}  // namespace option

/// A first recipe, rule or easyblock, for `new`.
struct Starter {
    std::string file;
    std::string text;
    std::string to_edit;  ///< what is left to its author
    Strings next;         ///< shell commands
};

// Each throws an input error for a name that cannot be a file's, and for an easyblock or toolchain that is not there.
Starter start_recipe(const Invocation& invocation, const Options& options);
Starter start_rule(const Invocation& invocation, const Options& options);
Starter start_easyblock(const Invocation& invocation, const Options& options);

}  // namespace blocksmith::cli
