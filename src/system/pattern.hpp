#pragma once

#include <blocksmith/text.hpp>

#include <functional>
#include <memory>

namespace blocksmith {

struct Match {
    std::size_t begin = 0;
    std::size_t end = 0;
    Strings groups;  ///< the whole match, then each group; one that took no part is empty

    const std::string& operator[](std::size_t group) const { return groups.at(group); }
};

/// A regular expression in Perl's and Python's syntax, over bytes in any encoding. `^` and `$` match at every line.
/// Flags go into the expression: `(?i)`, `(?s)`, `(?-m)`. It is cheap to copy, and threads may share it.
/// A search that backtracks without end throws Error.
class Pattern {
public:
    /// Throws Error::input for a malformed expression.
    explicit Pattern(std::string_view expression);
    /// An expression that matches exactly `text`.
    static std::string escape(std::string_view text);

    bool found_in(std::string_view text) const { return search(text).has_value(); }
    std::optional<Match> search(std::string_view text, std::size_t from = 0) const;
    std::vector<Match> search_all(std::string_view text) const;

    /// As Python's re.sub: `\1`, `\g<1>` and `\g<name>` stand for groups; `\n`, `\t` and `\\` for those characters.
    std::string replace_all(std::string_view text, std::string_view replacement) const;
    std::string replace_each(std::string_view text, const std::function<std::string(const Match&)>& replace) const;

private:
    struct Code;
    std::shared_ptr<const Code> code_;
};

}  // namespace blocksmith
