#include "store/place.hpp"

#include "system/files.hpp"

#include <unistd.h>

namespace blocksmith::store {

std::string Place::state_stem() const {
    return join_path(state_dir(software_path), replace_all(install_dir.substr(software_path.size() + 1), "/", "@"));
}

Place place_of(const Settings& settings, const std::string& install_subdir, const std::string& module,
               const std::string& module_class) {
    std::string link = join_path(join_path(settings.modules_path(), module_class), module + ".lua");
    // Without all/, a class would lie among the modules, and Lmod would list each a second time.
    const bool is_among_modules = settings.all_modules_path() == settings.modules_path() && !is_symlink(link);
    if (module_class.empty() || module_class == "all" || is_among_modules) link.clear();
    return {settings.software_path(), join_path(settings.software_path(), install_subdir),
            join_path(settings.all_modules_path(), module + ".lua"), std::move(link), settings[setting::locks_dir]};
}

bool is_install(const std::string& folder) {
    return is_directory(folder + "/.blocksmith") || is_directory(folder + "/easybuild");
}

std::string state_dir(const std::string& software_path) {
    return join_path(software_path, ".blocksmith");
}

void prune_empty(std::string folder, const std::string& top) {
    while (folder != top && is_within(folder, top) && (rmdir(folder.c_str()) == 0 || errno == ENOENT))
        folder = parent_path(folder);
}

}  // namespace blocksmith::store
