#include "tree/module_graph.hpp"

#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "lmod/statements.hpp"
#include "resolve/module_tree.hpp"
#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>

namespace blocksmith::tree {
namespace {

constexpr std::size_t max_folder_depth = 16;  // links may lead in circles

Strings opened_levels(const std::string& text) {
    static const Pattern statement(
        R"re(^\s*(?:(?:prepend|append)_path\(\s*"MODULEPATH"\s*,\s*"|module use\s+"?)(/[^"\n]*))re");
    Strings levels;
    if (!contains(text, "MODULEPATH") && !contains(text, "module use")) return levels;
    for (const Match& match : statement.search_all(text)) levels.push_back(absolute_path(match[1]));
    return levels;
}

// With an empty suffix-modules-path, the folders of the classes lie among the modules.
bool is_class_link(const std::string& tree, const std::string& relative) {
    const std::size_t slash = relative.find('/');
    const std::string path = join_path(tree, relative);
    return slash != std::string::npos && is_symlink(path) &&
           real_path(path) == real_path(join_path(tree, relative.substr(slash + 1)));
}

// A module may spell a level through another link than that by which its tree was reached.
std::string as_scanned(const std::string& level, const Strings& trees) {
    if (std::ranges::any_of(trees, [&](const std::string& tree) { return is_within(level, tree); })) return level;
    const std::string real = real_path(level);
    for (const std::string& tree : trees) {
        if (const std::string top = real_path(tree); is_within(real, top)) return tree + real.substr(top.size());
    }
    return level;
}

}  // namespace

ModuleGraph::ModuleGraph(const Strings& trees, std::map<std::string, std::string> aliases, const Strings& entry_levels)
    : site_aliases_(std::move(aliases)) {
    Strings scanned;
    std::mutex mutex;
    for (const std::string& given : trees) {
        const std::string tree = absolute_path(given);
        const auto holds = [&](const std::string& other) { return is_within(real_path(tree), other); };
        if (given.empty() || std::ranges::any_of(scanned, holds)) continue;
        scanned.push_back(real_path(tree));
        scan(tree, "", mutex);
        open_levels_.push_back(tree);
        for (const std::string& level : entry_levels.empty() ? Strings{"Core"} : entry_levels) {
            if (is_directory(join_path(tree, level))) open_levels_.push_back(join_path(tree, level));
        }
    }
    std::ranges::sort(unreadable_);
    for (auto& [path, file] : files_) {
        for (std::string& level : file.opens) {
            level = as_scanned(level, open_levels_);
            if (!contains(open_levels_, level)) openers_.emplace(level, path);
        }
    }
}

void ModuleGraph::scan(const std::string& tree, const std::string& folder, std::mutex& mutex) {
    const Strings names = list_directory(join_path(tree, folder));
    tbb::parallel_for_each(names, [&](const std::string& name) {
        if (name.ends_with('~') || name.starts_with(".modulerc") || name == ".version" || name == "default") return;
        const std::string relative = join_path(folder, name), path = join_path(tree, relative);
        const mode_t own_mode = store::own_status_of(path).st_mode;
        const mode_t mode = S_ISLNK(own_mode) ? store::status_of(path).st_mode : own_mode;
        if (S_ISDIR(mode)) {
            if (!name.starts_with('.') && split(relative, '/').size() < max_folder_depth) scan(tree, relative, mutex);
        } else if (S_ISREG(mode) && !(S_ISLNK(own_mode) && is_class_link(tree, relative))) {
            add_file(path, relative, mutex);
        }
    });
    if (!contains(names, ".modulerc.lua") && !contains(names, ".modulerc")) return;
    const std::lock_guard lock(mutex);
    add_aliases(tree, folder);
}

void ModuleGraph::add_file(const std::string& path, const std::string& relative, std::mutex& mutex) {
    std::string text;
    if (catch_error([&] { text = read_file(path); })) {
        const std::lock_guard lock(mutex);
        return unreadable_.push_back(path);
    }
    const bool is_lua = path.ends_with(".lua");
    if (text.empty() || (!is_lua && !text.starts_with("#%Module"))) return;
    ModuleFile file{.name = relative.substr(0, relative.size() - (is_lua ? 4 : 0)),
                    .root = lmod::root_in_modulefile(text),
                    .is_ours = contains(text, "\n-- Built with Blocksmith "),
                    .loads = lmod::statements_in(text, is_lua).loads,
                    .opens = opened_levels(text),
                    .deprecation = store::deprecation_in(text)};
    const std::lock_guard lock(mutex);
    files_[path] = std::move(file);
}

