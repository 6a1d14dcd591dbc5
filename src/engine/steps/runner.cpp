#include "engine/steps/runner.hpp"

#include "engine/actions/actions.hpp"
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

// Fields that start with an underscore are for the executor alone.
Value as_shown(const Value& action) {
    Dict shown;
    for (const auto& [key, value] : action.as_dict()) {
        if (!key.starts_with('_')) shown.append(key, value);
    }
    return shown;
}

}  // namespace

void Runner::begin(Unit& unit, const std::string& step) {
    session_.variables.end_step();
    session_.step = step;
    session_.results = {};
    const auto name_if = [&](Unit::Kind kind) { return unit.kind == kind ? Value(unit.name) : Value(); };
    const Dict entry{{"name", step},
                     {"extension", name_if(Unit::Kind::extension)},
                     {"component", name_if(Unit::Kind::component)},
                     {"iteration", session_.iteration}};
    session_.journal.begin_step(entry);
    Dict announced = entry;
    announced.update(
        {{"easyblock", unit.chain.lineage().front()->label()}, {"plugin", unit.chain.lineage().front()->plugin}});
    announced.set("parallel", unit.parallel);
    session_.executor.begin_step(announced);
    if (const int jobs = session_.executor.earlier_jobs(); jobs > 0 && jobs != unit.parallel) {
        unit.parallel = jobs;
        unit.refresh_templates();
    }
}

void Runner::stop_at_error() const {
    if (session_.journal.error() && session_.executor.stops_at_errors()) throw Error(*session_.journal.error());
}

List Runner::hooked(Unit& unit, List actions) const {
    apply_hooks(unit, actions);
    stop_at_error();
    return actions;
}

List Runner::plan(Unit& unit, const std::string& step, const Adjust& adjust) {
    // The module is also planned in the middle of other steps, for what is built next.
    const std::string current = std::exchange(session_.step, step);
    List actions = unit.chain.step(step);
    if (adjust) adjust(actions);
    actions = hooked(unit, std::move(actions));
    for (const Value& action : actions) check_action(action, step);
    session_.step = current;
    return actions;
}

void Runner::run(Unit& unit, const Adjust& adjust) {
    List actions = unit.chain.step(session_.step);
    if (adjust) adjust(actions);
    add_rule_commands(unit, actions);
    perform(unit, hooked(unit, std::move(actions)));
}

void Runner::perform(Unit& unit, List actions) {
    plugins::sign(actions, "engine");
    std::list<Value> waiting(std::make_move_iterator(actions.begin()), std::make_move_iterator(actions.end()));
    bool results_are_known = true;
    for (; !waiting.empty(); waiting.pop_front()) {
        stop_at_error();
        if (waiting.front()["kind"] != "again") {
            perform_one(unit, std::move(waiting.front()));
            continue;
        }
        for (const Entry& result : session_.results) results_are_known = results_are_known && !result.value.is_none();
        const std::int64_t round = waiting.front()["round"].as_integer();
        if (round > max_rounds)
            throw Error::failure(waiting.front()["by"].as_text() + " asked to be called again " +
                                 std::to_string(max_rounds) + " times");
        if (!results_are_known && round > max_rounds_without_results) {
            session_.journal.add_action(make_action("say", {{"text", "<further actions depend on the results>"}}));
            continue;
        }
        const List more = hooked(unit, unit.chain.resume(waiting.front()));
        waiting.insert(std::next(waiting.begin()), more.begin(), more.end());
    }
    if (deferred_) throw *std::exchange(deferred_, std::nullopt);
    stop_at_error();
}

Environment Runner::environment_for(Unit& unit, Value& action) const {
    if (!action["command"].is_text())
        return action["kind"] == "patch" || action["kind"] == "expect_libraries" ? session_.variables.for_unit(&unit)
                                                                                 : Environment();
    Environment environment = session_.variables.for_unit(&unit);
    // What the recipe, an easyblock or a rule sets wins over the thread limits.
    Dict shown = thread_variables(unit, action);
    const Dict changed = session_.variables.changed_for(&unit);
    for (const auto& [name, limit] : shown) {
        if (!changed.contains(name)) environment[name] = limit.as_text();
    }
    shown.update(changed);
    for (const auto& [name, value] : action["env"].entries()) {
        environment[name] = to_display(value);
        shown.set(name, to_display(value));
    }
    for (const auto& [name, value] : changed) {
        if (shown[name].is_none()) shown.erase(name);
    }
    action.set("env", std::move(shown));
    return environment;
}

