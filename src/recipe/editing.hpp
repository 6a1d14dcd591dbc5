#pragma once

#include <blocksmith/value.hpp>

#include <optional>

namespace blocksmith::recipe {

/// The bytes of a recipe in either format, for changing one value and leaving all else as it was saved.
class RecipeText {
public:
    /// The recipe itself, or an item of its `exts_list` or `components`.
    struct Part {
        std::string list;
        std::size_t index = 0;
    };

    RecipeText(std::string bytes, std::string file);

    const std::string& bytes() const { return bytes_; }
    /// A value as this format spells it, on one line.
    std::string literal(const Value& value) const;
    /// The text of each item of a parameter; none unless the file spells out a list there.
    Strings items(const Part& part, const std::string& name) const;
    /// Replaces the parameter, or adds it after the last of `after` that is there, or else at the end. Lines of
    /// `value` are indented to fit. Throws an input error if the file does not spell out that part.
    void set(const Part& part, const std::string& name, const std::string& value, const Strings& after = {});
    void set(const std::string& name, const Value& value) { set({}, name, literal(value)); }

private:
    struct Span {
        std::size_t begin = 0;
        std::size_t end = 0;
    };
    struct Assignment {
        std::string name;
        Span whole;
        Span value;
    };
    /// Where a part's parameters stand: on lines of their own, or between brackets.
    struct Scope {
        std::vector<Assignment> assignments;
        std::optional<Span> brackets;
        std::size_t header = 0;  ///< of a TOML section
    };

    std::size_t skip_blank(std::size_t at) const;
    std::size_t skip_string(std::size_t at) const;
    Span expression_at(std::size_t begin, char ender) const;
    std::vector<Span> items_in(Span brackets) const;
    Assignment assignment_in(Span span) const;
    std::optional<Scope> lines_of(const Part& part) const;
    Scope scope_of(const Part& part) const;
    std::string indent_at(std::size_t at) const;
    void replace(Span span, const std::string& text, const std::string& indent);
    void add_in_brackets(const Scope& scope, const std::string& name, const std::string& value);

    std::string bytes_;
    std::string file_;
    bool is_toml_;
};

}  // namespace blocksmith::recipe
