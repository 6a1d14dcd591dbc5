#include "workflow/recipes/upstream.hpp"

#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::workflow {
namespace {

constexpr std::string_view collection = "easybuild/easyconfigs/";

std::string_view directory_of(std::string_view file) {
    return file.substr(0, file.rfind('/') + 1);
}

bool is_named(std::string_view file, const std::string& name) {
    file.remove_prefix(directory_of(file).size());
    return file.starts_with(name) && (file.size() == name.size() || file.substr(name.size()) == ".eb");
}

/// The named recipes, those that no robot path has, and the patches beside both.
Strings needed_files(const Strings& files, const Strings& names, const Strings& robot_paths) {
    Strings needed;
    std::set<std::string_view> directories;
    for (const std::string& file : files) {
        if (!file.ends_with(".eb") || !file.starts_with(collection) || contains(file, "/__archive__/")) continue;
        const auto names_it = [&](const std::string& name) { return is_named(file, name); };
        const auto has_it = [&](const std::string& root) { return is_file(root + file.substr(collection.size() - 1)); };
        if (std::ranges::any_of(robot_paths, has_it) && std::ranges::none_of(names, names_it)) continue;
        needed.push_back(file);
        directories.insert(directory_of(file));
    }
    for (const std::string& file : files) {
        if (!file.ends_with(".eb") && directories.contains(directory_of(file))) needed.push_back(file);
    }
    std::ranges::sort(needed);
    return needed;
}

}  // namespace

UpstreamRecipes::UpstreamRecipes(const Invocation& invocation, const Strings& names) {
    const Strings robot_paths = invocation.settings.robot_paths();
    const auto choose = [&](const Strings& files) { return needed_files(files, names, robot_paths); };
    for (const forge::Revision& revision : fetch_changes(invocation, choose)) {
        for (const std::string& file : revision.head.files) {
            for (const std::string& name : names) {
                // Of several pull requests, the one that edits it.
                if (is_named(file, name) && (!files_.contains(name) || contains(revision.changed, file)))
                    files_[name] = join_path(revision.head.folder, file);
            }
        }
        if (!revision.head.files.empty()) roots_.push_back(absolute_path(join_path(revision.head.folder, collection)));
        changes_.push_back(revision.change);
    }
    for (const std::string& name : changes_.empty() ? Strings() : names) {
        if (files_.contains(name)) continue;
        invocation.tell(join_words(
            {"warning:", name, "is not in its entry's pull request or commit, so it is looked for like any other"}));
    }
}

std::string UpstreamRecipes::file_for(const std::string& name) const {
    const auto found = files_.find(name);
    return found == files_.end() ? name : found->second;
}

}  // namespace blocksmith::workflow
