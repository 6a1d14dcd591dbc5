#pragma once

#include "document/node.hpp"

namespace blocksmith {

/// Reads a node of a data file strictly: each getter throws an input error with the place if the value is of another
/// kind. It is a view, so the document must outlive it.
class Field {
public:
    explicit Field(const Document& document) : document_(&document), node_(&document.root) {}
    Field(const Document& document, const Node& node, std::string name)
        : document_(&document), node_(&node), name_(std::move(name)) {}

    const Node& node() const { return *node_; }
    const std::string& key() const { return node_->key; }
    Position position() const { return document_->position_of(*node_); }
    /// An input error here: "'cpu.arch' " and `problem`.
    Error error(std::string_view problem) const;

    bool boolean() const;
    std::int64_t integer() const;
    const std::string& text() const;
    /// A list of texts; one text counts as a list of one.
    Strings texts() const;
    std::vector<Field> items() const;
    std::vector<Field> entries() const;

    /// This must be a table with no other keys; a misspelt one gets the nearest.
    void allow_keys(const Strings& keys) const;
    std::optional<Field> find(std::string_view key) const;
    Field require(std::string_view key) const;
    std::string text_or(std::string_view key, std::string_view fallback = {}) const;
    /// None if the key is missing.
    Strings texts_at(std::string_view key) const;

private:
    void expect(bool holds, const char* kind) const;
    Field entry(const Node& child) const;

    const Document* document_;
    const Node* node_;
    std::string name_;
};

}  // namespace blocksmith
