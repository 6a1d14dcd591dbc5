#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::suites {

struct Word {
    std::string raw;   ///< as written
    std::string text;  ///< without its quotes; nothing is expanded
};

/// Shell text, opened at the simple command that calls a test runner so that arguments can be added to it.
class ShellCall {
public:
    /// Takes the last command that starts one of `programs`; else the last that no `|` or `||` leads to.
    explicit ShellCall(std::string_view text, const Strings& programs = {});

    /// The first word that names one of the programs, in whatever folder.
    std::optional<std::size_t> find_program(const Strings& programs) const;
    std::optional<std::size_t> find_word(std::string_view text) const;
    /// The last word that starts so.
    std::optional<std::size_t> find_prefix(std::string_view prefix) const;
    const std::vector<Word>& words() const { return words_; }

    /// Adds arguments, quoting them.
    void add(const Strings& arguments);
    /// Adds shell text as it is.
    void add_raw(std::string raw) { words_.push_back({.raw = std::move(raw)}); }
    /// Removes the words from `start` on, and returns them.
    std::vector<Word> cut(std::size_t start, std::size_t count = std::string::npos);
    /// Makes a word longer, keeping the expansions in it.
    void extend(std::size_t index, std::string_view text);
    /// Appends to the value that this command gets for a variable, be it set here or inherited.
    void extend_variable(const std::string& name, std::string_view separator, std::string_view text);

    std::string text() const;
    /// The same with its output sent to a file.
    std::string text_into(const std::string& file) const;

private:
    std::string before_;
    std::vector<Word> words_;
    std::string after_;
};

}  // namespace blocksmith::suites
