#include "cli/call/inventory.hpp"

#include "cli/terminal/output.hpp"
#include "store/recovery.hpp"

namespace blocksmith::cli {

tree::Inventory take_inventory(const Invocation& invocation) {
    for (const std::string& line : store::describe_unfinished_changes(invocation.settings.software_path())) tell(line);
    return {invocation.settings, invocation.environment};
}

Value modulefile_of(const tree::Install& install) {
    if (!install.has_module) return {};
    return install.alias_of.empty() ? install.place.module_file : install.rc_file;
}

}  // namespace blocksmith::cli
