#include "settings/locations.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace blocksmith {
namespace {

Strings patterns_under(const Environment& environment, const Strings& of_system, const std::string& of_user) {
    Strings folders = split(value_of(environment, "XDG_CONFIG_DIRS"), ':');
    std::erase(folders, "");
    if (folders.empty()) folders = {"/etc/xdg"};
    std::reverse(folders.begin(), folders.end());
    Strings patterns;
    for (const std::string& folder : folders) {
        for (const std::string& pattern : of_system) patterns.push_back(join_path(absolute_path(folder), pattern));
    }
    std::string own = value_of(environment, "XDG_CONFIG_HOME");
    if (own.empty() && !value_of(environment, "HOME").empty()) own = value_of(environment, "HOME") + "/.config";
    if (!own.empty()) patterns.push_back(join_path(absolute_path(own), of_user));
    return patterns;
}

}  // namespace

Strings settings_file_patterns(const Environment& environment) {
    return patterns_under(environment, {"blocksmith/config.toml", "blocksmith.d/*.toml"}, "blocksmith/config.toml");
}

Strings easybuild_file_patterns(const Environment& environment) {
    return patterns_under(environment, {"easybuild.d/*.cfg"}, "easybuild/config.cfg");
}

Strings files_matching(const Strings& patterns) {
    Strings files;
    for (const std::string& pattern : patterns) append(files, glob_paths(parent_path(pattern), base_name(pattern)));
    return files;
}

std::optional<std::string> why_unreadable(const std::string& path) {
    for (std::string part = path; part.size() > 1; part = parent_path(part)) {
        // Of a folder above it, only the way through is needed.
        const int needs = !is_directory(part) ? R_OK : part == path ? R_OK | X_OK : X_OK;
        if (faccessat(AT_FDCWD, part.c_str(), needs, AT_EACCESS) == 0) break;
        const int cause = errno;
        if (cause != ENOENT && cause != ENOTDIR) return Error::from_errno("read " + path, cause).message;
        if (is_symlink(part)) return join_words({"cannot read", path + ": the link", part, "leads nowhere"});
    }
    return std::nullopt;
}

Strings easybuild_easyconfigs(const Environment& environment) {
    Strings prefixes = split(value_of(environment, "PYTHONPATH"), ':');
    prefixes.push_back(value_of(environment, "EBROOTEASYBUILD"));
    for (const std::string& folder : split(value_of(environment, "PATH"), ':')) {
        const std::string program = join_path(folder, "eb");
        if (folder.empty() || !is_executable(program)) continue;
        prefixes.push_back(parent_path(absolute_path(folder)));
        prefixes.push_back(parent_path(parent_path(real_path(program))));
    }
    for (const std::string& prefix : prefixes) {
        const std::string folder = join_path(prefix, "easybuild/easyconfigs");
        if (!prefix.empty() && is_directory(folder)) return {absolute_path(folder)};
    }
    return {};
}

}  // namespace blocksmith
