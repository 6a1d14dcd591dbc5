#include "document/toml_limits.hpp"

#include "system/error.hpp"

#include <algorithm>

namespace blocksmith {
namespace {

/// Above what an easyconfig may have, so that each can be converted.
constexpr std::size_t max_depth = 128;
constexpr std::size_t max_values = 1'000'000;

/// The place of the last character of the string that starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
    const char mark = text[at];
    const std::string triple(3, mark);
    const std::string_view quote = std::string_view(triple).substr(text.substr(at).starts_with(triple) ? 0 : 2);
    for (at += quote.size(); at < text.size(); at += mark == '"' && text[at] == '\\' ? 2 : 1) {
        if (text[at] != mark || !text.substr(at).starts_with(quote)) continue;
        // A string of several lines may end with further quotes of its own.
        return quote.size() == 1 ? at : std::min(text.find_first_not_of(mark, at), text.size()) - 1;
    }
    return text.size();
}

}  // namespace

void check_toml_limits(std::string_view text, const std::string& file) {
    std::vector<std::size_t> open{0};  // the depth inside each bracket
    std::size_t depth = 0, values = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        switch (text[at]) {
            case '"':
            case '\'': at = end_of_string(text, at); continue;
            case '#': at = std::min(text.find('\n', at), text.size()) - 1; continue;
            case '\n': depth = open.back(); continue;
            case ']':
            case '}':
                if (open.size() > 1) open.pop_back();
                continue;
            case '[':
            case '{': open.push_back(++depth); break;
            case '.': ++depth; break;
            case ',': depth = open.back(); break;
            case '=': break;
            default: continue;
        }
        if (++values <= max_values && depth <= max_depth) continue;
        const Position here{file, static_cast<int>(std::count(text.data(), text.data() + at, '\n')) + 1};
        throw Error::input(depth > max_depth
                               ? "keys and brackets are nested more than " + std::to_string(max_depth) + " deep"
                               : "the file has more than the limit of " + std::to_string(max_values) + " values",
                           here);
    }
}

}  // namespace blocksmith
