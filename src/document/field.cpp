#include "document/field.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith {

Error Field::error(std::string_view problem) const {
    return Error::input((name_.empty() ? "the file " : "'" + name_ + "' ") + std::string(problem), position());
}

void Field::expect(bool holds, const char* kind) const {
    if (!holds) throw error(std::string("must be ") + kind + ", not " + node_->describe());
}

Field Field::entry(const Node& child) const {
    return {*document_, child, name_.empty() ? child.key : name_ + "." + child.key};
}

bool Field::boolean() const {
    expect(node_->scalar.is_bool(), "true or false");
    return node_->scalar.as_bool();
}

std::int64_t Field::integer() const {
    expect(node_->scalar.is_integer(), "a whole number");
    return node_->scalar.as_integer();
}

const std::string& Field::text() const {
    expect(node_->scalar.is_text(), "text in quotes");
    return node_->scalar.as_text();
}

Strings Field::texts() const {
    if (!node_->is_sequence()) return {text()};
    Strings texts;
    for (const Field& item : items()) texts.push_back(item.text());
    return texts;
}

std::vector<Field> Field::items() const {
    expect(node_->is_sequence(), "a list");
    std::vector<Field> items;
    for (const Node& child : node_->children) items.emplace_back(*document_, child, name_);
    return items;
}

std::vector<Field> Field::entries() const {
    expect(node_->is_table(), "a table");
    std::vector<Field> entries;
    for (const Node& child : node_->children) entries.push_back(entry(child));
    return entries;
}

void Field::allow_keys(const Strings& keys) const {
    expect(node_->is_table(), "a table");
    for (const Node& child : node_->children) {
        if (contains(keys, child.key)) continue;
        const std::string nearest = did_you_mean(child.key, keys);
        throw Error::input("unknown key '" + entry(child).name_ + "'", document_->position_of_key(child))
            .with_suggestion(nearest.empty() ? "the keys here are " + join(keys, ", ") : nearest);
    }
}

std::optional<Field> Field::find(std::string_view key) const {
    expect(node_->is_table(), "a table");
    const Node* child = node_->find(key);
    return child ? std::optional(entry(*child)) : std::nullopt;
}

Field Field::require(std::string_view key) const {
    if (auto field = find(key)) return *field;
    throw error("needs the key '" + std::string(key) + "'");
}

std::string Field::text_or(std::string_view key, std::string_view fallback) const {
    const auto field = find(key);
    return field ? field->text() : std::string(fallback);
}

Strings Field::texts_at(std::string_view key) const {
    const auto field = find(key);
    return field ? field->texts() : Strings();
}

}  // namespace blocksmith
