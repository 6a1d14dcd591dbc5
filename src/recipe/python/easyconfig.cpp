#include "recipe/python/easyconfig.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/python/constants.hpp"
#include "recipe/python/interpreter.hpp"
#include "recipe/python/parser.hpp"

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

/// Whether it is what a parameter can hold: no function, and no key but text.
bool is_data(Runtime& runtime, const Object& object) {
    runtime.spend_steps(1);
    if (!object.is_container()) return !object.is(Type::function);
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

}  // namespace

Easyconfig evaluate_easyconfig(std::string_view text, const std::string& file, const ReadOptions& options,
                               IsParameter is_parameter, Findings& findings) {
    Source source(text, file);
    const Syntax program = Parser(source).file();
    Interpreter interpreter(source, options, findings);
    const Object names = interpreter.run(program);
    return {{file, collect_parameters(interpreter, names, is_parameter)}, interpreter.host_values()};
}

}  // namespace blocksmith::recipe::python
