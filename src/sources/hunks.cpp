#include "sources/hunks.hpp"

#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::sources {
namespace {

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

/// The names of the next file, or the dashes that git puts before a diffstat or a signature.
bool is_between_files(std::string_view line, std::string_view rest) {
    if (line.starts_with("--- ") && rest.starts_with("+++ ")) return true;
    return line.starts_with("--") && trim(line).find_first_not_of('-') == std::string_view::npos;
}

std::int64_t length_of(const std::string& count) {
    return parse_integer(count).value_or(1);
}

}  // namespace

std::optional<std::size_t> first_line_beyond_hunk(std::string_view patch) {
    static const Pattern header(R"(\A@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@)");
    std::int64_t old_lines = 0;
    std::int64_t new_lines = 0;
    bool follows_hunk = false;
    for (std::size_t number = 1; !patch.empty(); ++number) {
        const std::string_view line = take_line(patch);
        // Mail programs and editors take the space from an empty line of context.
        const char mark = trim(line).empty() ? ' ' : line.front();
        if (mark == '\\') continue;
        if (const auto counts = mark == '@' ? header.search(line) : std::nullopt) {
            old_lines = length_of((*counts)[1]);
            new_lines = length_of((*counts)[2]);
            follows_hunk = true;
        } else if (old_lines > 0 || new_lines > 0) {
            old_lines -= mark == '+' ? 0 : 1;
            new_lines -= mark == '-' ? 0 : 1;
        } else if (follows_hunk && (mark == '+' || mark == '-') && !is_between_files(line, patch)) {
            return number;
        } else if (mark != ' ' && mark != '\t') {
            follows_hunk = false;
        }
    }
    return std::nullopt;
}

}  // namespace blocksmith::sources
