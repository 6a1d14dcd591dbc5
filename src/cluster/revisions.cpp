#include "cluster/revisions.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <chrono>
#include <filesystem>

namespace blocksmith::cluster {
namespace {

namespace fs = std::filesystem;

void keep(forge::Tree& tree, const std::string& trees) {
    if (tree.folder.empty()) return;
    const std::string folder = join_path(trees, base_name(tree.folder));
    if (!is_directory(folder)) {
        make_directories(trees);
        const TemporaryDirectory scratch(trees);
        const auto whole = fs::copy_options::recursive | fs::copy_options::copy_symlinks;
        std::error_code failure;
        fs::copy(tree.folder, scratch / "tree", whole | fs::copy_options::create_hard_links, failure);
        if (failure) {
            remove_tree(scratch / "tree");
            fs::copy(tree.folder, scratch / "tree", whole, failure);
        }
        if (!failure) fs::rename(scratch / "tree", folder, failure);
        if (!is_directory(folder)) throw Error::from_errno("copy the pull request to " + folder, failure.value());
    }
    std::error_code ignored;
    fs::last_write_time(folder, fs::file_time_type::clock::now(), ignored);
    tree.folder = folder;
}

}  // namespace

forge::Revision kept_for_jobs(forge::Revision revision, const std::string& state_folder) {
    keep(revision.head, state_folder + "/trees");
    keep(revision.base, state_folder + "/trees");
    return revision;
}

void clear_trees(const std::string& state_folder, const Strings& orders) {
    const std::string trees = state_folder + "/trees";
    Strings unused = list_directory(trees);
    // A command may be about to submit jobs for a recent one.
    std::erase_if(unused, [&](const std::string& commit) {
        return fs::file_time_type::clock::now() - fs::last_write_time(join_path(trees, commit)) <
               std::chrono::hours(24);
    });
    for (const std::string& file : unused.empty() ? Strings() : orders) {
        const std::string order = read_file(file);
        std::erase_if(unused, [&](const std::string& commit) { return contains(order, commit); });
    }
    for (const std::string& commit : unused) {
        const TemporaryDirectory bin(trees);
        rename_path(join_path(trees, commit), bin / "tree");
    }
}

Value to_value(const forge::Revision& revision) {
    const auto tree = [](const forge::Tree& side) { return Dict{{"folder", side.folder}, {"files", side.files}}; };
    const report::Change& change = revision.change;
    return Dict{{"repo", change.repo},         {"pr", change.pr},
                {"commit", change.commit},     {"base_commit", change.base},
                {"head", tree(revision.head)}, {"base", tree(revision.base)},
                {"changed", revision.changed}};
}

forge::Revision revision_from_value(const Value& value) {
    const auto tree = [](const Value& side) { return forge::Tree{side["folder"].as_text(), side["files"].texts()}; };
    return {
        {value["repo"].as_text(), value["pr"].as_integer(), value["commit"].as_text(), value["base_commit"].as_text()},
        tree(value["head"]),
        tree(value["base"]),
        value["changed"].texts()};
}

}  // namespace blocksmith::cluster
