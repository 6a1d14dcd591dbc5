#include "tree/unrecorded_links.hpp"

#include "resolve/naming.hpp"
#include "store/linked_installs.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::tree {

UnrecordedLinks::UnrecordedLinks(const Inventory& inventory) {
    for (const Install& install : inventory.installs()) {
        by_module_.emplace(install.module, &install);
        const store::Place& place = install.place;
        if ((install.record && install.record->linked_installs) || !is_within(place.install_dir, place.software_path))
            continue;
        std::string build_modules = install.record ? join(install.record->builddependencies, "\n") : "";
        for (const std::string& file : glob_paths(place.install_dir, "easybuild/*-easybuild-devel"))
            build_modules += try_read_file(file).value_or("");
        if (!build_modules.empty()) candidates_.push_back({&install, std::move(build_modules)});
    }
}

Strings UnrecordedLinks::modules_linking(const Install& needed) {
    const std::string folder = needed.place.install_dir.substr(needed.place.software_path.size() + 1);
    const std::set<std::string> loaders = with_dependents(needed.module);
    Strings modules;
    for (Candidate& candidate : candidates_) {
        const auto was_loaded = [&](const std::string& module) {
            // EasyBuild names the file that has a build's environment with dashes.
            const std::string name = resolve::short_name(module);
            return contains(candidate.build_modules, name) ||
                   contains(candidate.build_modules, replace_all(name, "/", "-"));
        };
        if (candidate.install == &needed || std::none_of(loaders.begin(), loaders.end(), was_loaded)) continue;
        // An install that cannot be read may need it.
        if (!candidate.linked)
            catch_unless_interrupted([&] { candidate.linked = store::linked_installs(candidate.install->place); });
        if (!candidate.linked || contains(*candidate.linked, folder)) modules.push_back(candidate.install->module);
    }
    return modules;
}

std::set<std::string> UnrecordedLinks::with_dependents(const std::string& module) const {
    std::set<std::string> found{module};
    for (Strings open{module}; !open.empty();) {
        const auto install = by_module_.find(open.back());
        open.pop_back();
        if (install == by_module_.end()) continue;
        for (const std::string& dependent : install->second->dependents) {
            if (found.insert(dependent).second) open.push_back(dependent);
        }
    }
    return found;
}

}  // namespace blocksmith::tree
