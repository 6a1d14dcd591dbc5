#include "sources/shell_words.hpp"

#include "system/error.hpp"

#include <blocksmith/shell.hpp>

namespace blocksmith::sources {

Strings shell_words(std::string_view text) {
    if (scan_shell(text).open.find_first_of("'\"") != std::string::npos)
        throw Error::input("a quote is not closed in: " + std::string(text));
    Strings words = split_command(text);
    for (std::string& word : words) word = scan_shell(word).unquoted;
    return words;
}

}  // namespace blocksmith::sources
