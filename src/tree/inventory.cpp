#include "tree/inventory.hpp"

#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/naming.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <oneapi/tbb/parallel_for_each.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

namespace blocksmith::tree {
namespace {

Strings module_trees(const Settings& settings, const Environment& environment) {
    Strings trees = split(value_of(environment, "MODULEPATH"), ':');
    // The folders of the module classes only repeat all/.
    std::erase_if(trees, [&](const std::string& tree) {
        return tree.empty() || is_within(real_path(tree), real_path(settings.modules_path()));
    });
    trees.insert(trees.begin(), settings.all_modules_path());
    return trees;
}

void read_summary(Install& install) {
    const auto error = catch_error([&] { install.record = store::read_summary(install.place); });
    if (error) {
        install.damage = error->message;
    } else if (!install.record && install.is_ours) {
        const store::Place& place = install.place;
        const bool is_closed = access(place.record_dir().c_str(), X_OK) != 0 && errno == EACCES;
        install.damage =
            is_closed ? "you may not read " + place.record_dir()
                      : (is_directory(place.install_dir) ? place.record_dir() : place.install_dir) + " is missing";
    } else if (is_within(install.place.install_dir, install.place.software_path) &&
               !path_exists(install.place.install_dir)) {
        install.damage = install.place.install_dir + " is missing";
    }
    install.is_ours = install.is_ours || error || install.record;
}

// The prefix may have been reached through another link when the module was written.
std::string spelled_under(const std::string& software_path, const std::string& root) {
    const std::string family = parent_path(root);
    if (root.empty() || is_within(root, software_path) || real_path(parent_path(family)) != real_path(software_path))
        return root;
    return join({software_path, base_name(family), base_name(root)}, "/");
}

bool declares(const std::string& module_file, const std::string& install_dir) {
    const std::string root = lmod::root_in_modulefile(try_read_file(module_file).value_or(""));
    return !root.empty() && real_path(root) == real_path(install_dir);
}

/// By the alphabet, whatever the case.
bool comes_before(const std::string& one, const std::string& other) {
    const auto lower = [](unsigned char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    const auto order = std::lexicographical_compare_three_way(one.begin(), one.end(), other.begin(), other.end(),
                                                              [&](char a, char b) { return lower(a) <=> lower(b); });
    return std::is_eq(order) ? one < other : std::is_lt(order);
}

bool matches(const std::string& operand, const std::string& module) {
    return names_one_version(operand, module) || names_one_version(operand, parent_path(module)) ||
           (contains(operand, "*") && (matches_wildcard(operand, module) || matches_wildcard("*/" + operand, module)));
}

}  // namespace

bool names_one_version(const std::string& operand, const std::string& module) {
    if (!module.ends_with(operand)) return false;
    const bool is_in_hierarchy = contains(Strings{"Core", "Compiler", "MPI", "Toolchain"}, split(module, '/').front());
    return module == operand || (is_in_hierarchy && module.ends_with("/" + operand));
}

Inventory::Inventory(const Settings& settings, const Environment& environment, const Strings& entry_levels)
    : software_path_(settings.software_path()),
      tree_(settings.all_modules_path()),
      graph_(module_trees(settings, environment), lmod::site_aliases(environment), entry_levels) {
    for (const auto& [path, file] : graph_.files()) {
        if (!is_within(path, tree_)) continue;
        // Lmod prefers the module in Lua to the one in Tcl.
        if (const auto lua = graph_.files().find(path + ".lua");
            lua != graph_.files().end() && lua->second.root == file.root)
            continue;
        Install& install = installs_.emplace_back(Install{file.name, store::place_of(settings, "", file.name), true});
        install.place.module_file = path;
        install.place.install_dir = spelled_under(software_path_, file.root);
        install.is_ours = file.is_ours;
        install.rc_file = file.rc_file;
        if (!file.rc_file.empty()) install.alias_of = file.loads.front();
    }
    tbb::parallel_for_each(installs_, [](Install& install) {
        if (!install.place.install_dir.empty()) read_summary(install);
        // A site's second module for an install owns nothing.
        if (install.record && install.record->module != install.module) {
            install.record.reset();
            install.is_ours = false;
        }
    });
    add_installs_without_file(settings);
    for (Install& install : installs_) {
        if (!install.record || install.place.module_file.empty() || !resolve::level_of(install.module).empty())
            continue;
        install.place.class_link =
            store::place_of(settings, "", install.module, install.record->moduleclass).class_link;
    }
    std::ranges::sort(installs_, comes_before, &Install::module);
    add_dependents();
}

// Those of aliases, and those that have lost their module.
void Inventory::add_installs_without_file(const Settings& settings) {
    std::set<std::string> declared;
    for (const Install& install : installs_) {
        if (install.is_ours) declared.insert(install.place.install_dir);
    }
    for (const std::string& name : list_directory(settings.software_path())) {
        for (const std::string& version : list_directory(join_path(settings.software_path(), name))) {
            const std::string folder = join_path(name, version);
            const std::string path = join_path(software_path_, folder);
            if (name.starts_with('.') || version.starts_with('.') || declared.contains(path) ||
                !path_exists(store::Place{.install_dir = path}.record_dir()) || is_symlink(path))
                continue;
            Install install{folder, store::place_of(settings, folder, folder)};
            read_summary(install);
            // A backup, be it the site's own copy, is no install.
            const bool is_copy = install.record && !install.record->folder.empty() && install.record->folder != folder;
            if (!install.is_ours || is_copy) continue;
            if (install.record && !install.record->module.empty()) install.module = install.record->module;
            install.place = store::place_of(settings, folder, install.module);
            join_namesake(install, folder);
            installs_.push_back(std::move(install));
        }
    }
}

void Inventory::join_namesake(Install& install, const std::string& folder) {
    const auto other = std::ranges::find_if(
        installs_, [&](const Install& each) { return each.has_module && each.module == install.module; });
    if (other == installs_.end()) return;
    if (other->alias_of.empty() && !(other->is_ours && other->place.install_dir.empty())) {
        // That module has gone over to other software, and must not be removed with this install.
        install.module = folder;
        install.place.module_file.clear();
        return;
    }
    install.has_module = true;
    install.alias_of = other->alias_of;
    install.rc_file = other->rc_file;
    installs_.erase(other);
}

void Inventory::add_dependents() {
    std::map<std::string, std::set<std::string>> by_file, by_module, by_root, by_link;
    for (const auto& [path, file] : graph_.files()) {
        const std::string shown = is_within(path, tree_) ? file.name : file.rc_file.empty() ? path : file.rc_file;
        for (const std::string& needed : graph_.needs(path)) by_file[needed].insert(shown);
        by_root[spelled_under(software_path_, file.root)].insert(shown);
    }
    for (const Install& install : installs_) {
        if (!install.record) continue;
        for (const std::string& needed : install.record->dependencies) by_module[needed].insert(install.module);
        for (const std::string& linked : install.record->linked_installs.value_or(Strings()))
            by_link[join_path(software_path_, linked)].insert(install.module);
    }
    for (Install& install : installs_) {
        std::set<std::string>& dependents = by_file[install.place.module_file];
        dependents.merge(by_module[install.module]);
        if (install.record) {
            dependents.merge(by_link[install.place.install_dir]);
            // Such as its module under another naming scheme.
            dependents.merge(by_root[install.place.install_dir]);
            for (const std::string& file : install.record->modulefiles) {
                if (!is_within(real_path(file), real_path(tree_)) && declares(file, install.place.install_dir))
                    dependents.insert(file);
            }
        }
        dependents.erase(install.module);
        install.dependents.assign(dependents.begin(), dependents.end());
    }
}

const Install* Inventory::find(const std::string& module) const {
    const auto found = std::ranges::lower_bound(installs_, module, comes_before, &Install::module);
    return found != installs_.end() && found->module == module ? &*found : nullptr;
}

std::vector<const Install*> Inventory::select(const Strings& operands) const {
    std::vector<const Install*> chosen;
    std::set<const Install*> seen;
    for (const std::string& operand : operands) {
        bool found = false;
        Strings names;
        for (const Install& install : installs_) {
            names.push_back(contains(operand, "/") ? install.module : base_name(parent_path(install.module)));
            if (!matches(operand, install.module)) continue;
            found = true;
            if (seen.insert(&install).second) chosen.push_back(&install);
        }
        if (!found)
            throw Error::input("there is no module " + operand + " in " + tree_)
                .with_suggestion(did_you_mean(operand, names));
    }
    return chosen;
}

}  // namespace blocksmith::tree
