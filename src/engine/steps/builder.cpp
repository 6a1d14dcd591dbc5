#include "engine/steps/builder.hpp"

#include "engine/job/clean_environment.hpp"
#include "engine/steps/amend.hpp"
#include "engine/steps/base_steps.hpp"
#include "engine/steps/comparing.hpp"
#include "engine/steps/module_loading.hpp"
#include "engine/steps/module_plan.hpp"
#include "engine/steps/needs_check.hpp"
#include "engine/steps/prepare.hpp"
#include "engine/steps/sanity.hpp"
#include "engine/steps/threads.hpp"
#include "engine/steps/validation.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>
#include <utility>

namespace blocksmith::engine {
namespace {

using Mode = StepSelection::Mode;

/// Unwinds the steps at --stop.
struct Stop {};

// Most extensions ask for the same few things, and each is built with all that those before it asked for.
void add_to_module(Actions& so_far, const Actions& more) {
    for (const Action& action : more) {
        const auto is_equal = [&]<class Kind>(const Kind& kind) {
            return [&](const Action& other) { return other.is<Kind>() && *other.as<Kind>() == kind; };
        };
        // Of two equal paths the first counts, and of two values for a variable the last.
        if (const auto* variable = action.as<action::ModuleVariable>()) {
            std::erase_if(so_far, is_equal(*variable));
            so_far.push_back(action);
        } else if (const auto* path = action.as<action::ModulePath>();
                   path && std::ranges::none_of(so_far, is_equal(*path))) {
            so_far.push_back(action);
        }
    }
}

/// Those that EasyBuild would skip, and that are no steps of ours or run all the same.
Strings steps_without_hooks(const Session& session, const StepSelection& selection) {
    Strings steps = recipe::core::skipsteps(session.package.recipe.parameters).texts();
    std::erase_if(steps,
                  [](const std::string& step) { return step == "fetch" || step == "ready" || step == "prepare"; });
    if (selection.skips_extensions) steps.emplace_back("extensions");
    if (!recipe::core::tests(session.package.recipe.parameters).truthy() || !selection.why_no_test_cases.empty())
        steps.emplace_back("testcases");
    if (!selection.builds()) append(steps, split_words("extensions cleanup permissions package testcases"));
    if (selection.mode == Mode::check_install) append(steps, split_words("ready prepare postiter module"));
    // The hook that asks for a module alone expects to have run.
    if (!selection.builds() && session.settings.origin(setting::module_only) != "hooks") steps.emplace_back("fetch");
    return steps;
}

void report_rules(Session& session) {
    for (const resolve::Effect& effect : session.package.edits.effects) {
        const std::string subject = join_words({effect.author(), effect.child().empty() ? "" : "on", effect.child()});
        session.transcript.decide(subject, join(effect.did, "; "), effect.why, effect.link, effect.author());
        if (!effect.build.refuse.empty()) session.transcript.report(Severity::error, effect.rule, effect.build.refuse);
    }
}

}  // namespace

Builder::Builder(const Job& job, const Resources& resources, Executor& executor, const Environment& user,
                 const Notify& notify, StepSelection selection)
    : session_{job,
               resources,
               executor,
               layout_of(job),
               Transcript(job.settings[setting::waive], notify),
               clean_environment(user, job.settings)},
      runner_(session_),
      selection_(std::move(selection)) {
    session_.variables.reset(session_.clean, true);
}

std::vector<Unit*> Builder::units() const {
    if (!package_) return {};
    std::vector<Unit*> all{package_.get()};
    for (Unit& child : package_->children) {
        if (child.is_usable) all.push_back(&child);
    }
    return all;
}

std::vector<EasyblockUse> Builder::easyblocks() const {
    std::vector<EasyblockUse> blocks;
    for (const plugins::Block* block : package_ ? package_->chain.lineage() : plugins::Lineage())
        blocks.push_back({block->name, block->range.text(), block->plugin});
    return blocks;
}

Strings Builder::site_plugins() const {
    std::set<std::string> files, authors;
    for (const Unit* unit : units()) {
        for (const plugins::Block* block : unit->chain.lineage()) {
            if (block->site) files.insert(block->plugin);
        }
    }
    for (const PlannedStep& step : session_.transcript.steps()) {
        for (const Action& action : step.actions) {
            authors.insert(action.by);
            authors.insert(action.edited_by.begin(), action.edited_by.end());
        }
    }
    for (const PlanDecision& decision : session_.transcript.decisions()) authors.insert(decision.by);
    const plugins::Registry& registry = session_.resources.registry;
    for (const plugins::Hook& hook : registry.hooks) {
        if (authors.contains("hook " + hook.name)) files.insert(registry.libraries[hook.library].origin());
    }
    return {files.begin(), files.end()};
}

Dict Builder::easyblock_lookups() const {
    std::map<std::string, std::string> versions;
    for (const Unit* unit : units()) {
        if (!recipe::core::easyblock(unit->parameters).truthy())
            versions.emplace(plugins::easybuild_class_name(unit->name), unit->version);
        for (const plugins::Block* block : unit->chain.lineage()) versions.emplace(block->name, unit->version);
    }
    return encode(versions).as_dict();
}

void Builder::run() {
    if (!check()) return;
    try {
        run_steps();
    } catch (const Stop&) {
        has_stopped_ = true;
    }
    if (selection_.is_whole() && !has_stopped_) {
        runner_.testing().finish();
        for (const Unit* unit : units()) report_unread_parameters(*unit);
    }
    runner_.stop_at_error();
}

void Builder::check_needs() {
    const bool only_writes_module = selection_.mode == Mode::write_module && !selection_.takes_up;
    if (!package_ || !package_->is_usable || only_writes_module) return;
    session_.step = StepName::sanitycheck;
    const auto recorded = selection_.mode == Mode::build ? std::nullopt : store::recorded_needs(session_.layout.place);
    session_.transcript.needs = find_needs(*package_, !is_skipped(*package_, StepName::sanitycheck), recorded);
    runner_.stop_at_error();
}

void Builder::run_late_hooks() {
    if (!package_ || !package_->is_usable || has_stopped_) return;
    runner_.begin(*package_, StepName::module);
    python().call(*package_, "post_module");
    for (const char* step : {"permissions", "package", "testcases"}) python().around(*package_, step);
    python().call(*package_, "post_easyblock");
    python().finish(*package_);
}

void Builder::run_downloads() {
    if (!check()) return;
    const std::vector<Unit*> all = units();
    if (std::ranges::none_of(all, [](Unit* unit) { return unit->handles(StepName::download); })) return;
    for (Unit* unit : all) {
        unit->current_dir = session_.layout.work_dir;
        step(*unit, StepName::fetch);
    }
    for (session_.iteration = 0; session_.iteration < iteration_count(*package_); ++session_.iteration) {
        begin_iteration({});
        for (Unit* unit : all) {
            if (!unit->handles(StepName::download)) continue;
            if (unit->parent) open_child(*unit);
            for (const StepName name : {StepName::configure, StepName::download}) step(*unit, name);
        }
    }
    runner_.stop_at_error();
}

// A bundle itself configures, builds and tests nothing. What it is for has its name, or else comes last.
const Unit* Builder::unit_to_stop_in() {
    const std::optional<StepName> last = selection_.stops_before_tests ? StepName::test : selection_.last_step;
    if (last < StepName::configure || last > StepName::test || selection_.mode != Mode::build) return nullptr;
    const bool is_bundle = std::ranges::count(package_->chain.lineage(), "Bundle", &plugins::Block::name) > 0;
    if (!package_->sources.empty() || !is_bundle) return nullptr;
    const Unit* found = nullptr;
    const auto is_namesake = [&](const Unit* unit) { return unit && to_lower(unit->name) == to_lower(package_->name); };
    for (const UnitKind kind : {UnitKind::component, UnitKind::extension}) {
        for (const Unit* child : units()) {
            const bool is_built =
                !child->version.empty() && !selection_.skips(kind == UnitKind::extension, StepName::install);
            if (child->kind == kind && is_built && (is_namesake(child) || !is_namesake(found))) found = child;
        }
    }
    if (found) {
        session_.transcript.decide("last step of", found->label(),
                                   is_namesake(found) ? "it has the bundle's name" : "it is the bundle's last part");
    }
    return found;
}

void Builder::run_steps() {
    for (Unit* unit : units()) unit->current_dir = session_.layout.work_dir;  // there is no build folder yet
    // An extension that is installed needs no source.
    for (Unit* unit : selection_.mode == Mode::build ? units() : std::vector<Unit*>()) step(*unit, StepName::fetch);
    python().call(*package_, "post_fetch");
    if (selection_.installed) compare_sources(session_, *selection_.installed);
    runner_.stop_at_error();
    reach(StepName::fetch);
    awaited_ = unit_to_stop_in();
    runner_.before_suite = [this](const Unit& unit) {
        awaits_tests_ = selection_.stops_before_tests && (!awaited_ || awaited_ == &unit) && session_.executor.acts() &&
                        !session_.settings[setting::skip_test_step];
        if (awaits_tests_) throw Stop();
    };
    const std::size_t count = iteration_count(*package_);
    for (session_.iteration = selection_.builds() ? 0 : count - 1; session_.iteration < count; ++session_.iteration)
        build_iteration();
    --session_.iteration;
    python().around(*package_, "postiter");
    reach(StepName::postiter);
    post_process();
    reach(StepName::postproc);
    plan_module();
    try_module();
    reach(StepName::sanitycheck);
    run_probes();
    reach(StepName::probes);
    python().around(*package_, "cleanup");
    // EasyBuild writes the module only now. Ours must be the one that Lmod has loaded.
    python().call(*package_, "pre_module");
    if (selection_.mode == Mode::check_install || !python().take_changed()) return;
    plan_module();
    load_module();
}

void Builder::reach(StepName step) {
    if (!awaited_ && selection_.stops_after(step)) throw Stop();
}

// They come before the extensions are known, since they may edit the list.
void Builder::call_first_hooks() {
    Unit& package = *package_;
    python().leave_out(steps_without_hooks(session_, selection_));
    if (python().process_id() == 0) return;
    runner_.begin(package, StepName::amend);
    runner_.stop_at_error();
    const std::string start = std::exchange(package.current_dir, session_.layout.work_dir);
    python().call(package, "pre_easyblock");
    python().call(package, "pre_fetch");
    package.current_dir = start;
}

bool Builder::check() {
    package_ = std::make_unique<Unit>(session_, session_.package.recipe.parameters);
    Unit& package = *package_;
    const plugins::Block& block = package.easyblock();
    session_.transcript.decide(
        "easyblock", block.label(),
        std::string(recipe::core::easyblock(package.parameters).truthy() ? "the recipe names it"
                                                                         : "it is named after the software") +
            (block.site ? ", and the site's plugin " + base_name(block.plugin) + " has it" : ""));
    selection_.explain(session_.transcript);
    report_rules(session_);
    session_.step = StepName::amend;
    take_settings(package);
    python().begin(package);
    settle_toolchain(package);
    amend(runner_, package);
    if (package.is_usable) {
        call_first_hooks();
        extensions_ = recipe::extensions_of(package.parameters, package.templates);
    }
    add_extensions(runner_, package);
    for (Unit* unit : package.is_usable ? units() : std::vector<Unit*>()) {
        runner_.begin(*unit, StepName::check);
        settle_parallel(*unit);
        unit->refresh_templates();
        runner_.testing().add_unit(*unit);
        runner_.plan(*unit, StepName::check);
    }
    const bool extends = selection_.mode == Mode::add_extensions;
    if (extends) compare_parameters(package, selection_.installed);
    if (selection_.takes_up && selection_.installed) compare_with_failed_build(package, *selection_.installed);
    if (selection_.installed && (extends || selection_.mode == Mode::write_module))
        compare_extensions(package, *selection_.installed, extends);
    session_.lacks_extensions =
        selection_.mode == Mode::build && package.is_usable &&
        (selection_.skips_extensions || contains(package.parameter("skipsteps").texts(), "extensions"));
    check_os_dependencies(package);
    check_folders(session_);
    runner_.stop_at_error();
    return package.is_usable;
}

bool Builder::is_skipped(Unit& unit, StepName step) {
    if (selection_.skips(unit.kind == UnitKind::extension, step)) return true;
    const Strings skipped = unit.parameter("skipsteps").texts();
    const std::string name = name_of(step);
    const bool is_named = contains(skipped, name) || (step == StepName::extract && contains(skipped, "source"));
    if (!is_named || !traits_of(step).is_skippable) return false;
    session_.transcript.decide("step " + name, "skipped", "skipsteps names it", "", "recipe");
    if (step == StepName::test)
        session_.transcript.tests.not_run.push_back({unit.name, "the recipe's skipsteps names the test step", ""});
    // Its options are unused on purpose.
    const std::string stem = step == StepName::configure ? "config" : name;
    for (const std::string& name : {"pre" + stem + "opts", stem + "opts", "run" + stem}) unit.note_read(name);
    return true;
}

void Builder::step(Unit& unit, StepName name, const Runner::Adjust& adjust) {
    runner_.begin(unit, name);
    if (!is_skipped(unit, name)) run_hooked(unit, adjust);
}

// EasyBuild has no hooks for the steps of an extension, and fetches for all units at once.
void Builder::run_hooked(Unit& unit, const Runner::Adjust& adjust) {
    const StepName step = session_.step;
    const bool is_in_component = step >= StepName::patch && step <= StepName::install && step != StepName::prepare;
    const bool has_hooks = unit.parent
                               ? unit.kind == UnitKind::component && is_in_component
                               : step != StepName::fetch && step != StepName::probes && step != StepName::download;
    if (!has_hooks) return runner_.run(unit, adjust);
    python().around(unit, name_of(step), [&] { runner_.run(unit, adjust); });
}

void Builder::enter_start_dir(Unit& unit) {
    unit.start_dir = unit.current_dir = find_start_dir(unit);
    unit.refresh_templates();
}

// `create` is empty unless the prefix is to begin here.
void Builder::unpack(const Actions& create) {
    Unit& package = *package_;
    const Layout& layout = session_.layout;
    runner_.begin(package, StepName::extract);
    python().around(package, "ready", [&] {
        if (layout.build_dir != layout.place.install_dir)
            runner_.perform(package, {Action{action::Remove{{layout.build_dir}}}});
        if (!create.empty()) runner_.perform(package, create);
        runner_.perform(package, {Action{action::MakeDirectory{{layout.build_dir}}}});
    });
    if (!is_skipped(package, StepName::extract)) run_hooked(package);
    for (Unit* unit : units()) {
        if (unit->kind == UnitKind::component) step(*unit, StepName::extract);
    }
    reach(StepName::extract);
    if (!package.sources.empty() && !package.sources.front().directory.empty())
        package.current_dir = package.sources.front().directory;
    step(package, StepName::patch);
    reach(StepName::patch);
}

void Builder::begin_iteration(const Actions& create) {
    Unit& package = *package_;
    session_.variables.reset(session_.clean, true);
    for (Unit* unit : units()) {
        unit->start_dir = unit->current_dir = unpack_dir(*unit);
        unit->refresh_templates();
    }
    unpack(create);

    runner_.begin(package, StepName::prepare);
    python().call(package, "pre_prepare");
    if (selection_.mode == Mode::build) enter_start_dir(package);
    prepare_environment(runner_, package);
    runner_.run(package, [&](Actions& actions) {
        append(actions, rule_variables(package));
        if (const Value message = package.parameter("build_info_msg"); message.truthy())
            actions.push_back({action::Say{message.as_text()}});
        if (selection_.mode != Mode::build) std::erase_if(actions, std::not_fn(&Action::variable));
    });
    python().call(package, "post_prepare");
    reach(StepName::prepare);
}

void Builder::build_iteration() {
    Unit& package = *package_;
    const action::CreateInstallDir prefix{session_.install_dir, !package.parameter("dontcreateinstalldir").truthy()};
    const Actions create{{.kind = prefix, .given = {{"path", {}}, {"create", false}}}};
    const bool builds_in_place = session_.layout.build_dir == session_.install_dir;
    const bool creates = session_.iteration == 0 && selection_.mode == Mode::build;
    begin_iteration(builds_in_place && creates ? create : Actions());
    for (const StepName name : {StepName::configure, StepName::build, StepName::test}) {
        step(package, name);
        reach(name);
    }
    runner_.begin(package, StepName::install);
    if (!builds_in_place && creates) runner_.perform(package, create);
    const bool installs = !is_skipped(package, StepName::install);
    if (installs) python().call(package, "pre_install");
    if (installs) runner_.run(package);

    // Each child is built with what those before it installed.
    Actions installed = package.children.empty() ? Actions() : module_actions(package);
    build_children(UnitKind::component, installed);
    if (installs) python().call(package, "post_install");
    reach(StepName::install);
    python().around(package, "extensions", [&] { build_children(UnitKind::extension, installed); });
    reach(StepName::extensions);
}

void Builder::build_children(UnitKind kind, Actions& installed) {
    for (Unit* child : units()) {
        if (child->kind != kind ||
            (kind == UnitKind::extension && selection_.builds() && is_skipped(*package_, StepName::extensions)))
            continue;
        // Its exts_filter needs what it adds to the module.
        const bool may_be_there = selection_.mode == Mode::add_extensions;
        if (may_be_there) add_to_module(installed, module_actions(*child));
        build_child(*child, installed);
        if (!may_be_there) add_to_module(installed, module_actions(*child));
    }
    if (awaited_ && awaited_->kind == kind) awaited_ = nullptr;  // skipsteps has left it out
}

void Builder::open_child(Unit& child, const Actions& flags) {
    if (child.kind == UnitKind::extension && !child.sources.empty()) {
        step(child, StepName::extract, [&](Actions& actions) {
            actions.insert(actions.begin(), Action{action::MakeDirectory{{unpack_dir(child)}}});
        });
    }
    // A patch may add the start_dir, but a component's patches are applied in it.
    if (child.kind == UnitKind::component) enter_start_dir(child);
    step(child, StepName::patch);
    enter_start_dir(child);
    step(child, StepName::prepare, [&](Actions& actions) {
        append(actions, flags);
        append(actions, rule_variables(child));
    });
}

void Builder::build_child(Unit& child, const Actions& module_actions) {
    if (child.version.empty()) return;  // it comes with its parent, and is only checked
    lmod::Module so_far;
    add_module_settings(*package_, module_actions, so_far);
    std::erase_if(so_far.paths, [](const lmod::SearchPath& path) { return path.unverified; });
    lmod::apply(so_far, session_.variables.base());

    child.refresh_templates();
    if (selection_.skips(child.kind == UnitKind::extension, StepName::install)) return;
    if (selection_.mode == Mode::add_extensions) {
        if (is_installed_already(runner_, child, selection_.installed)) return;
        child.current_dir = session_.layout.work_dir;
        if (fetched_.insert(&child).second) step(child, StepName::fetch);
        child.current_dir = child.start_dir;
    }
    const bool is_extension = child.kind == UnitKind::extension;
    if (is_extension) python().call(child, "pre_single_extension");
    with_own_settings(child, [&](const Actions& flags) {
        open_child(child, flags);
        for (const StepName name : {StepName::configure, StepName::build, StepName::test, StepName::install}) {
            step(child, name);
            if (&child == awaited_ && selection_.stops_after(name)) throw Stop();
        }
        step(child, StepName::postproc, [&](Actions& actions) { append(actions, post_install_actions(child)); });
    });
    if (is_extension) python().call(child, "post_single_extension");
}

void Builder::post_process() {
    step(*package_, StepName::postproc, [&](Actions& actions) {
        // Other software looks in either of the two.
        for (const auto& [link, target] : {std::pair{"lib64", "lib"}, {"lib", "lib64"}})
            actions.push_back({action::Symlink{join_path(session_.install_dir, link), target, true}});
        append(actions, post_install_actions(*package_));
        if (selection_.mode == Mode::add_extensions) keep_repeatable_or_new(actions, *package_, selection_.installed);
    });
}

}  // namespace blocksmith::engine
