#include "engine/steps/hooks.hpp"

#include "engine/steps/shell_templates.hpp"
#include "system/lists.hpp"

namespace blocksmith::engine {
namespace {

void sign_uniquely(Actions& actions, const std::string& author) {
    sign(actions, author);
    if (actions.size() < 2) return;
    std::set<std::string> taken;
    std::map<std::string, int> repeats;
    for (Action& action : actions) {
        const std::string wanted = action.id;
        while (!taken.insert(action.id).second) action.id = wanted + "." + std::to_string(++repeats[wanted] + 1);
    }
}

void call_hook(Unit& unit, Actions& actions, const std::string& author, const std::function<List(const List&)>& call) {
    const StepName step = unit.session.step;
    const List sent = to_plugin(actions), returned = call(sent);
    if (returned == sent) return;
    std::map<std::string, std::size_t> places;
    for (const Action& action : actions) places.emplace(action.id, places.size());
    std::vector<bool> is_kept(actions.size());
    Actions edited;
    for (const Value& value : returned) {
        Action& action = edited.emplace_back(parse_action(value, step, author));
        const auto place = places.find(action.id);
        if (place == places.end()) continue;
        is_kept[place->second] = true;
        if (sent[place->second] == value) continue;
        action.edited_by = actions[place->second].edited_by;
        action.edited_by.push_back(author);
    }
    for (std::size_t place = 0; place < actions.size(); ++place) {
        if (is_kept[place]) continue;
        unit.session.transcript.decide(name_of(step) + ": " + describe_action(actions[place]), "removed",
                                       "a hook removed this action", "", author);
    }
    sign_uniquely(edited, author);
    actions = std::move(edited);
}

}  // namespace

void apply_hooks(Unit& unit, Actions& actions) {
    sign_uniquely(actions, "engine");
    const std::string step = name_of(unit.session.step);
    for (const resolve::Effect* effect : unit.effects()) {
        const std::optional<resolve::ScriptHook>& script = effect->build.script;
        if (!script || !contains(script->steps, unit.session.step)) continue;
        const std::string author = "hook " + effect->rule;
        const auto call = [&](const List& sent) { return call_script(unit, *effect, *script, sent); };
        if (auto failure = catch_error([&] { call_hook(unit, actions, author, call); })) {
            failure->message = join_words({"the script", author, "failed in the step", step + ":", failure->message});
            throw Error(*failure);
        }
    }
    const plugins::Registry& registry = unit.session.resources.registry;
    for (const plugins::Hook& hook : registry.hooks) {
        if (!hook.steps.empty() && !contains(hook.steps, step)) continue;
        const std::string author = "hook " + hook.name;
        const auto answer = [&](const Value& query) { return unit.chain.answer(query, author); };
        call_hook(unit, actions, author,
                  [&](const List& sent) { return registry.call_hook(hook, step, sent, answer); });
    }
}

void add_rule_commands(Unit& unit, Actions& actions) {
    Actions first;
    for (const resolve::Effect* effect : unit.own_effects()) {
        for (const auto& [by_step, added] :
             {std::pair{&effect->build.before, &first}, {&effect->build.after, &actions}}) {
            const auto commands = by_step->find(name_of(unit.session.step));
            if (commands == by_step->end()) continue;
            for (const std::string& command : commands->second) {
                const Value expanded = unit.expand(with_quoted_paths(command, unit.templates));
                added->push_back(
                    {.kind = action::Run{{expanded.as_text()}}, .why = effect->why, .by = effect->author()});
            }
        }
    }
    actions.insert(actions.begin(), first.begin(), first.end());
}

}  // namespace blocksmith::engine
