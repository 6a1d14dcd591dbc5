#include "tree/replay.hpp"

#include "engine/actions/file_actions.hpp"
#include "engine/steps/probes.hpp"
#include "lmod/load.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::tree {
namespace {

namespace action = engine::action;
using engine::Action;

constexpr double command_seconds = 1800;
constexpr std::size_t kept_output = std::size_t{64} << 10;

/// Keeps only the end of its output.
Captured run_recorded(const action::ShellCommand& shell, Environment environment, const std::string& scratch) {
    for (const auto& [name, value] : shell.env) {
        // A plan spells a prepended path as VALUE:$NAME.
        std::string text = to_display(value);
        if (const std::string rest = ":$" + name; text.ends_with(rest)) {
            text.resize(text.size() - rest.size());
            if (!value_of(environment, name).empty()) text += ":" + environment[name];
        }
        environment[name] = text;
    }
    environment = lmod::with_module_command(environment, environment);
    Captured ran;
    const auto keep = [&](std::string_view text) {
        if (ran.output.size() > 2 * kept_output) ran.output.erase(0, ran.output.size() - kept_output);
        ran.output += text;
    };
    const std::string& folder = shell.directory.empty() ? scratch : shell.directory;
    ran.exit =
        run_command({{"/bin/bash", "-c", shell.command}, environment, folder, shell.input, command_seconds}, keep);
    return ran;
}

class SanityReplay {
public:
    SanityReplay(const store::Place& place, store::SanityCheck check, const std::string& data_dir,
                 const LoadBeside& load)
        : place_(place), check_(std::move(check)), data_dir_(data_dir), load_(load) {}

    SanityResult run() {
        result_.not_run = check_.not_kept;
        for (const Value& recorded : check_.actions) {
            Action action;
            if (catch_error([&] { action = decode<Action>(moved(recorded)); })) {
                result_.not_run.push_back(to_json(recorded) + ": this release does not know it");
            } else if (const std::string obstacle = obstacle_to(action); !obstacle.empty()) {
                result_.not_run.push_back(describe_action(decode<Action>(recorded)) + ": " + obstacle);
            } else if (const auto error = catch_error([&] { perform(action); })) {
                result_.failed.push_back(join_words({error->message, join(error->context, " ")}));
            }
            throw_if_interrupted();
        }
        return std::move(result_);
    }

private:
    /// With today's folders in place of the build's.
    Value moved(const Value& value) const {
        if (value.is_text()) {
            return replace_all(replace_all(value.as_text(), check_.work_dir, scratch_.path()), check_.data_dir,
                               data_dir_);
        }
        Value copy = value;
        if (copy.is_list()) {
            for (Value& item : copy.as_list()) item = moved(item);
        } else if (copy.is_dict()) {
            for (Entry& entry : copy.as_dict()) entry.value = moved(entry.value);
        }
        return copy;
    }

    std::string obstacle_to(const Action& action) const {
        if (action.is<action::LoadModules>() || action.is_expectation() || is_passed_over(action)) return "";
        const action::ShellCommand shell = action.shell() ? *action.shell() : action::ShellCommand();
        std::string named = shell.command + " " + shell.directory + " ";
        if (const auto* copy = action.as<action::Copy>()) named += copy->from;
        if (const auto* move = action.as<action::Move>()) named += move->from;
        if (check_.build_dir && contains(named, *check_.build_dir)) return "it needs the build directory";
        if (contains(shell.command + shell.input, "***")) return "it contains a secret, which no record keeps";
        if (!shell.command.empty()) return action.may_fail ? "only its easyblock can judge the result" : "";
        const bool stays_inside = is_within(action.destination(), scratch_.path());
        return stays_inside && !action.is<action::Move>() ? "" : "verify changes no file";
    }

    // Each command carries its own variables and folder, and no record keeps secrets.
    static bool is_passed_over(const Action& action) {
        return action.variable() ||
               action.is<action::ChangeDirectory, action::Say, action::PythonHook, action::ExpectNoSecrets>();
    }

    void perform(const Action& action) {
        if (is_passed_over(action)) return;
        if (const auto* load = action.as<action::LoadModules>()) {
            Strings beside = load->modules;
            if (!beside.empty()) beside.pop_back();
            environment_ = load_(beside);
        } else if (action.is_expectation() || action.shell()) {
            if (const std::string problem = problem_with(action); !problem.empty()) throw Error::failure(problem);
            ++result_.passed;
        } else {
            engine::perform_file_action(action);
        }
    }

    /// Empty if the check passes.
    std::string problem_with(const Action& action) const {
        if (const action::ShellCommand* shell = action.shell()) {
            const Captured ran = run_recorded(*shell, environment_, scratch_.path());
            const std::string_view output = trim(ran.output);
            if (ran.exit.ok()) return "";
            return "'" + shell->command + "' " + ran.exit.describe() +
                   (output.empty() ? "" : ": " + std::string(output.substr(output.rfind('\n') + 1, 500)));
        }
        const auto* libraries = action.as<action::ExpectLibraries>();
        if (!libraries) return engine::unmet_expectation(action, place_.install_dir);
        Strings problems;
        // The rest of the install has been looked at already.
        for (const Finding& finding : engine::check_linking(*libraries, place_.install_dir, environment_, false)) {
            if (finding.severity == Severity::error) problems.push_back(replace_all(finding.message, "\n", "; "));
        }
        return join(problems, "; ");
    }

    const store::Place& place_;
    const store::SanityCheck check_;
    const std::string& data_dir_;
    const LoadBeside& load_;
    const TemporaryDirectory scratch_;
    Environment environment_;
    SanityResult result_;
};

}  // namespace

SanityResult repeat_sanity_check(const store::Place& place, const std::string& data_dir, const LoadBeside& load) {
    const std::string file = store::sanity_check_file(place);
    store::SanityCheck check;
    if (const auto error = catch_error([&] { decode_into(parse_json(read_file(file)), check); }))
        throw Error::failure("the sanity check in " + file + " is lost: " + error->message);
    if (check.format != store::record_format) throw Error::failure(file + " needs a newer release");
    return SanityReplay(place, std::move(check), data_dir, load).run();
}

suites::Probe repeat_probe(const store::RecordedProbe& probe, Environment environment) {
    if (!probe.run) return probe.result;
    const TemporaryDirectory folder;
    Captured ran =
        run_recorded({.command = probe.run->command, .env = probe.run->env, .input = probe.run->input.value_or("")},
                     std::move(environment), folder.path());
    if (ran.exit.timed_out || (!ran.exit.ok() && trim(ran.output).empty())) ran.output = "it " + ran.exit.describe();
    return engine::probe_result(probe.result.name, ran.exit.timed_out ? 1 : ran.exit.code, ran.output);
}

}  // namespace blocksmith::tree
