#include "tree/removal.hpp"

#include "engine/install/publishing.hpp"
#include "resolve/naming.hpp"
#include "store/adoption.hpp"
#include "store/install_lock.hpp"
#include "store/permissions.hpp"
#include "store/record.hpp"
#include "store/recovery.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"
#include "tree/file_comparison.hpp"
#include "tree/mentions.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::tree {
namespace {

/// What those installs link whose records do not say, such as EasyBuild's. To read every file of a site would take
/// hours, so an install is read only for a module that was loaded while it was built.
class UnrecordedLinks {
public:
    explicit UnrecordedLinks(const Inventory& inventory) : inventory_(inventory) {
        for (const Install& install : inventory.installs()) {
            const store::Place& place = install.place;
            if ((install.record && install.record->linked_installs) ||
                !is_within(place.install_dir, place.software_path))
                continue;
            std::string build_modules = install.record ? join(install.record->builddependencies, "\n") : "";
            for (const std::string& file : glob_paths(place.install_dir, "easybuild/*-easybuild-devel"))
                build_modules += try_read_file(file).value_or("");
            if (!build_modules.empty()) candidates_.push_back({&install, std::move(build_modules)});
        }
    }

    Strings modules_linking(const Install& needed) {
        const std::string folder = needed.place.install_dir.substr(needed.place.software_path.size() + 1);
        std::set<Candidate*> suspects;
        for (const std::string& loader : with_dependents(needed.module)) {
            const std::vector<Candidate*>& built = built_with(loader);
            suspects.insert(built.begin(), built.end());
        }
        Strings modules;
        for (Candidate* candidate : suspects) {
            if (candidate->install == &needed) continue;
            // An install that cannot be read may need it.
            if (!candidate->linked)
                catch_unless_interrupted(
                    [&] { candidate->linked = store::linked_installs(candidate->install->place); });
            if (!candidate->linked || contains(*candidate->linked, folder))
                modules.push_back(candidate->install->module);
        }
        return modules;
    }

private:
    struct Candidate {
        const Install* install;
        std::string build_modules;  ///< text that names them
        std::optional<Strings> linked;
    };

    const std::vector<Candidate*>& built_with(const std::string& module) {
        const auto [entry, is_new] = built_with_.try_emplace(module);
        if (!is_new) return entry->second;
        // EasyBuild names the file that has a build's environment with dashes.
        const std::string name = join_path(base_name(parent_path(module)), base_name(module));
        const std::string dashed = replace_all(name, "/", "-");
        for (Candidate& candidate : candidates_) {
            if (contains(candidate.build_modules, name) || contains(candidate.build_modules, dashed))
                entry->second.push_back(&candidate);
        }
        return entry->second;
    }

    std::set<std::string> with_dependents(const std::string& module) const {
        std::set<std::string> found{module};
        for (Strings open{module}; !open.empty();) {
            const Install* install = inventory_.find(open.back());
            open.pop_back();
            if (!install) continue;
            for (const std::string& dependent : install->dependents) {
                if (found.insert(dependent).second) open.push_back(dependent);
            }
        }
        return found;
    }

