#pragma once

#include "system/error.hpp"

#include <blocksmith/shell.hpp>

namespace blocksmith::sources {

/// The words that a shell would make of `text`, by its quotes and backslashes. Nothing is expanded or run.
/// Throws Error::input if a quote is left open.
inline Strings shell_words(std::string_view text) {
    if (scan_shell(text).open.find_first_of("'\"") != std::string::npos)
        throw Error::input("a quote is not closed in: " + std::string(text));
    Strings words = split_command(text);
    for (std::string& word : words) word = scan_shell(word).unquoted;
    return words;
}

}  // namespace blocksmith::sources
