#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

/// A first recipe, rule or easyblock, for `new`.
struct Starter {
    std::string file;
    std::string text;
    std::string to_edit;  ///< what is left to its author
    Strings next;         ///< shell commands
};

// Each throws an input error for a name that cannot be a file's, and for an easyblock or toolchain that is not there.
Starter start_recipe(const Invocation& invocation);
Starter start_rule(const Invocation& invocation);
Starter start_easyblock(const Invocation& invocation);

}  // namespace blocksmith::cli
