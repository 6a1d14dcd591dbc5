#include "cli/tree_commands.hpp"

#include "cli/output.hpp"
#include "store/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::cli {

tree::Inventory take_inventory(const Invocation& invocation) {
    for (const std::string& folder : store::recover_all(invocation.settings.software_path()))
        tell("cleared up after an unfinished change to " + folder);
    return {invocation.settings, invocation.environment};
}

Value modulefile_of(const tree::Install& install) {
    if (!install.has_module) return {};
    return install.alias_of.empty() ? install.place.module_file : install.rc_file;
}

std::string size_text(std::int64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    double size = static_cast<double>(bytes) / 1024;
    const char* unit = "KMGTP";
    for (; size >= 1024 && unit[1] != 0; ++unit) size /= 1024;
    return fmt::format("{:.1f} {}iB", size, *unit);
}

void print_some(const std::string& prefix, const Strings& items) {
    const std::size_t shown = std::min<std::size_t>(items.size(), 10);
    for (std::size_t index = 0; index < shown; ++index) print_line(prefix + items[index]);
    if (items.size() > shown) print_line(fmt::format("{}{} more; --json lists all", prefix, items.size() - shown));
}

}  // namespace blocksmith::cli
