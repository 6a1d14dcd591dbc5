#include "tree/removal.hpp"

#include "engine/install/publishing.hpp"
#include "resolve/naming.hpp"
#include "store/install_lock.hpp"
#include "store/permissions.hpp"
#include "store/record.hpp"
#include "store/recovery.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/signals.hpp"
#include "tree/file_comparison.hpp"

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
        const std::set<std::string> loaders = with_dependents(needed.module);
        Strings modules;
        for (Candidate& candidate : candidates_) {
            const auto was_loaded = [&](const std::string& module) {
                // EasyBuild names the file that has a build's environment with dashes.
                const std::string name = join_path(base_name(parent_path(module)), base_name(module));
                return contains(candidate.build_modules, name) ||
                       contains(candidate.build_modules, replace_all(name, "/", "-"));
            };
            if (candidate.install == &needed || std::ranges::none_of(loaders, was_loaded)) continue;
            // An install that cannot be read may need it.
            if (!candidate.linked)
                catch_unless_interrupted([&] { candidate.linked = store::linked_installs(candidate.install->place); });
            if (!candidate.linked || contains(*candidate.linked, folder)) modules.push_back(candidate.install->module);
        }
        return modules;
    }

private:
    struct Candidate {
        const Install* install;
        std::string build_modules;  ///< text that names them
        std::optional<Strings> linked;
    };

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
};

// A bare name could remove more than was meant, and there is no way back.
std::vector<const Install*> named_by(const Inventory& inventory, const Strings& operands) {
    std::vector<const Install*> named;
    for (const std::string& operand : operands) {
        std::vector<const Install*> found = inventory.select({operand});
        const auto is_other = [&](const Install* install) { return install->module != operand; };
        if (!std::ranges::all_of(found, is_other)) std::erase_if(found, is_other);
        append(named, found);
        if (contains(operand, "*") || found.size() == 1) continue;
        Error error = Error::input(operand + " could mean several modules");
        for (const Install* install : found)
            error.context.push_back(join_words({install->module, install->place.install_dir}));
        throw std::move(error).with_suggestion("name those to remove, or give a pattern with *");
    }
    return named;
}

// Also for a package that we handed to EasyBuild.
Error refusal_of_foreign(const Install& install) {
    const store::Place& place = install.place;
    // The root may be the system's, or an install that has its own module.
    const bool owns_root =
        is_within(parent_path(place.install_dir), place.software_path) && !path_exists(place.record_dir());
    const bool is_easybuilds = owns_root && is_directory(join_path(place.install_dir, "easybuild"));
    Error error = Error::failure((is_easybuilds ? "EasyBuild built " : "Blocksmith did not install ") + install.module +
                                 ", so no record says which files it owns");
    if (!install.dependents.empty()) error.context.push_back("it is needed by " + join(install.dependents, ", "));
    return std::move(error).with_suggestion("remove by hand " + place.module_file + " and any link to it" +
                                            (owns_root ? ", and then " + place.install_dir : ""));
}

Strings unowned_files(const store::Place& place) {
    return is_symlink(place.install_dir) ? Strings() : compare_files(place, 0).added;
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
    Planner(const Inventory& inventory, const std::vector<const Install*>& named, bool with_dependents)
        : inventory_(inventory), with_dependents_(with_dependents), links_(inventory) {
        for (const Install* install : named) named_.insert(install->module);
        for (const Install* install : named) visit(*install);
    }

    std::vector<const Install*> order;
    Strings obstacles;

private:
    void visit(const Install& install) {
        if (!visited_.insert(&install).second) return;
        require_record(install);
        Strings staying, dependents = install.dependents;
        // Where it is refused anyway, no files need be read.
        const auto goes = [&](const std::string& name) { return with_dependents_ || named_.contains(name); };
        if (std::ranges::all_of(dependents, goes)) {
            for (std::string& name : links_.modules_linking(install)) add_once(dependents, std::move(name));
        }
        for (const std::string& name : dependents) {
            if (const Install* dependent = inventory_.find(name); dependent && goes(name)) {
                visit(*dependent);
            } else {
                staying.push_back(name);
            }
        }
        if (!staying.empty()) obstacles.push_back(install.module + " is needed by " + join(staying, ", "));
        order.push_back(&install);
    }

    const Inventory& inventory_;
    bool with_dependents_;
    UnrecordedLinks links_;
    std::set<std::string> named_;
    std::set<const Install*> visited_;
};

}  // namespace

std::vector<Removal> plan_removals(const Inventory& inventory, const Strings& operands, bool with_dependents,
                                   const Settings& settings) {
    const Planner planner(inventory, named_by(inventory, operands), with_dependents);
    if (!planner.obstacles.empty() && !ignores_needs(settings)) {
        throw refusal_of_needed(planner.obstacles)
            .with_suggestion(with_dependents ? "remove those in other trees first"
                                             : "--with-dependents removes those too");
    }
    std::vector<Removal> removals;
    removals.reserve(planner.order.size());
    for (const Install* install : planner.order) {
        if (Strings builds = builds_using(*install); !builds.empty() && !ignores_needs(settings))
            throw refusal_of_needed(std::move(builds));
        store::require_removable(install->place);
        const store::RecordSummary record = install->record.value_or(store::RecordSummary());
        removals.push_back({install, unowned_files(install->place), record.files, record.bytes});
    }
    return removals;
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
