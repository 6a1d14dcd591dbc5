#pragma once

#include "system/error.hpp"

namespace blocksmith {

/// A value as a person wrote it: every part knows its place. TOML files and easyconfigs are both read into this.
struct Node {
    enum class Shape { scalar, list, tuple, table };

    Shape shape = Shape::scalar;
    Value scalar;
    std::vector<Node> children;  ///< items, or a table's entries in the order written
    std::string key;             ///< for an entry of a table
    int line = 0;                ///< of the value
    int column = 0;
    int key_line = 0;
    int key_column = 0;

    bool is_table() const { return shape == Shape::table; }
    bool is_sequence() const { return shape == Shape::list || shape == Shape::tuple; }
    /// The table's entry, or null.
    const Node* find(std::string_view name) const;
    /// "a list", "text": for messages.
    const char* describe() const;
};

/// Without places; tuples become lists.
Value to_value(const Node& node);
/// With no places.
Node to_node(const Value& value);

// Small steps for reshaping a document without losing its places.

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

/// A file that has been read. Its root is a table.
struct Document {
    std::string file;
    Node root;

    Position position_of(const Node& node) const { return {file, node.line, node.column}; }
    /// The key's place if it has one.
    Position position_of_key(const Node& node) const;
};

}  // namespace blocksmith
