#include "engine/steps/hooks.hpp"

#include "engine/actions/actions.hpp"
#include "engine/steps/queries.hpp"
#include "engine/steps/shell_templates.hpp"
#include "system/process.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace blocksmith::engine {
namespace {

constexpr std::size_t max_hook_output = std::size_t{16} << 20;
constexpr std::size_t max_edits = 10'000;

List::iterator find_action(List& actions, const Value& id) {
    return std::find_if(actions.begin(), actions.end(), [&](const Value& action) { return action["id"] == id; });
}

void make_ids_unique(List& actions) {
    std::set<std::string> taken;
    std::map<std::string, int> repeats;
    for (Value& action : actions) {
        const std::string wanted = action["id"].as_text();
        std::string id = wanted;
        while (!taken.insert(id).second) id = wanted + "." + std::to_string(++repeats[wanted] + 1);
        if (id != wanted) action.set("id", id);
    }
}

void take_edits(Unit& unit, List& actions, List edited, const std::string& author) {
    std::map<std::string, const Value*> by_id;
    for (const Value& action : actions) by_id.emplace(action["id"].as_text(), &action);
    std::set<std::string> kept;
    for (Value& action : edited) {
        const auto before = action["id"].is_text() ? by_id.find(action["id"].as_text()) : by_id.end();
        if (before == by_id.end()) continue;
        kept.insert(before->first);
        if (*before->second == action) continue;
        Value editors = (*before->second)["edited_by"];
        editors.push(author);
        action.set("edited_by", editors);
    }
    for (const Value& action : actions) {
        if (kept.contains(action["id"].as_text())) continue;
        unit.session.journal.decide(unit.session.step + ": " + describe_action(action), "removed",
                                    "a hook removed this action", "", author);
    }
    plugins::sign(edited, author);
    make_ids_unique(edited);
    actions = std::move(edited);
}

void apply_edit(const Value& edit, List& actions) {
    const auto at = [&](const char* key) {
        const auto found = find_action(actions, edit[key]);
        if (found == actions.end()) throw Error::failure("no action has the id " + to_json(edit[key]));
        return found;
    };
    const auto has_keys = [&](const Strings& keys) {
        return edit.as_dict().size() == keys.size() &&
               std::all_of(keys.begin(), keys.end(), [&](const auto& key) { return edit.as_dict().contains(key); });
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

Value ask_script(Unit& unit, const Value& script, const List& actions) {
    const Session& session = unit.session;
    const Value input = Dict{{"format", 1},
                             {"step", session.step},
                             {"unit", describe_unit(unit)},
                             {"parameters", recipe::expand(unit.parameters, unit.templates)},
                             {"dependencies", session.dependencies()},
                             {"toolchain", unit.answer(Dict{{"ask", "toolchain"}}, "")["value"]},
                             {"host", to_value(session.job.host)},
                             {"actions", actions}};
    const Command command{{"/bin/bash", "-c", script["command"].as_text()},
                          session.clean,
                          script["directory"].text_or(),
                          to_json(input) + "\n",
                          script["time_limit_seconds"].as_real()};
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

void run_script(Unit& unit, const Value& effect, List& actions) {
    const std::string author = "hook " + effect["rule"].as_text();
    auto failure = catch_error([&] {
        const Value reply = ask_script(unit, effect["script"], actions);
        for (const std::string& key : reply.as_dict().keys()) {
            if (key != "edits" && key != "findings")
                throw Error::failure("its reply may have edits and findings, not '" + key + "'");
        }
        if (reply["edits"].items().size() > max_edits)
            throw Error::failure("it made more than " + std::to_string(max_edits) + " edits, which is the limit");
        List edited = actions;
        for (const Value& edit : reply["edits"].items()) apply_edit(edit, edited);
        take_edits(unit, actions, std::move(edited), author);
        for (const Value& item : reply["findings"].items()) {
            if (!item["message"].is_text() ||
                !contains(Strings{"error", "warning", "note"}, item["severity"].text_or())) {
                throw Error::failure("a finding needs a message and the severity error, warning or note, not " +
                                     to_json(item));
            }
            const Finding finding = finding_from_value(item);
            unit.report(finding.severity, finding.id.empty() ? effect["rule"].as_text() : finding.id, finding.message);
        }
    });
    if (!failure) return;
    failure->message = "the script " + author + " failed in the step " + unit.session.step + ": " + failure->message;
    throw Error(*failure);
}

}  // namespace

void apply_hooks(Unit& unit, List& actions) {
    plugins::sign(actions, "engine");
    make_ids_unique(actions);
    const Session& session = unit.session;
    for (const Value* effect : unit.effects()) {
        if (contains((*effect)["script"]["steps"].texts(), session.step)) run_script(unit, *effect, actions);
    }
    const plugins::Registry& registry = session.resources.registry();
    for (const plugins::Hook& hook : registry.hooks) {
        if (!hook.steps.empty() && !contains(hook.steps, session.step)) continue;
        const std::string author = "hook " + hook.name;
        const Value message = Dict{{"message", "hook"},
                                   {"index", hook.index},
                                   {"hook", hook.name},
                                   {"name", session.step},
                                   {"actions", actions}};
        const Value reply = registry.libraries[hook.library].call(
            message, [&](const Value& query) { return unit.chain.answer(query, author); }, author);
        if (reply["again"].truthy())
            throw Error::failure(author + " asked to be called again, which only an easyblock can");
        take_edits(unit, actions, reply["actions"].items(), author);
    }
}

void add_rule_commands(Unit& unit, List& actions) {
    List before;
    for (const Value* effect : unit.own_effects()) {
        for (const std::string when : {"before", "after"}) {
            for (const std::string& command : (*effect)[when][unit.session.step].texts()) {
                (when == "before" ? before : actions)
                    .push_back(make_action("run", {{"command", unit.expand(with_quoted_paths(command, unit.templates))},
                                                   {"why", (*effect)["why"]},
                                                   {"by", "rule " + (*effect)["rule"].as_text()}}));
            }
        }
    }
    actions.insert(actions.begin(), before.begin(), before.end());
}

}  // namespace blocksmith::engine
