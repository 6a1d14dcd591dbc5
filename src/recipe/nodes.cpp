#include "recipe/nodes.hpp"

namespace blocksmith::recipe {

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

}  // namespace blocksmith::recipe
