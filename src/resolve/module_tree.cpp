#include "resolve/module_tree.hpp"

#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/level_index.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace blocksmith::resolve {
namespace {

/// An alias may stand for another one, or by mistake for itself.
constexpr int max_alias_depth = 8;

/// Lmod takes a file without .lua for a module only if it starts with this mark.
bool is_tcl_module(const std::string& path) {
    constexpr std::string_view mark = "#%Module";
    if (!has_content(path)) return false;
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, mark.size()> start{};
    return file && read(file.get(), start.data(), start.size()) == static_cast<ssize_t>(start.size()) &&
           std::string_view(start.data(), start.size()) == mark;
}

/// What a .modulerc in `folder` or at the top of `place` makes the short name stand for.
std::string alias_in(const std::string& place, const std::string& name) {
    for (const std::string& folder : {parent_path(join_path(place, name)), place}) {
        for (const char* file : {".modulerc.lua", ".modulerc"}) {
            if (std::string target = lmod::alias_target(join_path(folder, file), name); !target.empty()) return target;
        }
    }
    return {};
}

}  // namespace

ModuleTree::ModuleTree(Strings roots, std::map<std::string, std::string> aliases,
                       const std::optional<Strings>& site_entries)
    : roots_(std::move(roots)),
      aliases_(std::move(aliases)),
      level_index_(site_entries ? std::make_shared<LevelIndex>(roots_, *site_entries) : nullptr) {}

std::string ModuleTree::level_of(const std::string& module) const {
    return level_index_ ? level_index_->level_of(module) : resolve::level_of(module);
}

Strings ModuleTree::entry_levels() const {
    return level_index_ ? level_index_->entry_levels() : Strings{core_level};
}

Strings ModuleTree::roots_with(const std::string& module) const {
    const bool may_have_level = std::ranges::count(module, '/') > 1;
    Strings roots;
    for (const std::string& root : roots_) {
        // Users of a hierarchy have only its Core on their MODULEPATH, or the categories in that.
        const std::size_t core = may_have_level ? (root + "/").rfind("/Core/") : std::string::npos;
        if (core != std::string::npos && is_directory(parent_path(join_path(root.substr(0, core), module))))
            roots.push_back(root.substr(0, core));
        if (is_directory(parent_path(join_path(root, module)))) roots.push_back(root);
    }
    return roots;
}

std::string ModuleTree::file_of(const std::string& module) const {
    const std::string level = resolve::level_of(module);
    std::string file = file_in(level, without_level(module, level));
    if (!file.empty() || !level.empty() || std::ranges::count(module, '/') < 2) return file;
    // It may be an alias in a site's hierarchy, and those go by short names.
    const std::string guess = parent_path(parent_path(module));
    return file_in(guess, without_level(module, guess));
}

std::string ModuleTree::file_in(const std::string& level, std::string name) const {
    for (int depth = 0; depth < max_alias_depth && !name.empty(); ++depth) {
        const std::string full = join_path(level, name);
        const Strings roots = roots_with(full);
        for (const std::string& root : roots) {
            std::string path = join_path(root, full);
            if (has_content(path + ".lua")) return path + ".lua";
            if (is_tcl_module(path)) return path;
        }
        std::string target = aliases_.contains(name) ? aliases_.at(name) : "";
        for (const std::string& root : roots) {
            if (target.empty()) target = alias_in(join_path(root, level), name);
        }
        name = std::move(target);
    }
    return {};
}

bool ModuleTree::can_load(const std::string& module) const {
    if (exists(module) || has_versions(module)) return true;
    std::string target = aliases_.contains(module) ? aliases_.at(module) : "";
    for (const std::string& root : roots_) {
        if (target.empty()) target = alias_in(root, module);
    }
    return !target.empty() && has_versions(target);
}

bool ModuleTree::has_versions(const std::string& module) const {
    const auto any_module_in = [&](const std::string& folder, const std::string& start) {
        for (const std::string& name : list_directory(folder)) {
            if (name.starts_with(".") || !name.starts_with(start)) continue;
            const std::string path = join_path(folder, name);
            if (name.ends_with(".lua") ? has_content(path) : is_tcl_module(path) || is_directory(path)) return true;
        }
        return false;
    };
    for (const std::string& root : roots_) {
        const std::string path = join_path(root, module);
        if (any_module_in(path, "")) return true;
        if (contains(module, "/") && any_module_in(parent_path(path), base_name(path) + ".")) return true;
    }
    return false;
}

bool is_installed(const ModuleTree& modules, const std::string& module, const std::string& install_subdir) {
    const std::string file = modules.file_of(module);
    if (file.empty()) return false;
    const std::string text = try_read_file(file).value_or(""), root = lmod::root_in_modulefile(text);
    if (!root.ends_with("/" + install_subdir)) return true;
    // A recipe with module_only may be for software that lies elsewhere.
    if (contains(text, "\n-- Module written by ") && !contains(text, "pathJoin(root")) return true;
    // What this user may not look into is there.
    return access(root.c_str(), R_OK) == 0 ? !list_directory(root).empty() : errno != ENOENT;
}

}  // namespace blocksmith::resolve
