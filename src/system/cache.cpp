#include "system/cache.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/safe_folders.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace blocksmith {

std::string private_cache(const Environment& environment, const std::string& name) {
    std::string base = value_of(environment, "XDG_CACHE_HOME");
    if (base.empty() && !value_of(environment, "HOME").empty()) base = value_of(environment, "HOME") + "/.cache";
    if (base.empty()) throw Error::input(name + " need a cache directory: set HOME or XDG_CACHE_HOME");
    std::string folder = absolute_path(base + "/blocksmith/" + name);
    make_safe_folder(folder, {.mode = S_IRWXU});
    struct stat status {};
    for (const std::string& above : {parent_path(folder), absolute_path(base)}) {
        if (stat(above.c_str(), &status) != 0 || (status.st_mode & (S_IWOTH | S_ISVTX)) != S_IWOTH) continue;
        throw Error::failure("others can replace the cache " + folder)
            .with_suggestion("run chmod o-w " + shell_quote(above) + ", or set XDG_CACHE_HOME");
    }
    if (lstat(folder.c_str(), &status) != 0) throw Error::from_errno("create " + folder, errno);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        throw Error::failure("others can write to the cache " + folder).with_suggestion("remove that directory");
    }
    return folder;
}

}  // namespace blocksmith
