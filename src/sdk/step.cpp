#include <blocksmith/step.hpp>

namespace blocksmith {

using Text = std::string_view;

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
    for (const Action& action : actions_) actions.emplace_back(action.fields());
    return {{"actions", std::move(actions)}, {"state", state_}, {"again", again_}};
}

Action& Step::add(Text kind, const Dict& fields) {
    Dict all{{"kind", kind}};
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

Action& Step::run(Text command) {
    return add("run", {{"command", command}});
}
Action& Step::test(Text suite, Text runner, Text command) {
    return add("test", {{"suite", suite}, {"runner", runner}, {"command", command}});
}
Action& Step::copy(Text from, Text to) {
    return add("copy", {{"from", from}, {"to", to}});
}
Action& Step::copy_matches(Text folder, Text pattern, Text to) {
    return copy(folder, to).with("pattern", pattern);
}
Action& Step::move(Text from, Text to) {
    return add("move", {{"from", from}, {"to", to}});
}
Action& Step::remove(Text path) {
    return add("remove", {{"path", path}});
}
Action& Step::make_directory(Text path) {
    return add("make_directory", {{"path", path}});
}
Action& Step::symlink(Text target, Text link) {
    return add("symlink", {{"target", target}, {"path", link}});
}
Action& Step::make_executable(Text path) {
    return add("make_executable", {{"path", path}});
}
Action& Step::write(Text path, Text text) {
    return add("write", {{"path", path}, {"text", text}});
}
Action& Step::edit(Text path, Text pattern, Text replacement) {
    return add("edit", {{"path", path}, {"pattern", pattern}, {"replacement", replacement}});
}
Action& Step::fix_shebang(Text folder, Text pattern, Text language) {
    return add("fix_shebang", {{"path", folder}, {"pattern", pattern}, {"language", language}});
}
Action& Step::empty_install_dir() {
    return add("create_install_dir", {{"path", install_dir()}, {"create", true}});
}
Action& Step::fetch(Text name) {
    return add("fetch", {{"name", name}, {"role", "source"}});
}
Action& Step::extract(Text archive, Text directory) {
    return add("extract", {{"path", archive}, {"to", directory}});
}
Action& Step::patch(Text file, Text directory) {
    return add("patch", {{"path", file}, {"to", directory}});
}
Action& Step::change_directory(Text path) {
    return add("change_directory", {{"path", path}});
}
Action& Step::set_variable(Text name, Text value) {
    return add("set_variable", {{"name", name}, {"value", value}});
}
Action& Step::unset_variable(Text name) {
    return add("unset_variable", {{"name", name}});
}
Action& Step::prepend_variable(Text name, Text path) {
    return add("prepend_variable", {{"name", name}, {"value", path}});
}
Action& Step::say(Text text) {
    return add("say", {{"text", text}});
}

Action& Step::set_parameter(Text name, Value value) {
    return add("set_parameter", {{"name", name}, {"value", std::move(value)}});
}
Action& Step::set_template(Text name, Text value) {
    return add("set_template", {{"name", name}, {"value", value}});
}
Action& Step::add_source(Value source, Value checksum) {
    return add("add_source", {{"value", std::move(source)}, {"checksum", std::move(checksum)}});
}
Action& Step::add_patch(Value patch, Value checksum) {
    return add("add_patch", {{"value", std::move(patch)}, {"checksum", std::move(checksum)}});
}
Action& Step::add_iteration(Dict parameters) {
    return add("add_iteration", {{"parameters", std::move(parameters)}});
}
Action& Step::add_component(Text name, Text version, Dict parameters) {
    return add("add_component", {{"name", name}, {"version", version}, {"parameters", std::move(parameters)}});
}
Action& Step::add_extension(Text name, Text version, Dict parameters) {
    return add("add_extension", {{"name", name}, {"version", version}, {"parameters", std::move(parameters)}});
}

Action& Step::expect_file(const Strings& alternatives) {
    return add("expect_file", {{"any", alternatives}});
}
Action& Step::expect_directory(const Strings& alternatives) {
    return add("expect_directory", {{"any", alternatives}});
}
Action& Step::probe(Text name, Text command) {
    return add("probe", {{"name", name}, {"command", command}});
}

Action& Step::module_variable(Text name, Text value) {
    return add("module_variable", {{"name", name}, {"value", value}});
}
Action& Step::module_path(Text name, Text pattern) {
    return add("module_path", {{"name", name}, {"pattern", pattern}});
}
Action& Step::module_help(Text title, Text text) {
    return add("module_help", {{"title", title}, {"text", text}});
}
Action& Step::module_lua(Text code) {
    return add("module_lua", {{"text", code}});
}
Action& Step::module_alias(Text target) {
    return add("module_alias", {{"target", target}});
}
Action& Step::module_thread_limits() {
    return add("module_thread_limits");
}

}  // namespace blocksmith
