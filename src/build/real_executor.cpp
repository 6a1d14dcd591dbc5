#include "build/real_executor.hpp"

#include "build/actions.hpp"
#include "build/fetching.hpp"
#include "build/file_actions.hpp"
#include "build/library_check.hpp"
#include "build/looking.hpp"
#include "build/redaction.hpp"
#include "build/testing.hpp"
#include "lmod/load.hpp"
#include "sources/extract.hpp"
#include "sources/patch.hpp"
#include "store/permissions.hpp"
#include "suites/suite.hpp"
#include "system/signals.hpp"

#include <fmt/core.h>

namespace blocksmith::build {
namespace {

suites::Allowances allowances_in(const Value& table) {
    return {table["numerical"].integer_or(0), table["other"] == true ? -1 : table["other"].integer_or(0)};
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
      shell_(layout, resources, redactor_for(job, resources.environment())) {}

void RealExecutor::begin_step(const Value& step) {
    throw_if_interrupted();
    step_ = step;
    step_is_announced_ = false;
    const std::string child = step["extension"].text_or(step["component"].text_or());
    const std::string iteration =
        step["iteration"].truthy() ? fmt::format("(iteration {})", step["iteration"].as_integer() + 1) : "";
    step_.set("label", join_words({step["name"].as_text(), child, iteration}));
    notify_(Dict{{"event", "at"},
                 {"step", step_["label"]},
                 {"place", fmt::format("in the step {}, with the easyblock {} ({})", step_["label"].as_text(),
                                       step["easyblock"].as_text(), step["plugin"].as_text())}});
}

std::optional<Value> RealExecutor::look(const Value& query, const Environment& environment) {
    return look_at_system(query, environment);
}

Outcome RealExecutor::perform(const Value& action, const Environment& environment) {
    throw_if_interrupted();
    if (!step_is_announced_) {
        shell_.log("== " + step_["label"].as_text());
        notify_(Dict{{"event", "step"}, {"step", step_["label"]}});
        step_is_announced_ = true;
    }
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
    }
    return outcome;
}

void RealExecutor::run(const Value& action, const Environment& environment, Outcome& outcome) {
    Shell::Result result = shell_.run(action["command"].as_text(), action, environment);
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
    // Later commands only retry or try excluded tests, so the first that fails shows what happened.
    std::optional<Error> first_failure;
    outcome.tests = suites::run_suite(suite, policy, scratch, [&](const std::string& command) {
        Shell::Result result = shell_.run(command, action, environment);
        if (!result.exit.ok() && !first_failure) first_failure = shell_.failure("", action, environment);
        outcome.output = result.output;
        return suites::ShellResult{result.exit, std::move(result.output)};
    });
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
        notify_(Dict{{"event", "say"}, {"text", action["text"]}});
    } else if (kind == "create_install_dir") {
        transaction_.clear_install_dir();
        make_directories(action["create"].truthy() ? layout_.place.install_dir
                                                   : parent_path(layout_.place.install_dir));
    } else if (kind == "expect_libraries") {
        const LibraryVerdict verdict = check_libraries(action, layout_.place.install_dir, environment);
        for (const std::string& warning : verdict.warnings)
            notify_(Dict{{"event", "say"}, {"text", "warning: " + warning}});
        if (!verdict.problems.empty()) throw Error::failure(join(verdict.problems, "\n"));
    } else if (!kind.starts_with("expect_")) {
        perform_file_action(action);
        if (action["_is_module"].truthy()) store::make_loadable(action["path"].as_text());
    } else if (const std::string problem = unmet_expectation(action, layout_.place.install_dir); !problem.empty()) {
        throw Error::failure(problem);
    }
}

Value RealExecutor::fetch(const Value& action) {
    const Settings& settings = job_.settings;
    sources::ObtainOptions options{
        {resources_.environment(), sources::parse_http_headers(settings.list("http-header-fields-urlpat"))},
        settings.flag("ignore-checksums"),
        settings.flag("force-download")};
    options.download.progress = [&](const sources::Progress& progress) {
        const std::string total =
            progress.total > 0 ? fmt::format(" of {:.1f}", static_cast<double>(progress.total) / 1e6) : "";
        notify_(Dict{{"event", "progress"},
                     {"text", fmt::format("{}: {:.1f}{} MB", base_name(action["name"].as_text()),
                                          static_cast<double>(progress.received) / 1e6, total)}});
    };
    sources::Obtained file = sources::obtain(source_of(action), places_of(job_), options);
    // The plan has said that already.
    if (file.verdict == sources::Verdict::no_checksum && !file.warnings.empty()) file.warnings.pop_back();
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
    options.confined_to = layout_.build_dir;
    for (const std::string& other : {layout_.work_dir, layout_.place.install_dir}) {
        if (is_within(folder, other)) options.confined_to = other;
    }
    if (action["level"].is_integer()) options.level = static_cast<int>(action["level"].as_integer());
    shell_.log(sources::apply_patch(action["path"].as_text(), folder, options).output);
}

Environment RealExecutor::load_modules(const Value& action) const {
    Environment environment = clean_;
    for (const std::string& path : action["module_paths"].texts()) environment["MODULEPATH"].insert(0, path + ":");
    return lmod::load(lmod::find_lmod(resources_.environment()), action["modules"].texts(), environment);
}

}  // namespace blocksmith::build
