#include "engine/executors/real_executor.hpp"

#include "engine/actions/actions.hpp"
#include "engine/actions/fetching.hpp"
#include "engine/actions/file_actions.hpp"
#include "engine/actions/linking.hpp"
#include "engine/actions/queries.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "lmod/load.hpp"
#include "lmod/load_cache.hpp"
#include "lmod/shell_load.hpp"
#include "sources/extract.hpp"
#include "sources/patch.hpp"
#include "store/permissions.hpp"
#include "suites/suite.hpp"
#include "system/signals.hpp"

#include <fmt/core.h>

namespace blocksmith::engine {
namespace {

suites::Allowances allowances_in(const Value& table) {
    return {table["numerical"].integer_or(0), table["other"] == true ? -1 : table["other"].integer_or(0)};
}

// Not the source's own folder: recipes reach its neighbours through "..".
std::string bound_of_patch(const Layout& layout, const std::string& folder) {
    for (const std::string& other : {layout.place.install_dir, layout.work_dir}) {
        if (is_within(folder, other)) return other;
    }
    return layout.build_dir;
}

void confine_copied_patch(const Layout& layout, const Value& action) {
    const std::string &to = action["to"].as_text(), bound = bound_of_patch(layout, to);
    if (is_within(real_path(to), real_path(bound))) return;
    throw Error::failure("cannot copy " + base_name(action["from"].as_text()) + ": " + to + " leads out of " + bound);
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
      shell_(layout, resources, redactor_for(job, resources.environment())),
      limit_(job.settings),
      has_secrets_(!given_secrets(job, resources.environment()).empty()) {}

void RealExecutor::begin_step(const Value& step) {
    throw_if_interrupted();
    step_ = step;
    limit_.begin(step["name"].as_text());
    step_is_announced_ = false;
    step_.set("label", step_label(step));
    notify_(event::At{fmt::format("in the step {}, with the easyblock {} ({})", step_["label"].as_text(),
                                  step["easyblock"].as_text(), step["plugin"].as_text()),
                      step_["label"].as_text()});
}

std::optional<Value> RealExecutor::look(const Value& query, const Environment& environment) {
    return look_at_system(query, environment);
}

Outcome RealExecutor::perform(const Value& action, const Environment& environment) {
    throw_if_interrupted();
    if (!step_is_announced_) {
        shell_.log_step(step_["label"].as_text());
        notify_(event::Step{step_["label"].as_text()});
        step_is_announced_ = true;
    }
    // Any action may have made one of the folders, or opened it.
    keep_others_out(job_, layout_, transaction_.has_new_install(), has_secrets_);
    Outcome outcome{.known = true};
    if (action["kind"] == "test") {
        test(action, environment, outcome);
    } else if (action["command"].is_text()) {
        run(action, environment, outcome);
    } else {
        shell_.log("# " + describe_action(action));
        outcome.failure = catch_error([&] { act(action, environment, outcome); });
        throw_if_interrupted();
        if (outcome.failure && action["kind"] == "fetch") throw Error(*outcome.failure);
        limit_.check();
    }
    return outcome;
}

// Running out of time is no failure that a recipe or a rule can allow.
Shell::Result RealExecutor::run_reserved(const std::string& command, const Value& action,
                                         const CoreReservation& reservation) {
    Shell::Result result =
        shell_.run(command, action, reservation.environment(), limit_.seconds_left(), reservation.descriptors());
    if (result.exit.timed_out) throw shell_.failure(limit_.message(), action, reservation.environment());
    return result;
}

void RealExecutor::run(const Value& action, const Environment& environment, Outcome& outcome) {
    const CoreReservation reservation(resources_, action, environment);
    limit_.excuse(reservation.seconds_waited());
    Shell::Result result = run_reserved(reservation.command(), action, reservation);
    outcome.exit_code = result.exit.code;
    outcome.output = std::move(result.output);
    if (action["kind"] == "extract") outcome.value = sources::top_folder(action["to"].as_text());
    if (result.exit.ok() || action["may_fail"].truthy()) return;
    const std::string subject =
        action["kind"] == "probe" ? "the probe '" + action["name"].as_text() + "' " : "the command ";
    outcome.failure = shell_.failure(subject + result.exit.describe(), action, environment);
}

void RealExecutor::test(const Value& action, const Environment& environment, Outcome& outcome) {
    const suites::Suite suite{action["suite"].as_text(), suites::runner_from_text(action["runner"].as_text()),
                              action["_command"].as_text(), action["targets"].texts(),
                              action["query_command"].text_or()};
    const suites::Policy policy{exclusions_in(action["exclusions"]),
                                static_cast<int>(action["allowed_failures"].as_integer()),
                                job_.settings.flag("retry-failed-tests"), job_.settings.flag("run-excluded-tests"),
                                allowances_in(action["allowances"])};
    for (std::size_t gpu = 0; action["gpus"].truthy() && gpu < job_.node.gpus.size(); ++gpu) {
        write_file(join_path(value_of(environment, "BLOCKSMITH_GPU_LOCKS"), std::to_string(gpu)), "");
    }
    const std::string scratch = join_path(layout_.work_dir, "tests");
    make_directories(scratch);
    const CoreReservation reservation(resources_, action, environment);
    limit_.excuse(reservation.seconds_waited());
    // Later commands only retry or try excluded tests, so the first that fails shows what happened.
    std::optional<Error> first_failure;
    const suites::RunShell run_listing = [&](const std::string& command) {
        Shell::Result result = run_reserved(command, action, reservation);
        return suites::ShellResult{result.exit, std::move(result.output)};
    };
    const suites::RunShell run_tests = [&](const std::string& command) {
        suites::ShellResult result = run_listing(command);
        if (!result.exit.ok() && !first_failure) first_failure = shell_.failure("", action, environment);
        outcome.output = result.output;
        return result;
    };
    outcome.tests = suites::run_suite(suite, policy, scratch, run_tests, run_listing);
    if (outcome.tests->ok()) return;
    outcome.exit_code = 1;
    outcome.failure = first_failure ? *first_failure : shell_.failure("", action, environment);
    outcome.failure->message = join(outcome.tests->problems, "\n");
}

void RealExecutor::act(const Value& action, const Environment& environment, Outcome& outcome) {
    const std::string& kind = action["kind"].as_text();
    if (kind == "fetch") {
        outcome.value = fetch(action);
    } else if (kind == "extract") {
        outcome.value = extract(action);
    } else if (kind == "patch") {
        patch(action, environment);
    } else if (kind == "load_modules") {
        outcome.environment = load_modules(action);
    } else if (kind == "say") {
        notify_(event::Say{action["text"].as_text()});
    } else if (kind == "create_install_dir") {
        transaction_.clear_install_dir();
        make_directories(action["create"].truthy() ? layout_.place.install_dir
                                                   : parent_path(layout_.place.install_dir));
    } else if (kind == "expect_libraries") {
        outcome.findings = check_linking(linking_demands_of(action), layout_.place.install_dir, environment, true);
    } else if (!kind.starts_with("expect_")) {
        if (action["_is_patch"].truthy()) confine_copied_patch(layout_, action);
        perform_file_action(action);
        if (action["_is_module"].truthy()) store::make_loadable(action["path"].as_text());
    } else if (const std::string problem = unmet_expectation(action, layout_.place.install_dir); !problem.empty()) {
        throw Error::failure(problem);
    }
}

Value RealExecutor::fetch(const Value& action) {
    sources::Obtained file = obtain_file(job_, action, resources_.environment(), [&](const Event& event) {
        limit_.check();
        notify_(event);
    });
    // The plan has said that already.
    if (file.verdict == sources::Verdict::no_checksum && !file.warnings.empty()) file.warnings.pop_back();
    if (action["role"] == "patch")
        write_file(join_path(layout_.patches(), base_name(action["name"].as_text())), read_file(file.path));
    shell_.log("  " + file.path + " (sha256 " + file.sha256 + ")");
    return Dict{{"path", file.path},
                {"sha256", file.sha256},
                {"url", file.url},
                {"verified", file.verdict == sources::Verdict::verified},
                {"warnings", file.warnings}};
}

std::string RealExecutor::extract(const Value& action) {
    make_directories(action["to"].as_text());
    return sources::extract(action["path"].as_text(), action["to"].as_text(),
                            {.strip_components = static_cast<int>(action["strip_components"].integer_or(0))});
}

void RealExecutor::patch(const Value& action, const Environment& environment) {
    const std::string& folder = action["to"].as_text();
    sources::PatchOptions options{.options = action["options"].text_or(), .environment = environment};
    options.takes_overlong_hunks = contains(job_.settings.list("waive"), "overlong-hunk");
    options.confined_to = bound_of_patch(layout_, folder);
    if (action["level"].is_integer()) options.level = static_cast<int>(action["level"].as_integer());
    shell_.log(sources::apply_patch(action["path"].as_text(), folder, options).output);
}

Environment RealExecutor::load_modules(const Value& action) const {
    const Strings modules = action["modules"].texts();
    Strings paths = action["module_paths"].texts();
    const bool is_trial = !paths.empty() && is_within(paths.back(), layout_.work_dir);
    const bool reuses = !resources_.run.folder.empty() && (!is_trial || modules == Strings{job_.package.module});
    const std::string trial = is_trial ? paths.back() : "";
    if (reuses && is_trial) paths.pop_back();
    Environment environment = clean_;
    for (const std::string& path : paths) environment["MODULEPATH"].insert(0, path + ":");
    const std::string program = lmod::find_lmod(resources_.environment());
    lmod::LoadRequest request{program, modules, environment, resources_.environment()};
    if (!reuses) return lmod::load_as_in_shell(request);
    if (is_trial) request.clean["MODULEPATH"].insert(0, trial + ":");
    return lmod::load_as_in_shell(request, [&](Environment variables) {
        variables.insert(environment.begin(), environment.end());
        const lmod::LoadCache cache(program, resources_.run.folder, std::move(variables));
        return is_trial ? cache.load_on_trial(modules.front(), trial, job_.settings.all_modules_path())
                        : cache.load(modules);
    });
}

}  // namespace blocksmith::engine
