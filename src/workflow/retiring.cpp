#include "workflow/retiring.hpp"

#include "engine/install/publishing.hpp"
#include "store/moves.hpp"
#include "store/recovery.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"

namespace blocksmith::workflow {
namespace {

auto notice_of_waiting(const Invocation& invocation, const tree::Install& install) {
    return [&](const std::string& holder) {
        invocation.tell("waiting for " + holder + ", which builds " + install.module);
    };
}

}  // namespace

void recover_tree(const Invocation& invocation) {
    if (invocation.settings[setting::preview]) return;
    for (const std::string& line : store::recover_all(invocation.settings)) invocation.tell(line);
}

tree::RemovalPlan plan_uninstall(const tree::Inventory& inventory, const std::vector<const tree::Install*>& chosen,
                                 tree::IfNeeded if_needed, const Settings& settings) {
    if (const Strings& unreadable = inventory.graph().unreadable();
        if_needed == tree::IfNeeded::keep && !unreadable.empty() &&
        !contains(settings[setting::waive], "still-needed")) {
        throw Error::failure("nothing was removed, because you may not read " + first_few(unreadable, 3) +
                             ", which may need any module [still-needed]")
            .with_suggestion("run this as a user who may read every modulefile");
    }
    return tree::plan_removals(inventory, chosen, if_needed, settings);
}

void uninstall(const Invocation& invocation, const std::vector<tree::Removal>& removals) {
    catch_interruptions();
    for (const tree::Removal& removal : removals) {
        throw_if_interrupted();
        tree::carry_out(removal, invocation.settings, notice_of_waiting(invocation, *removal.install));
        invocation.tell("removed " + removal.install->module);
        for (const std::string& warning : store::warnings_of_remains(removal.install->place)) invocation.tell(warning);
    }
    engine::refresh_module_cache(invocation.settings, invocation.environment);
}

void deprecate(const Invocation& invocation, const std::vector<const tree::Install*>& installs,
               const std::optional<store::Deprecation>& deprecation) {
    catch_interruptions();
    for (const tree::Install* install : installs) {
        throw_if_interrupted();
        tree::deprecate(*install, deprecation, invocation.settings, notice_of_waiting(invocation, *install));
    }
    engine::refresh_module_cache(invocation.settings, invocation.environment);
}

}  // namespace blocksmith::workflow