    const Inventory& inventory_;
    std::vector<Candidate> candidates_;
    std::map<std::string, std::vector<Candidate*>> built_with_;
};

// The root may be the system's, or an install that has its own module.
bool has_unrecorded_root(const Install& install) {
    const store::Place& place = install.place;
    return is_within(parent_path(place.install_dir), place.software_path) && !path_exists(place.record_dir());
}

bool is_easybuilds(const Install& install) {
    return has_unrecorded_root(install) && store::is_easybuilds(install.place);
}

// Also for a package that we handed to EasyBuild.
Error refusal_of_foreign(const Install& install) {
    const store::Place& place = install.place;
    Error error = Error::failure((is_easybuilds(install) ? "EasyBuild built " : "Blocksmith did not install ") +
                                 install.module + ", so no record says which files it owns");
    if (!install.dependents.empty()) error.context.push_back("it is needed by " + join(install.dependents, ", "));
    return std::move(error).with_suggestion(
        (is_easybuilds(install) ? "run 'blocksmith adopt " + install.module + "' first, or " : "") + "remove by hand " +
        place.module_file + " and any link to it" +
        (has_unrecorded_root(install) ? ", and then " + place.install_dir : ""));
}

// So that one call of adopt will do.
void require_adopted(const std::vector<const Install*>& installs) {
    Strings modules;
    for (const Install* install : installs) {
        if (!install->record && is_easybuilds(*install)) modules.push_back(shell_quote(install->module));
    }
    if (modules.size() < 2) return;
    throw Error::failure("EasyBuild built " + std::to_string(modules.size()) +
                         " of the modules, so no record says which files they own")
        .with_suggestion("first run: blocksmith adopt " + join(modules, " "));
}

Strings unowned_files(const store::Place& place) {
    if (is_symlink(place.install_dir)) return {};
    Strings files = compare_files(place, 0).added;
    append(files, store::site_files(place));
    return files;
}

void require_record(const Install& install) {
    if (!install.damage.empty()) {
        store::require_removable(install.place);
        throw Error::failure("cannot tell which files belong to " + install.module + ": " + install.damage)
            .with_suggestion("rebuild it first, or remove it by hand");
    }
    if (!install.record && !install.alias_of.empty()) {
        throw Error::failure("Blocksmith did not make " + install.module + " an alias of " + install.alias_of)
            .with_suggestion("remove its line from " + install.rc_file + " by hand");
    }
    if (!install.record) throw refusal_of_foreign(install);
    if (!is_within(parent_path(install.place.install_dir), install.place.software_path)) {
        throw Error::failure(install.module + " lies in " + install.place.install_dir + ", outside " +
                             install.place.software_path)
            .with_suggestion("give the --prefix or --installpath that it was installed with");
    }
}

bool ignores_needs(const Settings& settings) {
    return contains(settings[setting::waive], "still-needed");
}

Error refusal_of_needed(Strings obstacles) {
    Error error = Error::failure("nothing was removed, because other modules would break [still-needed]");
    error.context = std::move(obstacles);
    return error;
}

void require_unmentioned(const Inventory& inventory, const std::vector<const Install*>& installs) {
    std::set<std::string> going;
    for (const Install* install : installs) going.insert(install->module);
    Strings obstacles;
    for (const auto& [module, reason] : Mentions(inventory).of(going, Mentions::Versions::one_is_enough))
        obstacles.push_back(join({module, reason}, ": "));
    if (!obstacles.empty())
        throw refusal_of_needed(std::move(obstacles)).with_suggestion("change or remove those modulefiles first");
}

Strings builds_using(const Install& install) {
    Strings lines;
    for (const store::RunningBuild& build : store::running_builds(install.place)) {
        if (contains(build.holder.used_modules, install.module))
            lines.push_back(install.module + " is needed by the build of " + build.install + ", by " +
                            build.holder.name);
    }
    return lines;
}

/// As its .modulerc spells it.
std::string alias_name(const Install& alias) {
    const bool names_family = ("/" + parent_path(alias.module)).ends_with("/" + parent_path(alias.alias_of));
    return names_family ? join_path(parent_path(alias.alias_of), base_name(alias.module))
                        : resolve::short_name(alias.module);
}

class Planner {
public:
    Planner(const Inventory& inventory, const std::vector<const Install*>& chosen, bool with_dependents)
        : inventory_(inventory), with_dependents_(with_dependents), links_(inventory) {
        for (const Install* install : chosen) chosen_.insert(install->module);
        for (const Install* install : chosen) visit(*install);
    }

    std::vector<const Install*> order;

    /// Those that need it and are not in the order.
    Strings staying_dependents(const Install& install) const {
        Strings staying = dependents_.at(&install);
        std::erase_if(staying, [&](const std::string& name) { return dependents_.contains(inventory_.find(name)); });
        return staying;
    }

