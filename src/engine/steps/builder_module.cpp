// The builder's last steps: writing the module, loading it, and checking the install through it.

#include "engine/steps/builder.hpp"

#include "engine/steps/base_steps.hpp"
#include "engine/steps/module_loading.hpp"
#include "engine/steps/module_plan.hpp"
#include "engine/steps/sanity.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace blocksmith::engine {

Actions Builder::module_actions(Unit& unit) {
    return runner_.plan(unit, StepName::module, [&](Actions& actions) {
        // An easyblock can edit what the engine gives a module, but does not lose it by forgetting its parent.
        if (std::ranges::count(actions, "engine", &Action::by) == 0) {
            const Actions base = base_module_actions(unit);
            actions.insert(actions.begin(), base.begin(), base.end());
        }
        if (const Strings extensions = extension_names(unit, "-"); !extensions.empty()) {
            actions.push_back(
                {action::ModuleVariable{"EBEXTSLIST" + lmod::variable_suffix(unit.name), join(extensions, ",")}});
        }
        append(actions, recipe_module_actions(unit));
    });
}

void Builder::plan_module() {
    runner_.begin(*package_, StepName::module);
    Actions actions;
    for (Unit* unit : units()) append(actions, module_actions(*unit));
    for (const Action& action : actions) {
        if (action.by != "engine" || !action.edited_by.empty()) session_.transcript.add_action(action);
    }
    alias_ = alias_among(*package_, actions);
    modulefile_ = module_text(*package_, actions, alias_);
    python().take_changed();
    if (alias_.empty()) modulefile_ = python().written_module(*package_, std::move(modulefile_));
    if (!selection_.modulefile.empty()) modulefile_ = selection_.modulefile;
    runner_.stop_at_error();
}

void Builder::load_module() {
    const std::string trial = join_path(session_.layout.work_dir, "modules");
    runner_.begin(*package_, StepName::sanitycheck);
    Actions loading = load_on_trial(*package_, selection_.mode == StepSelection::Mode::check_install ? "" : trial,
                                    modulefile_, alias_);
    loading.insert(loading.end() - 1,
                   Action{action::MakeDirectory{{join_path(session_.layout.work_dir, "sanitycheck")}}});
    runner_.perform(*package_, std::move(loading));
}

void Builder::try_module() {
    Unit& package = *package_;
    const std::string folder = join_path(session_.layout.work_dir, "sanitycheck");
    const std::size_t last = session_.iteration;
    // With multi_deps, once beside each version.
    const std::size_t first = session_.package.iterations.front().multi_count > 0 ? 0 : last;
    for (std::size_t round = first; round <= last; ++round) {
        session_.iteration = round;
        load_module();
        if (is_skipped(package, StepName::sanitycheck)) continue;
        if (round == first) python().call(package, "pre_sanitycheck");
        // A check of the whole prefix is asked for by each extension, and needed once.
        std::set<std::string> done_once;
        for (Unit* unit : units()) {
            unit->current_dir = folder;
            unit->refresh_templates();
            if (!unit->has_sanity_check) continue;
            if (unit->parent) runner_.begin(*unit, StepName::sanitycheck);
            if (is_skipped(*unit, StepName::sanitycheck)) continue;
            runner_.run(*unit, [&](Actions& actions) {
                add_recipe_checks(*unit, actions);
                std::erase_if(actions,
                              [&](const Action& each) { return each.once && !done_once.insert(each.id).second; });
            });
        }
        if (round == last) python().call(package, "post_sanitycheck");
    }
    session_.iteration = last;
}

void Builder::run_probes() {
    for (Unit* unit : units()) {
        unit->current_dir = join_path(session_.layout.work_dir, "sanitycheck");
        step(*unit, StepName::probes, [&](Actions& actions) {
            if (unit->parent || is_skipped(*unit, StepName::testcases)) return;
            append(actions, test_scripts(*unit, selection_.why_no_test_cases));
        });
    }
}

}  // namespace blocksmith::engine
