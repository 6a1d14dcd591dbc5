#pragma once

#include <blocksmith/value.hpp>

// JSON is written here, and not taken from a library, because the SDK may include no third-party header.
// Text that is not UTF-8 is written as {"bytes": base64} and read back as the same text.

namespace blocksmith {

struct JsonError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// On one line.
std::string to_json(const Value& value);
void append_json(std::string& text, const Value& value);
void append_json(std::string& text, const Dict& table);
/// Indented, with a last line break.
std::string to_pretty_json(const Value& value);
/// Throws JsonError with line and column. Nesting is limited to 256.
Value parse_json(std::string_view text);

/// How much of the start of a text stands for itself between JSON's quotes, and is ASCII.
std::size_t plain_length(std::string_view text);

/// Text as it is, anything else as JSON: for messages.
std::string to_display(const Value& value);

}  // namespace blocksmith
