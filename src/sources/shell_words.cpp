#include "sources/shell_words.hpp"

#include "system/error.hpp"

namespace blocksmith::sources {

Strings shell_words(std::string_view text) {
    Strings words;
    bool in_word = false;
    char quote = '\0';
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (!quote && contains(" \t\n", {&c, 1})) {
            in_word = false;
            continue;
        }
        if (!in_word) words.emplace_back();
        in_word = true;
        const std::string_view next = text.substr(at + 1, 1);
        if (c == '\\' && !next.empty() && (!quote || (quote == '"' && contains("\"\\$`", next)))) {
            words.back() += text[++at];
        } else if (quote ? c == quote : c == '"' || c == '\'') {
            quote = quote ? '\0' : c;
        } else {
            words.back() += c;
        }
    }
    if (quote) throw Error::input("a quote is not closed in: " + std::string(text));
    return words;
}

}  // namespace blocksmith::sources
