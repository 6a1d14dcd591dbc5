#include "bridge/wording.hpp"

#include "system/lists.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::bridge {
namespace {

std::string shown_value(const Value& value) {
    return value.is_text() ? "'" + std::string(trim(value.as_text())) + "'" : to_json(value);
}

std::string item_name(const Value& item) {
    const Value &name = recipe::core::name(item), &version = recipe::core::version(item);
    if (!name.is_text() || !version.is_text()) return shown_value(item);
    return name.as_text() + "/" + version.as_text() + recipe::core::versionsuffix(item).text_or();
}

Strings only_in(const List& one, const List& other) {
    Strings names;
    for (const Value& item : one) {
        if (std::ranges::find(other, item) == other.end()) names.push_back(item_name(item));
    }
    return names;
}

Strings describe_list(const std::string& parameter, const List& before, const List& after) {
    const Strings removed = only_in(before, after), added = only_in(after, before);
    Strings did;
    for (const std::string& item : removed) {
        if (!contains(added, item)) did.push_back(join_words({"remove", item, "from", parameter}));
    }
    for (const std::string& item : added) {
        const bool was_there = contains(removed, item);
        did.push_back(join_words({was_there ? "edit" : "add", item, was_there ? "in" : "to", parameter}));
    }
    return did.empty() ? Strings{"reorder " + parameter} : did;
}

}  // namespace

Strings describe_change(const std::string& parameter, const Value& before, const Value& after) {
    if (before == after) return {};
    if (after.is_list() && (before.is_list() || before.is_none()))
        return describe_list(parameter, before.items(), after.as_list());
    if (after.is_dict() && (before.is_dict() || before.is_none())) {
        Dict keys = before.entries();
        keys.update(after.as_dict());
        Strings did;
        for (const std::string& key : keys.keys())
            append(did, describe_change(join({parameter, key}, "."), before[key], after[key]));
        return did;
    }
    if (after.is_none()) return {"unset " + parameter};
    if (after.is_text() && before.is_text() && after.as_text().starts_with(before.as_text()))
        return {"append " + shown_value(after.as_text().substr(before.as_text().size())) + " to " + parameter};
    return {"set " + parameter + " to " + shown_value(after)};
}

Strings describe_assignments(const Assignments& assignments, const char* prefix) {
    Strings did;
    for (const auto& [name, text] : assignments)
        did.push_back(join_words({text ? "set" : "unset", prefix + name, text ? "to " + shown_value(*text) : ""}));
    return did;
}

}  // namespace blocksmith::bridge
