#pragma once

#include <blocksmith/fields.hpp>

#include <exception>
#include <functional>

namespace blocksmith {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2 };
/// As its number.
Value to_value(ExitStatus status);
void from_value(const Value& value, ExitStatus& status);

/// A place in a file. Lines and columns count from 1; 0 is unknown.
struct Position {
    std::string file;
    int line = 0;
    int column = 0;
    BLOCKSMITH_FIELDS(file, line, column)

    /// "file:line:column", as far as known.
    std::string text() const;
};

/// The one error type. It is data, rendered once, where it is printed.
struct Error : std::exception {
    ExitStatus status = ExitStatus::failed;
    std::string message;
    Position position;
    Strings context;  ///< further lines, such as what was tried
    std::string suggestion;
    BLOCKSMITH_FIELDS(status, message, flat(position), context, suggestion)

    /// The call or an input file is wrong.
    static Error input(std::string message, Position position = {});
    /// A build, test or check failed.
    static Error failure(std::string message);
    /// "cannot `doing`: " and the text of an errno value.
    static Error from_errno(std::string_view doing, int number);

    Error with_context(std::string line) &&;
    Error with_suggestion(std::string text) &&;

    const char* what() const noexcept override { return message.c_str(); }
    /// "file:3:1: error: message", then context and suggestion, indented. No last line break.
    std::string render() const;
};

std::optional<Error> caught_error(const std::exception& thrown);

/// Runs `work`, and returns whatever it throws as an Error.
template <class Work>
std::optional<Error> catch_error(const Work& work) {
    try {
        work();
        return std::nullopt;
    } catch (const std::exception& thrown) {
        return caught_error(thrown);
    }
}

/// Up to `most` of the candidates that look like a misspelling of `word`, nearest first.
Strings nearest_names(std::string_view word, const Strings& candidates, std::size_t most);
/// "did you mean 'x'?", or nothing.
std::string did_you_mean(std::string_view word, const Strings& candidates);

}  // namespace blocksmith
