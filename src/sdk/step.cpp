#include <blocksmith/step.hpp>

namespace blocksmith {

Step::Step(const blocksmith_engine& engine, Value message)
    : Context(engine, std::move(message)), state_(this->message()["state"]) {
    take_actions(this->message()["actions"]);
}

const std::string& Step::step_name() const {
    return message()["name"].as_text();
}
int Step::round() const {
    return decode<int>(message()["round"]);
}

void Step::take_actions(const Value& actions) {
    for (const Value& action : actions.items()) actions_.emplace_back(action.as_dict());
}

Dict Step::reply() const {
    List actions;
    actions.reserve(actions_.size());
    for (const Action& action : actions_) actions.emplace_back(action.fields());
    Dict reply{{"state", state_}, {"again", again_}};
    reply.append("actions", std::move(actions));  // a list in braces would be copied
    return reply;
}

Action& Step::add(Text kind, const Dict& fields) {
    Dict all;
    all.reserve(fields.size() + 4);  // for what is set later, such as a reason
    all.append("kind", kind);
    all.update(fields);
    return actions_.emplace_back(std::move(all));
}

Action& Step::action(Text id) {
    for (Action& action : actions_) {
        if (action.id() == id) return action;
    }
    throw std::runtime_error("no action has the id '" + std::string(id) + "'");
}

void Step::parent(const Dict& parameters) {
    take_actions(ask({{"ask", "parent"}, {"step", step_name()}, {"parameters", parameters}})["value"]);
}

void Step::parent_step(Text easyblock, Text step, const Dict& parameters) {
    take_actions(
        ask({{"ask", "parent"}, {"easyblock", easyblock}, {"step", step}, {"parameters", parameters}})["value"]);
}

Answer<CommandResult> Step::result(Text id) {
    const Value reply = ask({{"ask", "result"}, {"id", id}});
    return {decode<CommandResult>(reply["value"]), !reply["unknown"].truthy()};
}

}  // namespace blocksmith
