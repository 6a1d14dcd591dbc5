#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

// preinstallopts is written to stand before a command, so it ends in &&.
std::string preparation(Step& step) {
    std::string before(trim(step.text("preinstallopts")));
    if (ends_with(before, "&&")) before = std::string(trim(before.substr(0, before.size() - 2)));
    const std::string command = step.text("preinstall_cmd");
    return join_words({before, before.empty() || command.empty() ? "" : "&&", command});
}

void install(Step& step) {
    if (const std::string command = preparation(step); !command.empty()) step.run(command).id("preinstall");
    const std::string type = step.text("install_type");
    if (!contains(Strings{"", "merge", "subdir"}, type)) {
        step.error("invalid-parameter", "install_type must be merge or subdir, not '" + type + "'", "install_type");
    }
    const std::string target = join_path(step.install_dir(), type == "subdir" ? to_lower(step.name()) : "");
    step.copy(step.start_dir(), target).keep_symlinks(step.flag("keepsymlinks")).id("install");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("Tarball", "Unpack, and copy the tree into the prefix")
        .parameter("install_type", "text", {},
                   "subdir copies into a directory named after the package; merge into the prefix")
        .shell_parameter("preinstall_cmd", "text", {}, "A command to run before the copy")
        .parameter("options", "table", {}, "EasyBuild reads modulename from here; a tarball has nothing to import")
        .decision("rpath_check",
                  [](Context&) {
                      return Decision{"none", "the programs were linked elsewhere"};
                  })
        .step("install", install);
}