    /// Takes out of the order what cannot go, and says why.
    std::map<std::string, std::string> keep_obstacles() {
        std::map<std::string, std::string> kept;
        const auto stays = [&](const Install* install) {
            std::string why;
            if (!install->record && is_easybuilds(*install)) {
                why = "EasyBuild built it; 'blocksmith adopt' gives it a record";
            } else if (const auto error = catch_error([&] { require_record(*install); })) {
                why = error->message;
            } else if (const Strings staying = staying_dependents(*install); !staying.empty()) {
                why = "it is needed by " + first_few(staying, 3);
            } else {
                return false;
            }
            kept.emplace(install->module, why);
            dependents_.erase(install);
            return true;
        };
        // Modules may need each other in a circle.
        while (std::erase_if(order, stays) > 0) continue;
        return kept;
    }

private:
    void visit(const Install& install) {
        const auto [entry, is_new] = dependents_.try_emplace(&install, install.dependents);
        if (!is_new) return;
        Strings& dependents = entry->second;
        // Where it is refused anyway, no files need be read.
        const auto goes = [&](const std::string& name) { return with_dependents_ || chosen_.contains(name); };
        if (std::ranges::all_of(dependents, goes) && !catch_error([&] { require_record(install); })) {
            for (std::string& name : links_.modules_linking(install)) add_once(dependents, std::move(name));
        }
        for (const std::string& name : dependents) {
            if (const Install* dependent = inventory_.find(name); dependent && goes(name)) visit(*dependent);
        }
        order.push_back(&install);
    }

    const Inventory& inventory_;
    bool with_dependents_;
    UnrecordedLinks links_;
    std::set<std::string> chosen_;
    std::map<const Install*, Strings> dependents_;  ///< of each in the order
};

}  // namespace

// A bare name could remove more than was meant, and there is no way back.
std::vector<const Install*> select_exactly(const Inventory& inventory, const Strings& operands) {
    std::vector<const Install*> named;
    for (const std::string& operand : operands) {
        std::vector<const Install*> found = inventory.select({operand});
        const auto is_other = [&](const Install* install) { return install->module != operand; };
        if (!std::ranges::all_of(found, is_other)) std::erase_if(found, is_other);
        for (const Install* install : found) add_once(named, install);
        if (contains(operand, "*") || found.size() == 1) continue;
        Error error = Error::input(operand + " could mean several modules");
        for (const Install* install : found)
            error.context.push_back(join_words({install->module, install->place.install_dir}));
        throw std::move(error).with_suggestion("name those that you mean, or give a pattern with *");
    }
    return named;
}

RemovalPlan plan_removals(const Inventory& inventory, const std::vector<const Install*>& chosen, IfNeeded if_needed,
                          const Settings& settings) {
    const bool with_dependents = if_needed == IfNeeded::remove_dependents;
    Planner planner(inventory, chosen, with_dependents);
    RemovalPlan plan;
    if (if_needed == IfNeeded::keep) plan.kept = planner.keep_obstacles();
    require_adopted(planner.order);
    Strings obstacles;
    for (const Install* install : planner.order) {
        require_record(*install);
        if (const Strings staying = planner.staying_dependents(*install); !staying.empty())
            obstacles.push_back(install->module + " is needed by " + join(staying, ", "));
    }
    if (!obstacles.empty() && !ignores_needs(settings)) {
        throw refusal_of_needed(std::move(obstacles))
            .with_suggestion(with_dependents ? "remove those in other trees first"
                                             : "--with-dependents removes those too");
    }
    if (!ignores_needs(settings)) require_unmentioned(inventory, planner.order);
    plan.removals.reserve(planner.order.size());
    for (const Install* install : planner.order) {
        if (Strings builds = builds_using(*install); !builds.empty() && !ignores_needs(settings))
            throw refusal_of_needed(std::move(builds));
        store::require_removable(install->place);
        const store::RecordSummary record = install->record.value_or(store::RecordSummary());
        plan.removals.push_back({install, unowned_files(install->place), record.files, record.bytes});
    }
    return plan;
}

void carry_out(const Removal& removal, const Settings& settings,
               const std::function<void(const std::string&)>& waiting) {
    const store::Place& place = removal.install->place;
    {
        store::LockTerms terms = store::lock_terms_of(settings);
        terms.frees_space = true;
        const store::InstallLock lock = store::InstallLock::take(place, waiting, terms);
        // A build may have begun while the user was asked.
        if (const Strings builds = builds_using(*removal.install); !builds.empty() && !ignores_needs(settings))
            throw Error::failure(builds.front() + " [still-needed]");
        store::recover(place);
        if (!store::read_summary(place)) return;  // another process has removed it meanwhile
        if (const Install& install = *removal.install; install.has_module && !path_exists(place.module_file))
            engine::set_module_alias(place, install.module, alias_name(install), "");
        store::remove_install(place, unowned_files(place));
    }
    store::prune_empty(store::state_dir(place.software_path), place.software_path);
}

}  // namespace blocksmith::tree
