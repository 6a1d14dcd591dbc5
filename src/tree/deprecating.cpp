#include "tree/deprecating.hpp"

#include "store/install_lock.hpp"
#include "store/recovery.hpp"
#include "tree/origin.hpp"

#include <set>

namespace blocksmith::tree {

std::optional<store::Deprecation> deprecation_of(const Inventory& inventory, const Install& install) {
    const auto& files = inventory.graph().files();
    const auto file = files.find(install.place.module_file);
    return file == files.end() ? std::nullopt : file->second.deprecation;
}

std::string lack_of_modulefile(const Install& install) {
    if (!install.has_module) return "it has no modulefile";
    if (!install.alias_of.empty()) return "it is an alias of " + install.alias_of;
    const std::string& file = install.place.module_file;
    return is_symlink(file) ? "its modulefile is a link to " + real_path(file) : "";
}

void check_successor(const Inventory& inventory, const std::string& successor,
                     const std::vector<const Install*>& going) {
    std::set<std::string> going_files;
    for (const Install* install : going) going_files.insert(install->place.module_file);
    Strings names;
    bool is_going = false;
    for (const auto& [path, file] : inventory.graph().files()) {
        const std::string& name = names.emplace_back(inventory.graph().short_name(path));
        if (name != successor && parent_path(name) != successor) continue;
        if (!going_files.contains(path)) return;
        is_going = true;
    }
    if (is_going) throw Error::input("the successor " + successor + " is among the modules to deprecate");
    throw Error::input("the successor " + successor + " is not a module of the prefix or of MODULEPATH")
        .with_suggestion(did_you_mean(successor, names));
}

void deprecate(const Install& install, const std::optional<store::Deprecation>& deprecation, const Settings& settings,
               const store::WaitNotice& waiting) {
    const store::Place& place = install.place;
    if (!is_in_prefix(install)) return store::set_deprecation(place.module_file, deprecation);
    {
        const store::InstallLock lock = store::InstallLock::take(place, waiting, store::lock_terms_of(settings));
        store::recover(place);
        store::set_deprecation(place.module_file, deprecation);
    }
    store::prune_empty(store::state_dir(place.software_path), place.software_path);
}

}  // namespace blocksmith::tree
