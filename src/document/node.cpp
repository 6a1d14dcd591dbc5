#include "document/node.hpp"

namespace blocksmith {

const Node* Node::find(std::string_view name) const {
    if (!is_table()) return nullptr;
    for (const Node& child : children) {
        if (child.key == name) return &child;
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

Position Document::position_of_key(const Node& node) const {
    return node.key_line > 0 ? Position{file, node.key_line, node.key_column} : position_of(node);
}

}  // namespace blocksmith
