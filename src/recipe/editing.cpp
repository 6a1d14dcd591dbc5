#include "recipe/editing.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/recipe.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

using python::is_one_of;

}  // namespace

RecipeText::RecipeText(std::string bytes, std::string file)
    : bytes_(std::move(bytes)), file_(std::move(file)), is_toml_(is_toml_file(file_)) {}

std::string RecipeText::literal(const Value& value) const {
    Strings parts;
    if (value.is_list()) {
        for (const Value& item : value.items()) parts.push_back(literal(item));
        return "[" + join(parts, ", ") + "]";
    }
    if (value.is_dict()) {
        for (const auto& [key, item] : value.entries())
            parts.push_back(literal(key) + (is_toml_ ? " = " : ": ") + literal(item));
        return is_toml_ ? "{ " + join(parts, ", ") + " }" : "{" + join(parts, ", ") + "}";
    }
    if (value.is_none()) return is_toml_ ? "{ none = true }" : "None";
    if (value.is_bool() && !is_toml_) return value.as_bool() ? "True" : "False";
    if (!value.is_text() || is_toml_) return to_json(value);
    return "'" + replace_all(replace_all(replace_all(value.as_text(), "\\", "\\\\"), "'", "\\'"), "\n", "\\n") + "'";
}

std::size_t RecipeText::skip_blank(std::size_t at) const {
    while (at < bytes_.size() && is_one_of(bytes_[at], " \t\r\n#"))
        at = bytes_[at] == '#' ? std::min(bytes_.find('\n', at), bytes_.size()) : at + 1;
    return at;
}

std::size_t RecipeText::skip_string(std::size_t at) const {
    const std::string triple(3, bytes_[at]);
    const std::string quote = bytes_.compare(at, 3, triple) == 0 ? triple : triple.substr(2);
    const bool has_escapes = !is_toml_ || quote[0] == '"';
    for (at += quote.size(); at < bytes_.size(); at += has_escapes && bytes_[at] == '\\' ? 2 : 1) {
        if (bytes_.compare(at, quote.size(), quote) == 0) return at + quote.size();
    }
    return bytes_.size();
}

// Up to `ender` or a closing bracket that is not its own, without the blanks and comments before that.
RecipeText::Span RecipeText::expression_at(std::size_t begin, char ender) const {
    Span span{begin, begin};
    int depth = 0;
    for (std::size_t at = begin; at < bytes_.size();) {
        const char c = bytes_[at];
        if (depth == 0 && (c == ender || is_one_of(c, ")]}"))) break;
        if (c == '#' || c == '\\') {
            at = std::min(bytes_.find('\n', at), bytes_.size()) + (c == '\\' ? 1 : 0);
            continue;
        }
        depth += is_one_of(c, "([{") ? 1 : is_one_of(c, ")]}") ? -1 : 0;
        at = is_one_of(c, "'\"") ? skip_string(at) : at + 1;
        if (!is_one_of(c, " \t\r\n")) span.end = at;
    }
    return span;
}

// None unless the span is one pair of brackets.
std::vector<RecipeText::Span> RecipeText::items_in(Span brackets) const {
    if (brackets.begin == brackets.end || !is_one_of(bytes_[brackets.begin], "([{")) return {};
    std::vector<Span> items;
    std::size_t at = skip_blank(brackets.begin + 1);
    while (at < brackets.end && !is_one_of(bytes_[at], ")]}")) {
        at = skip_blank(items.emplace_back(expression_at(at, ',')).end);
        if (bytes_[at] != ',') break;
        at = skip_blank(at + 1);
    }
    return at + 1 == brackets.end ? items : std::vector<Span>();
}

RecipeText::Assignment RecipeText::assignment_in(Span span) const {
    const std::size_t sign = bytes_.find_first_of("=:", span.begin);
    if (sign >= span.end) return {"", span, span};
    std::string name(trim(bytes_.substr(span.begin, sign - span.begin)));
    std::erase_if(name, [](char c) { return is_one_of(c, "'\""); });
    return {name, span, {std::min(skip_blank(sign + 1), span.end), span.end}};
}