void Runner::perform_one(Unit& unit, Value action) {
    check_action(action, session_.step);
    resolve_paths(action, unit.working_dir);
    const std::string kind = action["kind"].as_text();
    if (kind == "test") testing_.prepare(unit, action);
    if (kind == "probe") action.set("_env", action["env"].entries());
    Environment environment = environment_for(unit, action);
    if (kind == "probe") describe_node(session_.job.node, unit.parallel, environment);
    session_.journal.add_action(as_shown(action));

    if (kind.ends_with("_variable")) return session_.variables.change(action, &unit);
    if (kind == "change_directory") unit.working_dir = action["path"].as_text();
    if (action["not_run"].is_none()) return take_outcome(unit, action, session_.executor.perform(action, environment));
    if (kind == "probe") {
        session_.journal.probes.emplace_back(
            Dict{{"name", action["name"]}, {"status", "not run"}, {"detail", action["not_run"]}});
    } else {
        session_.journal.tests.not_run.push_back({action["suite"].text_or(unit.name), action["not_run"].as_text(), ""});
        session_.journal.tests.names_known = false;
    }
}

void Runner::take_file(Unit& unit, const Value& action, const Value& file) {
    const Unit::File fetched{action["name"].as_text(), file["path"].as_text(), ""};
    if (action["role"] == "source") unit.sources.push_back(fetched);
    if (action["role"] == "patch") unit.patches.push_back(fetched);
    Dict entry = file.as_dict();
    entry.erase("warnings");
    entry.update({{"name", base_name(fetched.name)}, {"role", action["role"]}});
    if (action["git_config"].truthy()) entry.set("git_config", Redactor().redact(action["git_config"]));
    session_.journal.sources.emplace_back(entry);
    if (action["checksum"].is_none()) {
        unit.report(session_.job.settings.flag("enforce-checksums") ? Severity::error : Severity::warning,
                    "no-checksum", base_name(fetched.name) + " has no checksum, so it is not verified",
                    action["role"] == "patch" ? "patches" : "sources");
    }
    for (const std::string& warning : file["warnings"].texts())
        unit.report(Severity::warning, "source-warning", warning);
}

void Runner::ignore_failure(const Unit& unit, const Value& action, const Error& failure) {
    std::string problem = failure.message;
    // A suite has told of its own problems. This command may have been meant to build one.
    if (action["kind"] != "test") {
        problem = "in the test step of " + unit.name + ", " + problem + ": " + action["command"].as_text();
        session_.journal.tests.problems.push_back(problem);
    }
    unit.report(Severity::warning, "test-failure-ignored", problem + "; --ignore-test-failure goes on");
}

// Errors fail the step together with its other checks.
std::optional<Error> Runner::take_findings(const Findings& findings) {
    Strings errors;
    for (const Finding& finding : findings) {
        if (with_waivers(finding, session_.job.settings.list("waive")).severity == Severity::error) {
            errors.push_back(finding.message + " [" + finding.id + "]");
        } else {
            session_.journal.report({finding});
        }
    }
    return errors.empty() ? std::nullopt : std::optional(Error::failure(join(errors, "\n")));
}

void Runner::take_outcome(Unit& unit, const Value& action, Outcome outcome) {
    const std::string& kind = action["kind"].as_text();
    if (action["command"].is_text()) {
        session_.results.set(
            action["id"].as_text(),
            outcome.known ? Dict{{"exit_code", outcome.exit_code}, {"output", outcome.output}} : Value());
    }
    if (kind == "fetch") take_file(unit, action, outcome.value);
    if (kind == "load_modules") session_.variables.reset(outcome.environment.value_or(session_.clean), outcome.known);
    for (Unit::File& source : unit.sources) {
        if (kind == "extract" && action["path"] == source.path) source.directory = outcome.value.text_or();
    }
    if (!outcome.findings.empty()) outcome.failure = take_findings(outcome.findings);
    if (outcome.tests) testing_.add_results(unit, *outcome.tests);
    if (kind == "probe" && outcome.known) {
        Value& result =
            session_.journal.probes.emplace_back(probe_result(action["name"], outcome.exit_code, outcome.output));
        // What `verify` needs to repeat it.
        result.as_dict().update({{"command", action["command"]}, {"env", action["_env"]}, {"input", action["input"]}});
        if (result["status"] == "not run") return;
    }

    if (!outcome.failure || action["may_fail"].truthy()) return;
    if (session_.job.settings.flag("ignore-test-failure") &&
        (kind == "test" || (kind == "run" && session_.step == "test")))
        return ignore_failure(unit, action, *outcome.failure);
    if (kind != "test" && kind != "probe" && !kind.starts_with("expect_")) throw Error(*outcome.failure);
    if (deferred_) {
        deferred_->message += "\n" + outcome.failure->message;
    } else {
        deferred_ = std::move(outcome.failure);
    }
}

}  // namespace blocksmith::engine
