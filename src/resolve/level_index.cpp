#include "resolve/level_index.hpp"

#include "lmod/statements.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

namespace blocksmith::resolve {

LevelIndex::LevelIndex(const Strings& roots, Strings entry_levels) : entry_levels_(std::move(entry_levels)) {
    for (const std::string& root : roots) {
        if (trees_.empty()) trees_.push_back(root);
        for (const std::string& level : entry_levels_) {
            if (root.ends_with("/" + level)) add_once(trees_, root.substr(0, root.size() - level.size() - 1));
            if (is_directory(join_path(root, level))) add_once(trees_, root);
        }
    }
}

std::string LevelIndex::level_of(const std::string& module) const {
    // A short name has two parts at least, so a flat tree is never read.
    for (std::string level = module; std::ranges::count(level, '/') > (level == module ? 1 : 0);) {
        level = level == module ? parent_path(parent_path(level)) : parent_path(level);
        if (contains(entry_levels_, level) || found().openers.contains(level)) return level;
    }
    return {};
}

std::string LevelIndex::level_at(const std::string& directory) const {
    for (const std::string& tree : trees_) {
        if (directory.starts_with(tree + "/")) return directory.substr(tree.size() + 1);
        // The prefix may have been reached through another link when the module was written.
        const std::string real = real_path(directory), top = real_path(tree) + "/";
        if (real.starts_with(top)) return real.substr(top.size());
    }
    return {};
}

std::string LevelIndex::opener_of(const std::string& level) const {
    const auto opener = found().openers.find(level);
    return opener == found().openers.end() || contains(entry_levels_, level) ? "" : opener->second;
}

bool LevelIndex::has_rival(const std::string& opener) const {
    return found().rivals.contains(opener);
}

const LevelIndex::Found& LevelIndex::found() const {
    std::call_once(scanned_, [&] {
        for (const std::string& tree : trees_) scan(tree, "");
    });
    return found_;
}

void LevelIndex::scan(const std::string& tree, const std::string& directory) const {
    for (const std::string& name : list_directory(join_path(tree, directory))) {
        const std::string relative = join_path(directory, name), path = join_path(tree, relative);
        if (is_symlink(path) || contains(name, ".bak_")) continue;
        if (is_directory(path)) {
            scan(tree, relative);
            continue;
        }
        const std::string module = relative.substr(0, relative.size() - (name.ends_with(".lua") ? 4 : 0));
        for (const std::string& opened : lmod::read_statements(path).module_paths) {
            const std::string level = level_at(opened);
            if (level.empty()) continue;
            const std::string& first = found_.openers.emplace(level, module).first->second;
            if (first != module) found_.rivals.insert({first, module});
        }
    }
}

}  // namespace blocksmith::resolve
