#include "tree/leftovers.hpp"

#include "store/lock.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/safe_folders.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <ctime>

namespace blocksmith::tree {
namespace {

// A build writes to its log, and that does not change the folder's own time.
double idle_days_of(const std::string& folder) {
    std::time_t newest = 0;
    Strings paths = glob_paths(folder, "*");
    paths.push_back(folder);
    for (const std::string& path : paths) newest = std::max(newest, store::own_status_of(path).st_mtime);
    return std::max(0.0, std::difftime(std::time(nullptr), newest) / (24 * 60 * 60));
}

std::string without_ending(const std::string& text, std::string_view ending) {
    return text.substr(0, text.size() - ending.size());
}

}  // namespace

std::vector<Leftover> find_leftovers(const Settings& settings) {
    std::vector<Leftover> leftovers;
    for (const std::string& work : glob_paths(settings.build_path(), "*/*/*.work")) {
        if (is_symlink(work) || glob_paths(work, "build.log*").empty()) continue;
        if (!is_safe_folder(work, {settings.software_path()})) continue;
        Strings folders{without_ending(work, ".work"), work};
        // EasyBuild builds the same package in the same folder.
        const double idle_days = std::min(idle_days_of(folders.front()), idle_days_of(work));
        if (!path_exists(folders.front())) folders.erase(folders.begin());
        leftovers.push_back({folders, settings.build_path(), work + ".lock", idle_days});
    }
    const std::string software = settings.software_path();
    const auto add_shelf = [&](const std::string& shelf, const std::string& stem) {
        leftovers.push_back({{shelf}, software, stem + ".lock", idle_days_of(shelf)});
    };
    for (const std::string& shelf : glob_paths(store::state_dir(software), "*.unfinished"))
        add_shelf(shelf, without_ending(shelf, ".unfinished"));
    for (const std::string& shelf : glob_paths(software, "*/.*.unfinished~")) {
        const std::string version = without_ending(base_name(shelf), ".unfinished~").substr(1);
        add_shelf(shelf, store::place_of(settings, join_path(base_name(parent_path(shelf)), version), "").state_stem());
    }
    for (const char* folders : {"*/.*", ".blocksmith/.*"}) {
        for (const std::string& rest : glob_paths(software, std::string(folders) + store::discarded_ending))
            leftovers.push_back(
                {{rest}, software, store::state_dir(software) + "/discarded.lock", idle_days_of(rest), true});
    }
    return leftovers;
}

std::optional<std::int64_t> clear(const Leftover& leftover, bool only_measure) {
    std::int64_t bytes = 0;
    {
        const auto lock = store::Lock::try_take(leftover.lock, {.frees_space = true});
        if (!lock) return std::nullopt;
        for (const std::string& folder : leftover.folders) {
            bytes += bytes_under(folder);
            if (!only_measure) remove_tree(folder);
        }
    }
    for (const std::string& path : {leftover.folders.front(), leftover.lock})
        store::prune_empty(parent_path(path), leftover.top);
    return bytes;
}

std::int64_t bytes_under(const std::string& folder) {
    throw_if_interrupted();
    Strings names;
    catch_error([&] { names = list_directory(folder); });
    std::int64_t bytes = 0;
    for (const std::string& name : names) {
        const std::string path = join_path(folder, name);
        const store::FileStatus status = store::own_status_of(path);
        bytes += S_ISDIR(status.st_mode) ? bytes_under(path) : S_ISREG(status.st_mode) ? status.st_size : 0;
    }
    return bytes;
}

}  // namespace blocksmith::tree
