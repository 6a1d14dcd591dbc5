#include "lmod/cache.hpp"

#include "lmod/load.hpp"
#include "system/error.hpp"
#include "system/process.hpp"

#include <sys/stat.h>

namespace blocksmith::lmod {

void drop_user_cache(const Environment& environment) {
    const std::string home = value_of(environment, "HOME");
    if (home.empty()) return;
    // Lmod 8.7.12 moved it.
    for (const char* folder : {".lmod.d/.cache", ".cache/lmod"}) {
        for (const std::string& file : glob_paths(join_path(home, folder), "spiderT.*")) remove_tree(file);
    }
}

void write_system_cache(const std::string& folder, const Strings& module_paths, const Environment& environment) {
    const std::string spider = join_path(parent_path(real_path(find_lmod(environment))), "spider");
    std::string cache, errors;
    const Exit exit = run_command(
        {{spider, "-o", "spiderT", join(module_paths, ":")}, environment, "/"},
        [&](std::string_view text) { cache += text; }, [&](std::string_view text) { errors += text; });
    if (!exit.ok() || cache.empty())
        throw Error::failure("cannot refresh Lmod's cache: " + spider + " " + exit.describe()).with_context(errors);
    const std::string file = join_path(folder, "spiderT.lua");
    make_directories(folder);
    write_file_atomically(file, cache);
    if (chmod(file.c_str(), 0644) != 0) throw Error::from_errno("change the mode of " + file, errno);
    // Lmod would prefer a compiled copy of the old one.
    for (const std::string& compiled : glob_paths(folder, "spiderT.luac*")) remove_tree(compiled);
}

}  // namespace blocksmith::lmod
