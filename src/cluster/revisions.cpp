#include "cluster/order.hpp"
#include "cluster/submission.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace blocksmith::cluster {
namespace {

namespace fs = std::filesystem;

/// As a hard link to its copy in `twin`, unless that is empty.
void keep_file(const std::string& file, const std::string& from, const std::string& twin, const std::string& to) {
    const std::string target = join_path(to, file);
    make_directories(parent_path(target));
    if (!twin.empty() && link(join_path(twin, file).c_str(), target.c_str()) == 0) return;
    std::error_code failure;
    fs::copy(join_path(from, file), target, fs::copy_options::copy_symlinks, failure);
    if (failure) throw Error::from_errno("copy the pull request to " + target, failure.value());
}

/// `twin` is a kept tree that differs only in `changed`, or nothing.
void keep(forge::Tree& tree, const std::string& trees, const std::string& twin = {}, const Strings& changed = {}) {
    if (tree.folder.empty()) return;
    const std::string folder = join_path(trees, base_name(tree.folder));
    if (!is_directory(folder)) {
        make_directories(trees);
        const TemporaryDirectory scratch(trees);
        make_directories(scratch / "tree");
        for (const std::string& file : tree.files)
            keep_file(file, tree.folder, std::ranges::binary_search(changed, file) ? "" : twin, scratch / "tree");
        std::error_code failure;
        fs::rename(scratch / "tree", folder, failure);
        if (!is_directory(folder)) throw Error::from_errno("copy the pull request to " + folder, failure.value());
    }
    std::error_code ignored;
    fs::last_write_time(folder, fs::file_time_type::clock::now(), ignored);
    tree.folder = folder;
}

/// The orders of the jobs that are not known to have ended.
Strings open_orders(const std::string& state_folder) {
    constexpr std::string_view ending = "order.json";
    Strings orders = glob_paths(state_folder, "s*/*." + std::string(ending));
    std::erase_if(orders, [&](const std::string& order) {
        const std::string stem = order.substr(0, order.size() - ending.size());
        bool has_ended = false;
        // A job that was stopped with a reason may have been requeued.
        catch_error([&] { has_ended = read_stored<JobRecord>(stem + "job.json").ended; });
        catch_error([&] { has_ended = has_ended || read_stored<RunRecord>(stem + "run.json").has_succeeded(); });
        return has_ended;
    });
    return orders;
}

}  // namespace

forge::Revision kept_for_jobs(forge::Revision revision, const std::string& state_folder) {
    keep(revision.head, state_folder + "/trees");
    keep(revision.base, state_folder + "/trees", revision.head.folder, revision.changed);
    return revision;
}

void clear_trees(const std::string& state_folder) {
    const std::string trees = state_folder + "/trees";
    Strings unused = list_directory(trees);
    // A command may be about to submit jobs for a recent one.
    std::erase_if(unused, [&](const std::string& commit) {
        return fs::file_time_type::clock::now() - fs::last_write_time(join_path(trees, commit)) <
               std::chrono::hours(24);
    });
    for (const std::string& file : unused.empty() ? Strings() : open_orders(state_folder)) {
        const std::string order = read_file(file);
        std::erase_if(unused, [&](const std::string& commit) { return contains(order, commit); });
    }
    for (const std::string& commit : unused) {
        const TemporaryDirectory bin(trees);
        rename_path(join_path(trees, commit), bin / "tree");
    }
}

}  // namespace blocksmith::cluster
