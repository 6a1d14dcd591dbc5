#include "rules/expectation.hpp"

#include "rules/named_item.hpp"
#include "system/lists.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

bool starts_with_operator(std::string_view text) {
    return trim(text).find_first_of("<>=!") == 0;
}

Expectation range_expectation(const std::string& text, const Field& field) {
    if (trim(text).empty()) throw field.error("cannot be empty");
    try {
        return {.kind = Expectation::Kind::range, .range = VersionRange(text)};
    } catch (const std::invalid_argument& problem) {
        throw field.error(std::string("is no range: ") + problem.what())
            .with_suggestion(R"(write one such as ">=2.5,<2.7", or a list of them)");
    }
}

Expectation expect_one_value(const Field& field) {
    const Value& value = field.node().scalar;
    if (field.node().is_table()) {
        Expectation table{.kind = Expectation::Kind::table};
        for (const Field& entry : field.entries()) table.parts.emplace_back(expect_anything(entry)).key = entry.key();
        if (table.parts.empty()) throw field.error("cannot be empty");
        return table;
    }
    if (value.is_bool()) return {.kind = Expectation::Kind::truth, .truth = value.as_bool()};
    if (value.is_integer()) return pattern_expectation(to_display(value));
    const std::string& text = field.text();
    return starts_with_operator(text) ? range_expectation(text, field) : pattern_expectation(text);
}

}  // namespace

bool Expectation::accepts(const Value& found) const {
    if (kind == Kind::truth) return found.truthy() == truth;
    if (kind == Kind::one_of) {
        return std::ranges::any_of(parts, [&](const Expectation& part) { return part.accepts(found); });
    }
    if (found.is_list()) return std::ranges::any_of(found.items(), [&](const Value& item) { return accepts(item); });
    if (kind == Kind::table) {
        return std::ranges::all_of(parts, [&](const Expectation& part) { return part.accepts(found[part.key]); });
    }
    if (found.is_none()) return false;
    if (found.is_dict()) {
        const NamedItem named = NamedItem::of(found);
        return accepts(named.name) || accepts(named.filename);
    }
    const std::string text = to_display(found);
    return range ? !text.empty() && range->contains(text) : matches_wildcard(pattern, text);
}

Strings Expectation::names() const {
    if (kind == Kind::pattern) return {pattern};
    if (kind == Kind::truth) return truth ? Strings{"*"} : Strings();
    Strings all;
    for (const Expectation& part : parts) {
        if (kind != Kind::table || part.key == "name") append(all, part.names());
    }
    return all.empty() ? Strings{"*"} : all;
}

Expectation pattern_expectation(std::string pattern, std::string key) {
    return {.key = std::move(key), .pattern = std::move(pattern)};
}

Expectation version_expectation(const std::string& text, const Field& field, std::string key) {
    const bool is_pattern = contains(text, "*") && !starts_with_operator(text);
    Expectation expectation = is_pattern ? pattern_expectation(text) : range_expectation(text, field);
    expectation.key = std::move(key);
    return expectation;
}

Expectation expect_one_of(const Field& field, const ExpectationReader& read_one) {
    if (!field.node().is_sequence()) return read_one(field);
    Expectation any{.kind = Expectation::Kind::one_of};
    for (const Field& item : field.items()) any.parts.push_back(read_one(item));
    if (any.parts.empty()) throw field.error("is an empty list, so it could never match");
    return any;
}

Expectation expect_text(const Field& field) {
    return expect_one_of(field, [](const Field& one) { return pattern_expectation(one.text()); });
}

Expectation expect_known(const Field& field, const Strings& known) {
    return expect_one_of(field, [&](const Field& one) {
        const std::string pattern = to_lower(one.text());
        const auto matches = [&](const std::string& name) { return matches_wildcard(pattern, name); };
        if (std::ranges::any_of(known, matches)) return pattern_expectation(pattern);
        const std::string nearest = did_you_mean(pattern, known);
        throw one.error("cannot be '" + one.text() + "'")
            .with_suggestion(nearest.empty() ? "the known ones are " + join(known, ", ") : nearest);
    });
}

Expectation expect_version(const Field& field) {
    return expect_one_of(field, [](const Field& one) { return version_expectation(one.text(), one); });
}

Expectation expect_number(const Field& field) {
    return expect_one_of(field, [](const Field& one) {
        const Value& value = one.node().scalar;
        const std::string text = value.is_text() ? value.as_text() : std::to_string(one.integer());
        if (text.find_first_not_of("0123456789<>=!, ") != std::string::npos) {
            throw one.error(R"(must be a whole number without a unit, or a range such as ">=2,<8", not ')" + text +
                            "'");
        }
        return range_expectation(text, one);
    });
}

Expectation expect_anything(const Field& field) {
    return expect_one_of(field, expect_one_value);
}

}  // namespace blocksmith::rules
