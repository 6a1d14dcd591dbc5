#pragma once

#include "cli/parsing/command.hpp"
#include "store/recovery.hpp"
#include "tree/inventory.hpp"
#include "workflow/python_hooks.hpp"

// What list, verify and uninstall share.

namespace blocksmith::cli {

/// Says which changes to the tree are unfinished, and leaves them so.
inline tree::Inventory take_inventory(const Invocation& invocation) {
    for (const std::string& line : store::describe_unfinished_changes(invocation.settings.software_path()))
        invocation.tell(line);
    return {invocation.settings, invocation.environment, workflow::entry_levels(invocation)};
}

/// For an alias, the file that has its line. Empty if there is neither.
inline std::string modulefile_of(const tree::Install& install) {
    return !install.has_module ? "" : install.alias_of.empty() ? install.place.module_file : install.rc_file;
}

}  // namespace blocksmith::cli
