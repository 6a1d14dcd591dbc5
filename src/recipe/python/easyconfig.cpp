#include "recipe/python/easyconfig.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/python/constants.hpp"
#include "recipe/python/interpreter.hpp"
#include "recipe/python/parser.hpp"
#include "recipe/python/trust.hpp"
#include "system/lists.hpp"

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

constexpr std::string_view arch_prefix = "arch=";

void set_key(Node& node, std::string_view key, Place place) {
    node.key = key;
    node.key_line = place.line;
    node.key_column = place.column;
}

bool is_by_arch(const Object& dict) {
    const auto names_arch = [](const Object& key) { return key.text.starts_with(arch_prefix); };
    return dict.truthy() && std::ranges::all_of(dict.items(), names_arch);
}

/// Whether it is what a parameter can hold: no function or module, and no key but text.
bool is_data(Runtime& runtime, const Object& object) {
    runtime.spend_steps(1);
    if (!object.is_container()) return !object.is(Type::function) && !object.is(Type::module);
    const Level level = runtime.descend();
    const Container& container = *object.container;
    const auto holds_data = [&](const Object& item) { return is_data(runtime, item); };
    if (!object.is(Type::dict)) return std::ranges::all_of(container.items, holds_data);
    return std::ranges::all_of(container.items, [](const Object& key) { return key.is(Type::text); }) &&
           std::ranges::all_of(container.values, holds_data);
}

void fill(Runtime& runtime, Node& node, const Object& object);

void fill_table(Runtime& runtime, Node& node, const Object& dict) {
    node.shape = Node::Shape::table;
    const bool by_arch = is_by_arch(dict);
    if (by_arch) add_entry(node, "by_arch", node_like(node, Node::Shape::table));
    std::vector<Node>& entries = by_arch ? node.children[0].children : node.children;
    entries.resize(dict.items().size());
    for (std::size_t at = 0; at < entries.size(); ++at) {
        const Object& key = dict.items()[at];
        runtime.here = key.place;
        if (!key.is(Type::text)) runtime.fail("the keys in a parameter must be text, not of type " + key.type_name());
        runtime.spend_memory(key.text.size());
        set_key(entries[at], by_arch ? machine_name(key.text.substr(arch_prefix.size())) : key.text, key.place);
        fill(runtime, entries[at], dict.container->values[at]);
    }
}

/// A value that is used in several places is copied to each, so the copies count against the limit too.
void fill(Runtime& runtime, Node& node, const Object& object) {
    runtime.here = object.place;
    runtime.spend_memory(sizeof(Node) + object.text.size());
    node.line = object.place.line;
    node.column = object.place.column;
    switch (object.type) {
        case Type::none: return;
        case Type::boolean: node.scalar = object.truthy(); return;
        case Type::integer: node.scalar = object.integer; return;
        case Type::real: node.scalar = object.real; return;
        case Type::text: node.scalar = object.text; return;
        case Type::function: runtime.fail("a parameter cannot hold a function", "call it, with ()");
        case Type::module: runtime.fail("a parameter cannot hold " + std::string(object.text));
        default: break;
    }
    const Level level = runtime.descend();
    runtime.require_room(object.items().size(), sizeof(Node));
    if (object.is(Type::dict)) return fill_table(runtime, node, object);
    node.shape = object.is(Type::tuple) ? Node::Shape::tuple : Node::Shape::list;
    const std::size_t first = object.container->taken;
    node.children.resize(object.items().size() - first);
    for (std::size_t at = 0; at < node.children.size(); ++at)
        fill(runtime, node.children[at], object.items()[first + at]);
}

bool is_private(std::string_view name) {
    return name.starts_with("local_") || name.starts_with('_') || (name.size() == 1 && is_letter(name[0])) ||
           is_constant(name);
}

Node collect_parameters(Interpreter& interpreter, const Object& names, IsParameter is_parameter) {
    Node root{.shape = Node::Shape::table};
    Node variables{.shape = Node::Shape::table};
    root.children.reserve(names.items().size() + 1);
    for (std::size_t at = 0; at < names.items().size(); ++at) {
        const Object& name = names.items()[at];
        const Object& value = names.container->values[at];
        if (!name.is(Type::text) || is_private(name.text)) continue;
        interpreter.here = name.place;
        const bool is_variable =
            (interpreter.is_variable(name.text) || (value.is(Type::function) && value.function->definition)) &&
            !is_parameter(name.text);
        if (is_variable && !is_data(interpreter, value)) continue;
        Node& entry = (is_variable ? variables : root).children.emplace_back();
        set_key(entry, name.text, name.place);
        fill(interpreter, entry, value);
    }
    if (!variables.children.empty()) add_entry(root, "local_variables", std::move(variables));
    return root;
}

void add_variable(Easyconfig& easyconfig, const std::string& name, const Position& position) {
    easyconfig.variables.push_back(name);
    easyconfig.host_values.emplace_back("$" + name, position);
}

Easyconfig evaluate_ourselves(std::string_view text, const std::string& file, const ReadOptions& options,
                              IsParameter is_parameter, Findings& findings) {
    Source source(text, file);
    const Syntax program = Parser(source).file();
    Interpreter interpreter(source, options, findings);
    const Object names = interpreter.run(program);
    Easyconfig easyconfig{{file, collect_parameters(interpreter, names, is_parameter)}, interpreter.host_values()};
    for (const auto& [name, position] : interpreter.variables_read()) add_variable(easyconfig, name, position);
    return easyconfig;
}

void require_python(Error need, const std::string& file, const ReadOptions& options) {
    if (!options.python) throw std::move(need).with_context("Python could read it, but --python-easyconfigs is off");
    if (is_from_forge(file) && !options.runs_forge_files)
        throw std::move(need).with_context("Python could read it, but only a build runs the file of a pull request");
}

/// Those of the literals are not the file's.
void forget_columns(Node& node) {
    node.column = node.key_column = 0;
    for (Node& child : node.children) forget_columns(child);
}

Easyconfig evaluate_in_python(const Error& need, std::string_view text, const std::string& file,
                              const ReadOptions& options, IsParameter is_parameter, Findings& findings) {
    require_python(need, file, options);
    const PythonReading reading = options.python(text, file, options);
    findings.push_back(
        {Severity::note, "read-by-python", "Python runs this file, since " + need.message, need.position});
    append(findings, reading.findings);
    Easyconfig easyconfig = evaluate_ourselves(reading.literals, file, options, is_parameter, findings);
    forget_columns(easyconfig.document.root);
    easyconfig.host_values.emplace_back("running it in Python", need.position);
    const Environment given = environment_for(file, options);
    for (const auto& [name, line] : reading.variables) {
        add_variable(easyconfig, name, {file, line});
        if (options.environment && options.environment->contains(name) && !given.contains(name))
            findings.push_back(withheld_secret(name, {file, line}));
    }
    return easyconfig;
}

}  // namespace

Easyconfig evaluate_easyconfig(std::string_view text, const std::string& file, const ReadOptions& options,
                               IsParameter is_parameter, Findings& findings) {
    const std::size_t earlier = findings.size();
    try {
        return evaluate_ourselves(text, file, options, is_parameter, findings);
    } catch (const NeedsPython& need) {
        findings.resize(earlier);
        return evaluate_in_python(need, text, file, options, is_parameter, findings);
    }
}

}  // namespace blocksmith::recipe::python
