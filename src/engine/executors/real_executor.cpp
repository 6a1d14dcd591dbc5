#include "engine/executors/real_executor.hpp"

#include "engine/actions/fetching.hpp"
#include "engine/actions/file_actions.hpp"
#include "engine/actions/suite.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/job/test_site.hpp"
#include "lmod/load.hpp"
#include "lmod/load_cache.hpp"
#include "lmod/shell_load.hpp"
#include "sources/extract.hpp"
#include "sources/patch.hpp"
#include "store/permissions.hpp"
#include "store/stragglers.hpp"
#include "system/cache.hpp"
#include "system/signals.hpp"

#include <fmt/core.h>

namespace blocksmith::engine {
namespace {

// Not the source's own folder: recipes reach its neighbours through "..".
std::string bound_of_patch(const Layout& layout, const std::string& folder) {
    for (const std::string& other : {layout.place.install_dir, layout.work_dir}) {
        if (is_within(folder, other)) return other;
    }
    return layout.build_dir;
}

void confine_copied_patch(const Layout& layout, const action::Copy& copy) {
    const std::string bound = bound_of_patch(layout, copy.to);
    if (is_within(real_path(copy.to), real_path(bound))) return;
    throw Error::failure("cannot copy " + base_name(copy.from) + ": " + copy.to + " leads out of " + bound);
}

}  // namespace

RealExecutor::RealExecutor(const Job& job, const Layout& layout, const Resources& resources,
                           store::Transaction& transaction, Environment clean, Notify notify)
    : job_(job),
      layout_(layout),
      resources_(resources),
      transaction_(transaction),
      clean_(std::move(clean)),
      notify_(std::move(notify)),
      shell_(layout, resources, redactor_for(job, resources.environment)),
      limit_(job.settings),
      has_secrets_(!given_secrets(job, resources.environment).empty()) {}

void RealExecutor::begin_step(const StepStart& step) {
    throw_if_interrupted();
    limit_.begin(step.name);
    step_label_ = step_label(step.name, step.place);
    step_is_announced_ = false;
    notify_(
        event::At{fmt::format("in the step {}, with the easyblock {} ({})", step_label_, step.easyblock, step.plugin),
                  step_label_});
}

Outcome RealExecutor::perform(const Action& action, const Environment& environment) {
    throw_if_interrupted();
    if (!step_is_announced_) {
        shell_.log("== " + step_label_ + "\n# " + utc_now());
        notify_(event::Step{step_label_});
        step_is_announced_ = true;
    }
    // Any action may have made one of the folders, or opened it.
    keep_others_out(job_, layout_, transaction_.has_new_install(), has_secrets_);
    Outcome outcome{.known = true};
    if (action.is<action::Test>()) {
        test(action, environment, outcome);
    } else if (action.shell()) {
        run(action, environment, outcome);
    } else {
        shell_.log("# " + describe_action(action));
        outcome.failure = catch_error([&] { act(action, environment, outcome); });
        throw_if_interrupted();
        if (outcome.failure && action.is<action::Fetch>()) throw Error(*outcome.failure);
        limit_.check();
    }
    return outcome;
}

// Running out of time is no failure that a recipe or a rule can allow.
Shell::Result RealExecutor::run_reserved(const std::string& command, const action::ShellCommand& shell,
                                         const CoreReservation& reservation, const suites::Watch& watch) {
    Shell::Result result =
        shell_.run(command, shell, reservation.environment(), limit_.seconds_left(), reservation.descriptors(), watch);
    if (result.exit.timed_out && limit_.is_up())
        throw shell_.failure(limit_.message(), shell, reservation.environment());
    return result;
}

void RealExecutor::run(const Action& action, const Environment& environment, Outcome& outcome) {
    const CoreReservation reservation(resources_, action, environment);
    limit_.excuse(reservation.seconds_waited());
    Shell::Result result = run_reserved(reservation.command(), *action.shell(), reservation);
    outcome.exit_code = result.exit.code;
    outcome.output = std::move(result.output);
    if (const auto* extract = action.as<action::Extract>()) outcome.folder = sources::top_folder(extract->to);
    if (result.exit.ok() || action.may_fail) return;
    const auto* probe = action.as<action::Probe>();
    const std::string subject = probe ? "the probe '" + probe->name + "' " : "the command ";
    outcome.failure = shell_.failure(subject + result.exit.describe(), *action.shell(), environment);
}

suites::Policy RealExecutor::policy_for(const action::Test& test) const {
    const auto& [numerical, other, crashes] = test.allowances;
    const auto count = [](const std::optional<action::Allowance>& allowed) {
        return !allowed ? 0 : allowed->is_any ? -1 : allowed->count;
    };
    const auto redact = [redactor = redactor_for(job_, resources_.environment)](const std::string& text) {
        return redactor.redact(text);
    };
    return {.exclusions = exclusions_of(test.exclusions),
            .allowed_failures = static_cast<int>(test.allowed_failures.value_or(0)),
            .retry_failed = job_.settings[setting::retry_failed_tests],
            .run_excluded = job_.settings[setting::run_excluded_tests],
            .own = {numerical.value_or(0), count(other), count(crashes)},
            .known_failures = exclusions_of(test.known_failures),
            .time_limit_seconds = static_cast<double>(test.time_limit.value_or(0)),
            .keeping = {test._results, test_site(job_, resources_.environment), redact},
            .part = part_,
            .show_progress = [this](const suites::Progress& progress) { notify_(event::Progress{progress.text()}); },
            .say = [this](const std::string& text) { notify_(event::Say{text}); }};
}

void RealExecutor::test(const Action& action, const Environment& environment, Outcome& outcome) {
    const auto& test = std::get<action::Test>(action.kind);
    for (std::size_t gpu = 0; test.gpus && gpu < job_.node.gpus.size(); ++gpu)
        write_file(join_path(value_of(environment, "BLOCKSMITH_GPU_LOCKS"), std::to_string(gpu)), "");
    const std::string scratch = join_path(layout_.work_dir, "tests");
    make_directories(scratch);
    const CoreReservation reservation(resources_, action, environment);
    limit_.excuse(reservation.seconds_waited());
    // Later commands only retry or try excluded tests, so the first that fails shows what happened.
    std::optional<Error> first_failure;
    const suites::RunShell run_listing = [&](const std::string& command, const suites::Watch& watch) {
        return run_reserved(command, test.shell, reservation, watch);
    };
    const suites::RunShell run_tests = [&](const std::string& command, const suites::Watch& watch) {
        suites::ShellResult result = run_listing(command, watch);
        if (!result.exit.ok() && !first_failure) first_failure = shell_.failure("", test.shell, environment);
        outcome.output = result.output;
        return result;
    };
    outcome.tests = suites::run_suite(suite_of(test), policy_for(test), scratch, run_tests, run_listing);
    if (outcome.tests->ok()) return;
    outcome.exit_code = 1;
    outcome.failure = first_failure ? *first_failure : shell_.failure("", test.shell, environment);
    outcome.failure->message = join(outcome.tests->problems, "\n");
}

void RealExecutor::act(const Action& action, const Environment& environment, Outcome& outcome) {
    using namespace action;
    const std::string& prefix = layout_.place.install_dir;
    const auto carry_out = Overloaded{
        [&](const Fetch& wanted) { outcome.file = fetch(wanted); },
        [&](const Extract& extract) {
            make_directories(extract.to);
            outcome.folder =
                sources::extract(extract.path, extract.to, {.strip_components = extract.strip_components.value_or(0)});
        },
        [&](const Patch& file) { patch(file, environment); },
        [&](const LoadModules& load) { outcome.environment = load_modules(load, environment); },
        [&](const Say& say) {
            if (!say._only_logs) notify_(event::Say{say.text});
        },
        [&](const CreateInstallDir& folder) {
            transaction_.clear_install_dir();
            make_directories(folder.create ? prefix : parent_path(prefix));
        },
        [&](const Copy& copy) {
            if (copy._is_patch) confine_copied_patch(layout_, copy);
            perform_file_action(action);
        },
        [&](const Write& write) {
            perform_file_action(action);
            if (write._is_module) store::make_loadable(write.path);
        },
        [&](const FileAction auto&) { perform_file_action(action); },
        [&](const ExpectLibraries& demands) { outcome.findings = check_linking(demands, prefix, environment, true); },
        [&](const OneOf<ExpectFile, ExpectDirectory, ExpectNoSecrets> auto&) {
            if (const std::string problem = unmet_expectation(action, prefix); !problem.empty())
                throw Error::failure(problem);
        },
        // Commands have gone to the shell, and the steps act on the others themselves.
        [](const OneOf<Run, Test, Probe, SetVariable, PrependVariable, UnsetVariable, PythonHook, Again> auto&) {},
        [](const Declaration auto&) {},
    };
    std::visit(carry_out, action.kind);
}

sources::Obtained RealExecutor::fetch(const action::Fetch& wanted) {
    sources::Obtained file = obtain_file(job_, wanted, resources_.environment, [&](const Event& event) {
        limit_.check();
        notify_(event);
    });
    // The plan has said that already.
    if (file.verdict == sources::Verdict::no_checksum && !file.warnings.empty()) file.warnings.pop_back();
    if (wanted.role == action::Role::patch)
        write_file(join_path(layout_.patches(), base_name(wanted.name)), read_file(file.path));
    shell_.log("  " + file.path + " (sha256 " + file.sha256 + ")");
    return file;
}

void RealExecutor::patch(const action::Patch& patch, const Environment& environment) {
    sources::PatchOptions options{.options = patch.options, .environment = environment};
    options.takes_overlong_hunks = contains(job_.settings[setting::waive], "overlong-hunk");
    options.confined_to = bound_of_patch(layout_, patch.to);
    options.level = patch.level;
    shell_.log(sources::apply_patch(patch.path, patch.to, options).output);
}

Environment RealExecutor::load_modules(const action::LoadModules& load, Environment environment) const {
    const auto search_first = [](Environment& environment, const std::string& tree) {
        environment.insert_or_assign("MODULEPATH", tree + ":" + value_of(environment, "MODULEPATH"));
    };
    const Strings& modules = load.modules;
    Strings paths = load.module_paths;
    const bool is_trial = !paths.empty() && is_within(paths.back(), layout_.work_dir);
    const bool reuses = !resources_.run.folder.empty() && (!is_trial || modules == Strings{job_.package.module});
    const std::string trial = is_trial ? paths.back() : "";
    if (reuses && is_trial) paths.pop_back();
    environment.insert(clean_.begin(), clean_.end());
    for (const std::string& path : paths) search_first(environment, path);
    const std::string program = lmod::find_lmod(resources_.environment);
    lmod::LoadRequest request{program, modules, environment, resources_.environment};
    if (!reuses) return lmod::load_as_in_shell(request);
    if (is_trial) search_first(request.clean, trial);
    std::string bytecode;  // without it, a load only takes longer
    catch_error([&] { bytecode = private_cache(resources_.environment, "lmod"); });
    return lmod::load_as_in_shell(request, [&](Environment variables) {
        variables.insert(environment.begin(), environment.end());
        const lmod::LoadCache cache(program, resources_.run.folder, std::move(variables), store::mark_variable,
                                    bytecode);
        return is_trial ? cache.load_on_trial(modules.front(), trial, job_.settings.all_modules_path())
                        : cache.load(modules);
    });
}

}  // namespace blocksmith::engine
