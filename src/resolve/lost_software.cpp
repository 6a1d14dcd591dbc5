#include "resolve/lost_software.hpp"

#include "lmod/modulefile.hpp"
#include "system/files.hpp"

#include <unistd.h>

#include <cerrno>

namespace blocksmith::resolve {

bool is_installed(const ModuleTree& modules, const std::string& module, const std::string& install_subdir) {
    const std::string file = modules.file_of(module);
    if (file.empty()) return false;
    const std::string text = try_read_file(file).value_or(""), root = lmod::root_in_modulefile(text);
    if (!root.ends_with("/" + install_subdir)) return true;
    // A recipe with module_only may be for software that lies elsewhere.
    if (contains(text, "\n-- Module written by ") && !contains(text, "pathJoin(root")) return true;
    // What this user may not look into is there.
    return access(root.c_str(), R_OK) == 0 ? !list_directory(root).empty() : errno != ENOENT;
}

}  // namespace blocksmith::resolve
