#include "tree/unused.hpp"

#include "store/adoption.hpp"
#include "store/permissions.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"
#include "tree/deprecating.hpp"
#include "tree/mentions.hpp"

#include <algorithm>
#include <functional>

namespace blocksmith::tree {
namespace {

/// Takes from the candidates what is needed, and what is in doubt.
class Sieve {
public:
    Sieve(const Inventory& inventory, const LoadGraph& graph, Unused& unused)
        : inventory_(inventory), graph_(graph), unused_(unused) {}

    /// `doubt_about` gives nothing for a module that it can judge.
    void run(const std::function<std::string(const Install&)>& doubt_about) {
        keep_needed();
        for (const Install& install : inventory_.installs()) {
            if (!unused_.modules.contains(install.module)) continue;
            if (!install.damage.empty()) {
                doubt(install.module, install.damage);
            } else if (const std::string reason = doubt_about(install); !reason.empty()) {
                doubt(install.module, reason);
            }
        }
        do {
            keep_needed();
        } while (doubt_mentioned());
    }

private:
    void doubt(const std::string& module, const std::string& reason) {
        if (unused_.modules.erase(module) > 0) unused_.not_judged.emplace(module, reason);
    }

    void keep_needed() {
        std::set<std::string>& modules = unused_.modules;
        for (std::size_t before = 0; std::exchange(before, modules.size()) != modules.size();) {
            std::set<std::string> staying, used_directories;
            for (const Install& install : inventory_.installs()) {
                if (!modules.contains(install.module)) continue;
                // Those of other trees too.
                for (const std::string& name : install.dependents) {
                    if (!modules.contains(name)) staying.insert(name);
                }
            }
            for (const std::string& module : graph_.loaded_by({staying.begin(), staying.end()})) modules.erase(module);
            // Another name for a used install would free nothing, and the log never has an alias.
            for (const Install& install : inventory_.installs()) {
                if (modules.contains(install.module)) continue;
                if (is_in_prefix(install)) used_directories.insert(install.place.install_dir);
                for (const std::string& name : install.dependents) {
                    if (aliases_.contains(name)) modules.erase(name);
                }
            }
            for (const Install& install : inventory_.installs()) {
                if (used_directories.contains(install.place.install_dir)) modules.erase(install.module);
            }
        }
    }

    /// Returns whether that has kept a module.
    bool doubt_mentioned() {
        const auto reasons = mentions_.of(unused_.modules, Mentions::Versions::all_count);
        for (const auto& [module, reason] : reasons) doubt(module, reason);
        return !reasons.empty();
    }

    static std::set<std::string> aliases_in(const Inventory& inventory) {
        std::set<std::string> aliases;
        for (const Install& install : inventory.installs()) {
            if (!install.alias_of.empty()) aliases.insert(install.module);
        }
        return aliases;
    }

    const Inventory& inventory_;
    const LoadGraph& graph_;
    Unused& unused_;
    const std::set<std::string> aliases_ = aliases_in(inventory_);
    const Mentions mentions_{inventory_};
};

/// Empty if it is not known.
std::string day_of_install(const Install& install) {
    if (install.record && !install.record->installed.empty()) return install.record->installed.substr(0, 10);
    const store::Place& place = install.place;
    if (is_in_prefix(install) && is_directory(store::easybuild_dir(place)))
        return store::time_of_easybuild(place).substr(0, 10);
    const std::string& file = install.alias_of.empty() ? place.module_file : install.rc_file;
    const std::time_t time = store::status_of(is_in_prefix(install) ? place.install_dir : file).st_mtime;
    return time > 0 ? day_text(day_of(time)) : "";
}

void note_unrecorded_links(const Inventory& inventory, Unused& unused) {
    const auto count = std::ranges::count_if(inventory.installs(), [&](const Install& install) {
        return is_in_prefix(install) && !unused.modules.contains(install.module) &&
               !(install.record && install.record->linked_installs);
    });
    if (count == 0 || unused.modules.empty()) return;
    unused.notes.push_back("no record says what the files of " + counted(static_cast<std::size_t>(count), "install") +
                           " link through an RPATH; uninstall searches them before it removes anything");
}

}  // namespace

Unused find_unused(const Inventory& inventory, const recipe::ReadOptions& options) {
    const LoadGraph graph(inventory);
    const std::vector<Install>& installs = inventory.installs();
    const std::vector<Origin> origins = origins_of(inventory, graph, options, Toolchains::skipped);
    Unused unused;
    Strings tools, unknown;
    for (std::size_t index = 0; index < installs.size(); ++index) {
        const std::string& module = installs[index].module;
        if (!origins[index].problem.empty()) unknown.push_back(join({module, " (", origins[index].problem, ")"}, ""));
        for (const std::string& tool : origins[index].build_dependencies) add_once(unused.used_to_build[tool], module);
    }
    for (const auto& [tool, built] : unused.used_to_build) {
        if (inventory.find(tool)) tools.push_back(tool);
    }
    append(tools, graph.loaded_by(tools));
    unused.modules.insert(tools.begin(), tools.end());
    // Users load a toolchain to compile their own programs.
    for (std::size_t index = 0; index < installs.size(); ++index) {
        if (origins[index].is_toolchain) unused.modules.erase(installs[index].module);
    }
    Sieve(inventory, graph, unused).run([](const Install&) { return std::string(); });
    if (!unknown.empty()) unused.notes.push_back("the build dependencies are not known of " + first_few(unknown, 3));
    if (!unused.modules.empty())
        unused.notes.emplace_back("users may load these modules themselves; --usage LOG --since DATE tells");
    note_unrecorded_links(inventory, unused);
    return unused;
}

Unused find_unused(const Inventory& inventory, const Usage& usage) {
    const LoadGraph graph(inventory);
    Unused unused{.notes = usage.notes};
    for (const Install& install : inventory.installs()) {
        const auto last = usage.last_loads.find(install.module);
        if (last == usage.last_loads.end() || last->second < usage.since) unused.modules.insert(install.module);
    }
    const std::string since = day_text(usage.since);
    Sieve(inventory, graph, unused).run([&](const Install& install) -> std::string {
        if (!install.has_module) return "it has no module, so its use is not logged";
        if (usage.undated.contains(install.module)) return "the log has a load of it without a time";
        // Of a module without software, the file's time is that of its deprecation.
        if (!is_in_prefix(install) && deprecation_of(inventory, install)) return "";
        const std::string installed = day_of_install(install);
        if (installed.empty()) return "it is not known when it was installed";
        return installed > since ? "it was installed on " + installed : "";
    });
    note_unrecorded_links(inventory, unused);
    return unused;
}

}  // namespace blocksmith::tree
