#include "tree/module_graph.hpp"

#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "lmod/statements.hpp"
#include "resolve/module_tree.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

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
    for (const std::string& given : trees) {
        const std::string tree = absolute_path(given);
        const auto holds = [&](const std::string& other) { return is_within(real_path(tree), other); };
        if (given.empty() || std::ranges::any_of(scanned, holds)) continue;
        scanned.push_back(real_path(tree));
        scan(tree, "");
        open_levels_.push_back(tree);
        for (const std::string& level : entry_levels.empty() ? Strings{"Core"} : entry_levels) {
            if (is_directory(join_path(tree, level))) open_levels_.push_back(join_path(tree, level));
        }
    }
    for (auto& [path, file] : files_) {
        for (std::string& level : file.opens) {
            level = as_scanned(level, open_levels_);
            if (!contains(open_levels_, level)) openers_.emplace(level, path);
        }
    }
}

void ModuleGraph::scan(const std::string& tree, const std::string& folder) {
    for (const std::string& name : list_directory(join_path(tree, folder))) {
        if (name.ends_with('~') || name.starts_with(".modulerc") || name == ".version" || name == "default") continue;
        const std::string relative = join_path(folder, name), path = join_path(tree, relative);
        if (is_directory(path)) {
            if (!name.starts_with('.') && split(relative, '/').size() < max_folder_depth) scan(tree, relative);
            continue;
        }
        if (is_class_link(tree, relative)) continue;
        const std::string text = is_file(path) ? try_read_file(path).value_or("") : "";
        const bool is_lua = name.ends_with(".lua");
        if (text.empty() || (!is_lua && !text.starts_with("#%Module"))) continue;
        const std::string module = relative.substr(0, relative.size() - (is_lua ? 4 : 0));
        files_[path] = {module, lmod::root_in_modulefile(text), contains(text, "\n-- Built with Blocksmith "),
                        lmod::read_statements(path).loads, opened_levels(text)};
    }
    add_aliases(tree, folder);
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