std::optional<RecipeText::Scope> RecipeText::lines_of(const Part& part) const {
    std::optional<Scope> scope;
    if (part.list.empty()) scope.emplace();
    std::size_t sections = 0;
    std::size_t at = skip_blank(bytes_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    while (at < bytes_.size()) {
        const Span line = expression_at(at, '\n');
        if (is_toml_ && bytes_[at] == '[') {
            if (scope) break;
            const std::string header = replace_all(bytes_.substr(at, line.end - at), " ", "");
            if (header == "[[" + part.list + "]]" && sections++ == part.index) scope.emplace().header = line.end;
        } else if (scope) {
            scope->assignments.push_back(assignment_in(line));
        }
        at = skip_blank(std::max(line.end, at + 1));
    }
    return scope;
}

RecipeText::Scope RecipeText::scope_of(const Part& part) const {
    if (std::optional<Scope> lines = lines_of(part)) return std::move(*lines);
    const Scope top = lines_of({}).value_or(Scope());
    std::vector<Span> children;
    for (const Assignment& each : top.assignments) {
        if (trim(each.name.substr(0, each.name.find('+'))) != part.list) continue;
        if (each.name == part.list) children.clear();
        for (const Span& child : items_in(each.value)) children.push_back(child);
    }
    std::optional<Span> brackets;
    if (part.index < children.size()) brackets = children[part.index];
    const std::size_t count = brackets ? items_in(*brackets).size() : 0;
    if (count == 3 && !is_toml_) brackets = items_in(*brackets).back();
    const bool is_table = brackets && bytes_[brackets->begin] == '{';
    if (!brackets || !(is_table || (count == 2 && !is_toml_))) {
        throw Error::input("item " + std::to_string(part.index + 1) + " of " + part.list +
                               " is not written out with its own options, so it cannot be edited",
                           {file_});
    }
    Scope scope{.brackets = brackets};
    for (const Span& item : items_in(*brackets))
        scope.assignments.push_back(is_table ? assignment_in(item) : Assignment{"", item, item});
    return scope;
}

Strings RecipeText::items(const Part& part, const std::string& name) const {
    Strings texts;
    for (const Assignment& each : scope_of(part).assignments) {
        if (each.name != name) continue;
        texts.clear();
        for (const Span& item : items_in(each.value)) texts.push_back(bytes_.substr(item.begin, item.end - item.begin));
    }
    return texts;
}

std::string RecipeText::indent_at(std::size_t at) const {
    const std::size_t start = bytes_.rfind('\n', at) + 1;
    return bytes_.substr(start, bytes_.find_first_not_of(" \t", start) - start);
}

void RecipeText::replace(Span span, const std::string& text, const std::string& indent) {
    const std::string line_end = contains(bytes_, "\r\n") ? "\r\n" : "\n";
    bytes_.replace(span.begin, span.end - span.begin,
                   replace_all(replace_all(text, "\r\n", "\n"), "\n", line_end + indent));
}

void RecipeText::add_in_brackets(const Scope& scope, const std::string& name, const std::string& value) {
    const Span brackets = scope.brackets.value_or(Span());
    const std::string entry = is_toml_ ? name + " = " + value : literal(name) + ": " + value;
    const bool is_table = bytes_[brackets.begin] == '{';
    const std::size_t last = scope.assignments.empty() ? brackets.begin + 1 : scope.assignments.back().whole.end;
    const std::size_t line_end = bytes_.find_first_of("\r\n", last);
    const std::string indent = indent_at(brackets.begin);
    if (!is_table) {
        replace({last, last}, ", {\n    " + replace_all(entry, "\n", "\n    ") + ",\n}", indent);
    } else if (is_toml_ || scope.assignments.empty() || line_end >= brackets.end || skip_blank(last) > line_end ||
               bytes_[skip_blank(last)] != ',') {
        replace({last, last}, (scope.assignments.empty() ? "" : ", ") + entry, indent);
    } else {
        replace({line_end, line_end}, "\n" + entry + ",", indent_at(scope.assignments.back().whole.begin));
    }
}

void RecipeText::set(const Part& part, const std::string& name, const std::string& value, const Strings& after) {
    const Scope scope = scope_of(part);
    const Assignment* same = nullptr;
    const Assignment* anchor = nullptr;
    for (const Assignment& each : scope.assignments) {
        if (each.name == name) same = &each;
        if (contains(after, trim(each.name.substr(0, each.name.find('+'))))) anchor = &each;
    }
    if (same) return replace(same->value, value, indent_at(same->whole.begin));
    if (scope.brackets) return add_in_brackets(scope, name, value);
    if (!anchor && !scope.assignments.empty()) anchor = &scope.assignments.back();
    const std::size_t at =
        std::min(bytes_.find_first_of("\r\n", anchor ? anchor->whole.end : scope.header), bytes_.size());
    replace({at, at}, "\n" + name + " = " + value, anchor && is_toml_ ? indent_at(anchor->whole.begin) : "");
}

}  // namespace blocksmith::recipe
