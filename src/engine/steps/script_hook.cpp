#include "engine/steps/hooks.hpp"

#include "system/process.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr std::size_t max_hook_output = std::size_t{16} << 20;
constexpr std::size_t max_edits = 10'000;

List::iterator find_action(List& actions, const Value& id) {
    return std::ranges::find_if(actions, [&](const Value& action) { return action["id"] == id; });
}

void apply_edit(const Value& edit, List& actions) {
    const auto at = [&](const char* key) {
        const auto found = find_action(actions, edit[key]);
        if (found == actions.end()) throw Error::failure("no action has the id " + to_json(edit[key]));
        return found;
    };
    const auto has_keys = [&](const Strings& keys) {
        return edit.as_dict().size() == keys.size() &&
               std::ranges::all_of(keys, [&](const auto& key) { return edit.as_dict().contains(key); });
    };
    if (has_keys({"change", "set"})) {
        Value& action = *at("change");
        Dict variables = action["env"].entries();
        variables.update(edit["set"]["env"].entries());
        action.as_dict().update(edit["set"].as_dict());
        if (!variables.empty()) action.set("env", variables);
    } else if (has_keys({"remove"})) {
        actions.erase(at("remove"));
    } else if (has_keys({"add", "before"})) {
        actions.insert(at("before"), edit["add"]);
    } else if (has_keys({"add", "after"})) {
        actions.insert(at("after") + 1, edit["add"]);
    } else if (has_keys({"add"})) {
        actions.push_back(edit["add"]);
    } else {
        throw Error::failure("an edit is {change, set}, {remove} or {add, before or after}, not " + to_json(edit));
    }
}

/// Ends a script as soon as it has printed too much.
Captured capture_script(const Command& command) {
    Captured result;
    const auto into = [](std::string& text) {
        return [&text](std::string_view chunk) {
            if (text.append(chunk).size() > max_hook_output)
                throw Error::failure("it printed more than " + std::to_string(max_hook_output >> 20) + " MiB");
        };
    };
    result.exit = run_command(command, into(result.output), into(result.errors));
    return result;
}

Value ask_script(Unit& unit, const resolve::ScriptHook& script, const List& actions) {
    const Session& session = unit.session;
    const Value input = Dict{{"format", 1},
                             {"step", encode(session.step)},
                             {"unit", encode(unit.facts())},
                             {"parameters", recipe::expand(unit.parameters, unit.templates)},
                             {"dependencies", encode(session.dependencies())},
                             {"toolchain", encode(session.toolchain.facts)},
                             {"host", encode(session.job.host)},
                             {"actions", actions}};
    const Command command{{"/bin/bash", "-c", script.command},
                          session.clean,
                          script.directory,
                          to_json(input) + "\n",
                          script.time_limit_seconds};
    const Captured result = capture_script(command);
    if (!result.exit.ok())
        throw Error::failure("it " + result.exit.describe())
            .with_context(std::string(trim(result.errors.substr(0, 4096))));
    Value reply = Dict();
    if (const auto problem =
            catch_error([&] { reply = trim(result.output).empty() ? reply : parse_json(result.output); })) {
        throw Error::failure("what it printed is not JSON: " + problem->message)
            .with_suggestion("print messages to standard error");
    }
    if (!reply.is_dict()) throw Error::failure("what it prints must be a JSON object, such as {\"edits\": []}");
    return reply;
}

}  // namespace

List call_script(Unit& unit, const resolve::Effect& effect, const resolve::ScriptHook& script, List actions) {
    const Value reply = ask_script(unit, script, actions);
    for (const std::string& key : reply.as_dict().keys()) {
        if (key != "edits" && key != "findings")
            throw Error::failure("its reply may have edits and findings, not '" + key + "'");
    }
    if (reply["edits"].items().size() > max_edits)
        throw Error::failure("it made more than " + std::to_string(max_edits) + " edits, which is the limit");
    for (const Value& edit : reply["edits"].items()) apply_edit(edit, actions);
    for (const Value& item : reply["findings"].items()) {
        if (!item["message"].is_text() || !contains(Strings{"error", "warning", "note"}, item["severity"].text_or()))
            throw Error::failure("a finding needs a message and the severity error, warning or note, not " +
                                 to_json(item));
        const Strings known{"severity", "message", "id"};
        for (const std::string& key : item.as_dict().keys()) {
            if (!contains(known, key))
                throw Error::failure("a finding has no field '" + key + "'").with_suggestion(did_you_mean(key, known));
        }
        const std::string id = item["id"].text_or();
        unit.report(decode<Severity>(item["severity"]), id.empty() ? effect.rule : id, item["message"].as_text());
    }
    return actions;
}

}  // namespace blocksmith::engine
