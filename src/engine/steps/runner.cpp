#include "engine/steps/runner.hpp"

#include "engine/steps/base_steps.hpp"
#include "engine/steps/hooks.hpp"
#include "engine/steps/probes.hpp"
#include "engine/steps/threads.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>

#include <utility>

namespace blocksmith::engine {
namespace {

constexpr std::int64_t max_rounds = 1000;
// A plan has no results, so an easyblock that waits for one would go round for ever.
constexpr std::int64_t max_rounds_without_results = 16;

Actions parse_actions(const List& values, StepName step) {
    Actions actions;
    actions.reserve(values.size());
    for (const Value& value : values) actions.push_back(parse_action(value, step));
    return actions;
}

Actions actions_for(Unit& unit, StepName step) {
    if (unit.handles(step)) return parse_actions(unit.chain.step(name_of(step)), step);
    Actions actions = base_actions(unit, step);
    sign(actions, "engine");
    return actions;
}

}  // namespace

void Runner::begin(Unit& unit, StepName step) {
    session_.variables.end_step();
    session_.step = step;
    session_.results = {};
    session_.transcript.begin_step(step, unit.place());

    session_.executor.begin_step(
        {step, unit.place(), unit.easyblock().label(), unit.easyblock().plugin, unit.parallel});
    if (const int jobs = session_.executor.earlier_jobs(); jobs > 0 && jobs != unit.parallel) {
        unit.parallel = jobs;
        unit.refresh_templates();
    }
}

void Runner::stop_at_error() const {
    if (session_.transcript.error() && session_.executor.stops_at_errors()) throw Error(*session_.transcript.error());
}

Actions Runner::hooked(Unit& unit, Actions actions) const {
    apply_hooks(unit, actions);
    stop_at_error();
    return actions;
}

Actions Runner::plan(Unit& unit, StepName step, const Adjust& adjust) {
    // The module is also planned in the middle of other steps, for what is built next.
    const StepName current = std::exchange(session_.step, step);
    Actions actions = actions_for(unit, step);
    if (adjust) adjust(actions);
    actions = hooked(unit, std::move(actions));

    session_.step = current;
    return actions;
}

void Runner::run(Unit& unit, const Adjust& adjust) {
    Actions actions = actions_for(unit, session_.step);
    if (adjust) adjust(actions);
    add_rule_commands(unit, actions);
    perform(unit, hooked(unit, std::move(actions)));
}

void Runner::perform(Unit& unit, Actions actions) {
    sign(actions, "engine");
    std::list<Action> waiting(std::make_move_iterator(actions.begin()), std::make_move_iterator(actions.end()));
    bool results_are_known = true;
    for (; !waiting.empty(); waiting.pop_front()) {
        stop_at_error();
        const auto* again = waiting.front().as<action::Again>();
        if (!again) {
            perform_one(unit, std::move(waiting.front()));
            continue;
        }
        for (const auto& [id, result] : session_.results) results_are_known = results_are_known && result;
        const std::int64_t round = again->next.round;
        if (round > max_rounds)
            throw Error::failure(waiting.front().by + " asked to be called again " + std::to_string(max_rounds) +
                                 " times");
        if (!results_are_known && round > max_rounds_without_results) {
            session_.transcript.add_action({action::Say{"<further actions depend on the results>"}});
            continue;
        }
        const Actions more = hooked(unit, parse_actions(unit.chain.resume(again->next), session_.step));
        waiting.insert(std::next(waiting.begin()), more.begin(), more.end());
    }
    if (deferred_) throw *std::exchange(deferred_, std::nullopt);
    stop_at_error();
}

Environment Runner::environment_for(Unit& unit, Action& action) const {
    action::ShellCommand* shell = action.shell();
    if (action.is<action::LoadModules>()) return session_.before_modules;
    const bool is_needed =
        session_.executor.needs_environment() && (shell || action.is<action::Patch, action::ExpectLibraries>());
    Environment environment = is_needed ? session_.variables.for_unit(&unit) : Environment();
    if (!shell) return environment;
    // What the recipe, an easyblock or a rule sets wins over the thread limits.
    Dict changed = session_.variables.changed_for(&unit);
    Dict shown = thread_variables(unit, action, changed);
    for (auto& [name, limit] : shown) {
        if (Value* given = changed.find(name)) {
            limit = std::move(*given);
            changed.erase(name);
        } else if (is_needed) {
            environment[name] = limit.as_text();
        }
    }
    for (auto& [name, value] : changed) shown.append(name, std::move(value));
    for (const auto& [name, value] : shell->env) {
        if (is_needed) environment[name] = to_display(value);
        shown.set(name, to_display(value));
    }
    Strings unset;
    for (const auto& [name, value] : shown) {
        if (value.is_none()) unset.push_back(name);
    }
    for (const std::string& name : unset) shown.erase(name);
    shell->env = std::move(shown);
    return environment;
}

void Runner::add_to_transcript(Action& action) {
    // A command's variables are most of a plan, so they are not copied for an executor that does not read them.
    const bool gives_variables = action.shell() && !session_.executor.needs_environment();
    Dict variables = gives_variables ? std::exchange(action.shell()->env, {}) : Dict();
    Action& added = session_.transcript.add_action(action);
    if (gives_variables) added.shell()->env = std::move(variables);
}

void Runner::perform_one(Unit& unit, Action action) {
    Transcript& transcript = session_.transcript;
    if (action.variable()) return session_.variables.change(transcript.add_action(std::move(action)), &unit);
    if (before_suite && action.is<action::Test>() && session_.step == StepName::test) before_suite(unit);
    change_paths(action, [&](std::string& path) { path = join_path(unit.current_dir, path); });
    if (action.shell()) python_.before_command(unit, action);
    auto* test = action.as<action::Test>();
    auto* probe = action.as<action::Probe>();
    if (test) {
        testing_.prepare(unit, *test);
        action.given.set("exclusions", List());
    }
    if (probe) probe->_env = probe->shell.env;
    Environment environment = environment_for(unit, action);
    if (probe) describe_node(session_.job.node, unit.parallel, environment);
    add_to_transcript(action);
    if (const auto* folder = action.as<action::ChangeDirectory>()) unit.current_dir = folder->path;
    if (probe && probe->not_run) {
        transcript.probes.push_back({{probe->name, suites::ProbeStatus::not_run, *probe->not_run}});
    } else if (test && test->not_run) {
        transcript.tests.not_run.push_back({test->suite, *test->not_run, ""});
        transcript.tests.names_known = false;
    } else {
        Outcome outcome = session_.executor.perform(action, environment);
        if (action.shell()) python_.after_command(unit, action, outcome);
        take_outcome(unit, action, std::move(outcome));
    }
}

void Runner::take_file(Unit& unit, const action::Fetch& fetch, const sources::Obtained& file) {
    const bool is_patch = fetch.role == action::Role::patch;
    if (fetch.role) (is_patch ? unit.patches : unit.sources).push_back({fetch.name, file.path});
    const std::string name = base_name(fetch.name);
    session_.transcript.sources.push_back({file.path, file.sha256, file.url, file.verdict == sources::Verdict::verified,
                                           name, fetch.role ? std::optional(enum_name(*fetch.role)) : std::nullopt,
                                           fetch.git_config.truthy() ? Redactor().redact(fetch.git_config) : Value()});
    if (fetch.checksum.is_none()) {
        unit.report(session_.settings[setting::enforce_checksums] ? Severity::error : Severity::warning, "no-checksum",
                    name + " has no checksum, so it is not verified", is_patch ? "patches" : "sources");
    }
    for (const std::string& warning : file.warnings) unit.report(Severity::warning, "source-warning", warning);
}

void Runner::ignore_failure(const Unit& unit, const Action& action, const Error& failure) {
    std::string problem = failure.message;
    // A suite has told of its own problems. This command may have been meant to build one.
    if (const auto* run = action.as<action::Run>()) {
        problem = "in the test step of " + unit.name + ", " + problem + ": " + run->shell.command;
        session_.transcript.tests.problems.push_back(problem);
    }
    unit.report(Severity::warning, "test-failure-ignored", problem + "; --ignore-test-failure goes on");
}

// Errors fail the step together with its other checks.
std::optional<Error> Runner::take_findings(const Findings& findings) {
    Strings errors;
    for (const Finding& finding : findings) {
        if (with_waivers(finding, session_.settings[setting::waive]).severity == Severity::error) {
            errors.push_back(finding.message + " [" + finding.id + "]");
        } else {
            session_.transcript.report({finding});
        }
    }
    return errors.empty() ? std::nullopt : std::optional(Error::failure(join(errors, "\n")));
}

void Runner::take_outcome(Unit& unit, const Action& action, Outcome outcome) {
    if (action.shell()) {
        session_.results[action.id] =
            outcome.known ? std::optional<CommandResult>({outcome.exit_code, outcome.output}) : std::nullopt;
    }
    if (const auto* fetch = action.as<action::Fetch>()) take_file(unit, *fetch, outcome.file);
    if (action.is<action::LoadModules>()) {
        session_.variables.reset(outcome.environment.value_or(session_.clean), outcome.known);
        session_.variables.base().insert(session_.before_modules.begin(), session_.before_modules.end());
    }
    if (const auto* extract = action.as<action::Extract>()) {
        for (SourceFile& source : unit.sources) {
            if (extract->path == source.path) source.directory = outcome.folder;
        }
    }
    if (!outcome.findings.empty()) outcome.failure = take_findings(outcome.findings);
    if (outcome.tests) testing_.add_results(unit, *outcome.tests);
    if (const auto* probe = action.as<action::Probe>(); probe && outcome.known) {
        const suites::Probe result = probe_result(probe->name, outcome.exit_code, outcome.output);
        const std::string& input = probe->shell.input;
        session_.transcript.probes.push_back(
            {result, {{probe->shell.command, probe->_env, input.empty() ? std::nullopt : std::optional(input)}}});
        if (result.status == suites::ProbeStatus::not_run) return;
    }
    if (!outcome.failure || action.may_fail) return;
    if (session_.settings[setting::ignore_test_failure] &&
        (action.is<action::Test>() || (action.is<action::Run>() && session_.step == StepName::test)))
        return ignore_failure(unit, action, *outcome.failure);
    if (!action.is<action::Test, action::Probe>() && !action.is_expectation()) throw Error(*outcome.failure);
    if (deferred_) {
        deferred_->message += "\n" + outcome.failure->message;
    } else {
        deferred_ = std::move(outcome.failure);
    }
}

}  // namespace blocksmith::engine
