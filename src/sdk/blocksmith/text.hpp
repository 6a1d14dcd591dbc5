#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text helpers. They know ASCII only, so that no locale changes a result.

namespace blocksmith {

using Strings = std::vector<std::string>;

bool starts_with(std::string_view text, std::string_view prefix);
bool ends_with(std::string_view text, std::string_view suffix);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& texts, std::string_view text);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// The whole text as a decimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Keeps empty fields; empty text has none.
Strings split(std::string_view text, char separator);
Strings split_words(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
/// Joins with single spaces, leaving out blank parts: for command lines.
std::string join_words(const Strings& parts);

/// One word for a POSIX shell, quoted only if it has to be.
std::string shell_quote(std::string_view word);
/// `name` under `folder`, or `name` alone if it is absolute.
std::string join_path(std::string_view folder, std::string_view name);

/// `*` stands for any text; every other character for itself.
bool matches_wildcard(std::string_view pattern, std::string_view text);

}  // namespace blocksmith
