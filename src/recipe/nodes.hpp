#pragma once

#include "document/node.hpp"

// Small steps for reshaping a document without losing its places.

namespace blocksmith::recipe {

/// An empty list or table, or a scalar, with the key and the places of `model`.
Node node_like(const Node& model, Node::Shape shape);
Node node_like(const Node& model, Value scalar);
/// Puts `content` in the stead of `node`, under the same key.
void replace_content(Node& node, Node content);
/// Appends to a table; the entry's place is its value's.
void add_entry(Node& table, std::string key, Node value);
Node* find_entry(Node& table, std::string_view key);

inline bool is_none(const Node& node) {
    return node.shape == Node::Shape::scalar && node.scalar.is_none();
}
/// What a table such as {any = ...} holds, if it has this key and no other.
const Node* find_sole_entry(const Node& node, std::string_view key);

}  // namespace blocksmith::recipe
