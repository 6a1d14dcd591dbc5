#include "tree/removal.hpp"

#include "build/module/publishing.hpp"
#include "store/lock.hpp"
#include "store/permissions.hpp"
#include "store/record.hpp"
#include "store/recovery.hpp"
#include "store/unfinished.hpp"
#include "system/error.hpp"
#include "tree/file_comparison.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::tree {
namespace {

// A bare name could remove more than was meant, and there is no way back.
std::vector<const Install*> named_by(const Inventory& inventory, const Strings& operands) {
    for (const std::string& operand : operands) {
        const std::vector<const Install*> found = inventory.select({operand});
        if (contains(operand, "*") || found.size() == 1) continue;
        Error error = Error::input(operand + " could mean several modules");
        for (const Install* install : found) error.context.push_back(install->module);
        throw std::move(error).with_suggestion("name those to remove, or give a pattern with *");
    }
    return inventory.select(operands);
}

void require_record(const Install& install) {
    if (!install.damage.empty()) {
        store::require_removable(install.place);
        throw Error::failure("cannot tell which files belong to " + install.module + ": " + install.damage)
            .with_suggestion("rebuild it first, or remove it by hand");
    }
    if (install.record.is_none() && !install.alias_of.empty()) {
        throw Error::failure("Blocksmith did not make " + install.module + " an alias of " + install.alias_of)
            .with_suggestion("remove its line from " + install.rc_file + " by hand");
    }
    if (install.record.is_none()) {
        throw Error::failure("Blocksmith did not install " + install.module + ", so no record says which files it owns")
            .with_suggestion("remove " + install.place.module_file + " and its software by hand");
    }
    if (!is_within(parent_path(install.place.install_dir), install.place.software_path)) {
        throw Error::failure(install.module + " lies in " + install.place.install_dir + ", outside " +
                             install.place.software_path)
            .with_suggestion("give the --prefix or --installpath that it was installed with");
    }
}

class Planner {
public:
    Planner(const Inventory& inventory, const std::vector<const Install*>& named, bool with_dependents)
        : with_dependents_(with_dependents) {
        for (const Install& install : inventory.installs()) by_module_.emplace(install.module, &install);
        for (const Install* install : named) named_.insert(install->module);
        for (const Install* install : named) visit(*install);
    }

    std::vector<const Install*> order;
    Strings obstacles;

private:
    void visit(const Install& install) {
        if (!visited_.insert(&install).second) return;
        require_record(install);
        Strings staying;
        for (const std::string& name : install.dependents) {
            const auto dependent = by_module_.find(name);
            if (dependent != by_module_.end() && (with_dependents_ || named_.contains(name))) {
                visit(*dependent->second);
            } else {
                staying.push_back(name);
            }
        }
        if (!staying.empty()) obstacles.push_back(install.module + " is needed by " + join(staying, ", "));
        order.push_back(&install);
    }

    bool with_dependents_;
    std::map<std::string, const Install*> by_module_;
    std::set<std::string> named_;
    std::set<const Install*> visited_;
};

}  // namespace

std::vector<Removal> plan_removals(const Inventory& inventory, const Strings& operands, bool with_dependents) {
    const Planner planner(inventory, named_by(inventory, operands), with_dependents);
    if (!planner.obstacles.empty()) {
        Error error = Error::failure("nothing was removed, because other modules would break");
        error.context = planner.obstacles;
        throw std::move(error).with_suggestion(with_dependents ? "remove those in other trees first"
                                                               : "--with-dependents removes those too");
    }
    std::vector<Removal> removals;
    removals.reserve(planner.order.size());
    for (const Install* install : planner.order) {
        store::require_removable(install->place);
        removals.push_back({install, compare_files(install->place, 0).added});
    }
    return removals;
}

void carry_out(const Removal& removal, const std::function<void(const std::string&)>& waiting) {
    const store::Place& place = removal.install->place;
    {
        const store::Lock lock = store::Lock::take(place.state_stem() + ".lock", waiting);
        store::recover(place);
        if (!store::read_record(place)) return;  // another process has removed it meanwhile
        store::discard_unfinished(place);
        if (const Install& install = *removal.install; install.has_module && !path_exists(place.module_file))
            build::set_module_alias(place, install.module, "");
        store::remove_install(place, compare_files(place, 0).added);
    }
    store::prune_empty(store::state_dir(place.software_path), place.software_path);
}

}  // namespace blocksmith::tree