void ModuleGraph::add_aliases(const std::string& tree, const std::string& folder) {
    const std::string rc_file = lmod::modulerc_in(join_path(tree, folder));
    if (is_class_link(tree, join_path(folder, base_name(rc_file)))) return;
    for (const auto& [name, target] : lmod::aliases_of(rc_file)) {
        // Lmod does without a default version that is gone.
        if (base_name(name) == "default") continue;
        // The file lies in the folder of one software, or at the top of a level.
        const bool is_of_folder = ("/" + folder).ends_with("/" + parent_path(name));
        const std::string module = join_path(folder, is_of_folder ? base_name(name) : name);
        if (const std::string path = join_path(tree, module); !files_.contains(path))
            files_.emplace(path + ".lua", ModuleFile{.name = module, .loads = {target}, .rc_file = rc_file});
    }
}

std::string ModuleGraph::level_of(const std::string& file) const {
    std::string folder = parent_path(file);
    while (folder != "/" && !openers_.contains(folder) && !contains(open_levels_, folder)) folder = parent_path(folder);
    return folder;
}

std::string ModuleGraph::short_name(const std::string& file) const {
    const std::string name = file.substr(level_of(file).size() + 1);
    return name.ends_with(".lua") ? name.substr(0, name.size() - 4) : name;
}

Strings ModuleGraph::gateways(const std::string& file) const {
    Strings chain;
    for (auto opener = openers_.find(level_of(file)); opener != openers_.end();
         opener = openers_.find(level_of(opener->second))) {
        if (opener->second == file || contains(chain, opener->second)) break;
        chain.insert(chain.begin(), opener->second);
    }
    return chain;
}

std::string ModuleGraph::find(const std::string& name, const Strings& levels) const {
    for (const std::string& level : levels) {
        if (std::string path = join_path(level, name + ".lua"); files_.contains(path)) return path;
    }
    if (std::string path = resolve::ModuleTree(levels, site_aliases_).file_of(name); !path.empty()) return path;
    // Without a version Lmod chooses, so only a sole version is needed for certain.
    Strings versions;
    for (const std::string& level : levels) {
        const std::string folder = join_path(level, site_aliases_.contains(name) ? site_aliases_.at(name) : name) + "/";
        for (auto next = files_.lower_bound(folder); next != files_.end() && next->first.starts_with(folder); ++next) {
            if (next->second.rc_file.empty()) versions.push_back(next->first);
        }
    }
    return versions.size() == 1 ? versions.front() : "";
}

// Loads in thought, for the levels that come into view on the way. Returns what the file itself loads.
Strings ModuleGraph::follow(const std::string& file, Strings& levels, Strings& loaded) const {
    const auto found = files_.find(file);
    if (found == files_.end() || contains(loaded, file)) return {};
    loaded.push_back(file);
    levels.insert(levels.begin(), found->second.opens.begin(), found->second.opens.end());
    Strings direct;
    for (const std::string& name : found->second.loads) {
        const std::string path = find(name, levels);
        if (path.empty()) continue;
        direct.push_back(path);
        const auto below = files_.find(path);
        if (below == files_.end()) continue;
        if (!below->second.rc_file.empty()) {
            append(direct, follow(path, levels, loaded));
        } else if (!below->second.opens.empty()) {
            follow(path, levels, loaded);
        }
    }
    return direct;
}

Strings ModuleGraph::needs(const std::string& file) const {
    Strings levels = open_levels_, loaded;
    const Strings before = gateways(file);
    for (const std::string& gateway : before) follow(gateway, levels, loaded);
    std::erase(loaded, file);
    Strings needed = follow(file, levels, loaded);
    if (!before.empty() && !contains(needed, before.back())) needed.push_back(before.back());
    return needed;
}

}  // namespace blocksmith::tree
