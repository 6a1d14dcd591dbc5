#include "recipe/parameters.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe {
namespace {

struct Type {
    std::string_view name;
    const char* description;
    bool (*matches)(const Value&);
};

const Value* first_item_that_is_no_text(const Value& list) {
    for (const Value& item : list.as_list()) {
        if (!item.is_text()) return &item;
    }
    return nullptr;
}

constexpr Type types[] = {
    {"text", "text in quotes", [](const Value& value) { return value.is_text(); }},
    {"bool", "true or false", [](const Value& value) { return value.is_bool(); }},
    {"integer", "a whole number", [](const Value& value) { return value.is_integer(); }},
    {"list", "a list", [](const Value& value) { return value.is_list(); }},
    {"table", "a table", [](const Value& value) { return value.is_dict(); }},
    {"texts", "a list of texts",
     [](const Value& value) { return value.is_list() && !first_item_that_is_no_text(value); }},
    {"any", "anything", [](const Value&) { return true; }},
};

const Type* find_type(std::string_view name) {
    for (const Type& type : types) {
        if (type.name == name) return &type;
    }
    return nullptr;
}

}  // namespace

bool matches_type(const Value& value, std::string_view type) {
    if (value.is_none()) return true;
    for (std::size_t start = 0; start < type.size();) {
        const std::size_t end = std::min(type.find('|', start), type.size());
        const Type* choice = find_type(type.substr(start, end - start));
        if (choice && choice->matches(value)) return true;
        start = end + 1;
    }
    return false;
}

std::optional<std::string> type_problem(const Value& value, std::string_view type) {
    if (matches_type(value, type)) return std::nullopt;
    const Strings names = split(type, '|');
    Strings wanted;
    for (const std::string& name : names) {
        const Type* choice = find_type(name);
        wanted.push_back(choice ? choice->description : name);
    }
    std::string found = describe(value.kind());
    if (value.is_list() && contains(names, "texts")) {
        found += std::string(" that holds ") + describe(first_item_that_is_no_text(value)->kind());
    }
    return "must be " + join(wanted, " or ") + ", not " + found;
}

}  // namespace blocksmith::recipe
