#include "tree/replay.hpp"

#include "engine/actions/file_actions.hpp"
#include "engine/actions/linking.hpp"
#include "engine/actions/planned_step.hpp"
#include "engine/steps/probes.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::tree {
namespace {

constexpr double command_seconds = 1800;
constexpr std::size_t kept_output = std::size_t{64} << 10;

struct Ran {
    Exit exit;
    std::string output;  ///< its end
};

Ran run_recorded(const Value& action, Environment environment, const std::string& directory) {
    for (const auto& [name, value] : action["env"].entries()) {
        // A plan spells a prepended path as VALUE:$NAME.
        std::string text = to_display(value);
        if (const std::string rest = ":$" + name; text.ends_with(rest)) {
            text.resize(text.size() - rest.size());
            if (!value_of(environment, name).empty()) text += ":" + environment[name];
        }
        environment[name] = text;
    }
    Ran ran;
    ran.exit = run_command({{"/bin/bash", "-c", action["command"].as_text()},
                            environment,
                            directory,
                            action["input"].text_or(),
                            command_seconds},
                           [&](std::string_view text) {
                               if (ran.output.size() > 2 * kept_output)
                                   ran.output.erase(0, ran.output.size() - kept_output);
                               ran.output += text;
                           });
    return ran;
}

class SanityReplay {
public:
    SanityReplay(const store::Place& place, Value check, const std::string& data_dir, const LoadBeside& load)
        : place_(place), check_(std::move(check)), data_dir_(data_dir), load_(load) {}

    Value run() {
        for (const Value& recorded : check_["actions"].items()) {
            const Value action = moved(recorded);
            const std::string obstacle = obstacle_to(action);
            if (!obstacle.empty()) {
                not_run_.push_back(engine::describe_action(decode<engine::Action>(recorded)) + ": " + obstacle);
            } else if (const auto error = catch_error([&] { perform(action); })) {
                failed_.push_back(join_words({error->message, join(error->context, " ")}));
            }
            throw_if_interrupted();
        }
        return Dict{{"passed", passed_}, {"failed", failed_}, {"not_run", not_run_}};
    }

private:
    /// With today's folders in place of the build's.
    Value moved(const Value& value) const {
        if (value.is_text()) {
            return replace_all(replace_all(value.as_text(), check_["work_dir"].as_text(), scratch_.path()),
                               check_["data_dir"].as_text(), data_dir_);
        }
        Value copy = value;
        if (copy.is_list()) {
            for (Value& item : copy.as_list()) item = moved(item);
        } else if (copy.is_dict()) {
            for (Entry& entry : copy.as_dict()) entry.value = moved(entry.value);
        }
        return copy;
    }

    std::string obstacle_to(const Value& action) const {
        const std::string &kind = action["kind"].as_text(), command = action["command"].text_or();
        if (kind == "load_modules" || kind.starts_with("expect_") || is_passed_over(kind)) return "";
        const std::string named = join({command, action["directory"].text_or(), action["from"].text_or()}, " ");
        if (check_["build_dir"].is_text() && contains(named, check_["build_dir"].as_text()))
            return "it needs the build folder";
        if (contains(command + action["input"].text_or(), "***")) return "it holds a secret, which no record keeps";
        if (!command.empty()) return action["may_fail"].truthy() ? "only its easyblock can judge the result" : "";
        const bool stays_inside = is_within(action["to"].text_or(action["path"].text_or()), scratch_.path());
        return stays_inside && kind != "move" ? "" : "verify changes no file";
    }

    // Each command carries its own variables and folder, and no record keeps secrets.
    static bool is_passed_over(const std::string& kind) {
        return kind.ends_with("_variable") || kind == "change_directory" || kind == "say" ||
               kind == "expect_no_secrets";
    }

    void perform(const Value& action) {
        const std::string& kind = action["kind"].as_text();
        if (kind == "load_modules") {
            Strings beside = action["modules"].texts();
            if (!beside.empty()) beside.pop_back();
            environment_ = load_(beside);
        } else if (kind == "expect_file" || kind == "expect_directory") {
            const std::string problem = engine::unmet_expectation(decode<engine::Action>(action), place_.install_dir);
            if (!problem.empty()) throw Error::failure(problem);
            ++passed_;
        } else if (kind == "expect_libraries") {
            Strings problems;
            // The rest of the install has been looked at already.
            for (const Finding& finding : engine::check_linking(decode<engine::action::ExpectLibraries>(action),
                                                                place_.install_dir, environment_, false)) {
                if (finding.severity == Severity::error) problems.push_back(replace_all(finding.message, "\n", "; "));
            }
            if (!problems.empty()) throw Error::failure(join(problems, "; "));
            ++passed_;
        } else if (action["command"].is_text()) {
            const Ran ran = run_recorded(action, environment_, action["directory"].text_or(scratch_.path()));
            const std::string_view output = trim(ran.output);
            if (!ran.exit.ok())
                throw Error::failure(
                    "'" + action["command"].as_text() + "' " + ran.exit.describe() +
                    (output.empty() ? "" : ": " + std::string(output.substr(output.rfind('\n') + 1, 500))));
            ++passed_;
        } else if (!is_passed_over(kind)) {
            engine::perform_file_action(decode<engine::Action>(action));
        }
    }

    const store::Place& place_;
    const Value check_;
    const std::string& data_dir_;
    const LoadBeside& load_;
    const TemporaryDirectory scratch_;
    Environment environment_;
    int passed_ = 0;
    Strings failed_;
    Strings not_run_;
};

}  // namespace

Value repeat_sanity_check(const store::Place& place, const std::string& data_dir, const LoadBeside& load) {
    const std::string file = join_path(place.record_dir(), "sanity-check.json");
    Value check;
    if (const auto error = catch_error([&] { check = parse_json(read_file(file)); }))
        throw Error::failure("the sanity check in " + file + " is lost: " + error->message);
    if (check["format"] != 1) throw Error::failure(file + " needs a newer release");
    return SanityReplay(place, std::move(check), data_dir, load).run();
}

Value repeat_probe(const Value& probe, Environment environment) {
    if (probe["command"].is_none()) return probe;  // it cannot run on any node
    const TemporaryDirectory folder;
    Ran ran = run_recorded(probe, std::move(environment), folder.path());
    if (ran.exit.timed_out || (!ran.exit.ok() && trim(ran.output).empty())) ran.output = "it " + ran.exit.describe();
    return encode(engine::probe_result(probe["name"].as_text(), ran.exit.timed_out ? 1 : ran.exit.code, ran.output));
}

}  // namespace blocksmith::tree
