#include "document/node.hpp"

#include <algorithm>

namespace blocksmith {

const Node* Node::find(std::string_view name) const {
    if (!is_table()) return nullptr;
    const char first = name.empty() ? '\0' : name.front();  // spares most calls of memcmp()
    for (const Node& child : children) {
        if (child.key.size() == name.size() && child.key[0] == first && child.key == name) return &child;
    }
    return nullptr;
}

const char* Node::describe() const {
    return blocksmith::describe(is_table() ? Value::Kind::dict : is_sequence() ? Value::Kind::list : scalar.kind());
}

Value to_value(const Node& node) {
    if (node.is_table()) {
        Dict entries;
        for (const Node& child : node.children) entries.append(child.key, to_value(child));
        return entries;
    }
    if (!node.is_sequence()) return node.scalar;
    List items;
    items.reserve(node.children.size());
    for (const Node& child : node.children) items.push_back(to_value(child));
    return items;
}

Node to_node(const Value& value) {
    Node node;
    if (value.is_dict()) {
        node.shape = Node::Shape::table;
        for (const auto& [key, entry] : value.as_dict()) node.children.emplace_back(to_node(entry)).key = key;
    } else if (value.is_list()) {
        node.shape = Node::Shape::list;
        for (const Value& item : value.as_list()) node.children.push_back(to_node(item));
    } else {
        node.scalar = value;
    }
    return node;
}

Node node_like(const Node& model, Node::Shape shape) {
    return {shape, {}, {}, model.key, model.line, model.column, model.key_line, model.key_column};
}

Node node_like(const Node& model, Value scalar) {
    Node node = node_like(model, Node::Shape::scalar);
    node.scalar = std::move(scalar);
    return node;
}

void replace_content(Node& node, Node content) {
    node.shape = content.shape;
    node.scalar = std::move(content.scalar);
    node.children = std::move(content.children);
    node.line = content.line;
    node.column = content.column;
}

void add_entry(Node& table, std::string key, Node value) {
    Node& entry = table.children.emplace_back(std::move(value));
    entry.key = std::move(key);
    entry.key_line = entry.key_column = 0;
}

Node* find_entry(Node& table, std::string_view key) {
    return const_cast<Node*>(table.find(key));
}

const Node* find_sole_entry(const Node& node, std::string_view key) {
    return node.children.size() == 1 ? node.find(key) : nullptr;
}

Position Document::position_of_key(const Node& node) const {
    return node.key_line > 0 ? Position{file, node.key_line, node.key_column} : position_of(node);
}

}  // namespace blocksmith
