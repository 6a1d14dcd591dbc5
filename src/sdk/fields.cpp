#include <blocksmith/fields.hpp>

#include <algorithm>

namespace blocksmith::fields {

std::string_view next_key(std::string_view& names) {
    // By hand, since each field of each message passes here, and find_last_of() calls memchr() for each character.
    std::size_t begin = 0, end = 0, at = 0;
    for (; at < names.size() && names[at] != ','; ++at) {
        const char sign = names[at];
        if (sign >= 'a') {
            end = at + 1;
            continue;
        }
        if (sign == '"') {
            begin = at + 1;
            at = end = names.find('"', begin);
        } else if (sign == ' ' || sign == '(' || sign == '.') {
            if (at + 1 < names.size() && names[at + 1] != ',' && names[at + 1] != ')') begin = at + 1;
        } else if (sign != ')' && sign != '_') {
            end = at + 1;
        }
    }
    const std::string_view key = names.substr(begin, end - begin);
    names.remove_prefix(std::min(names.size(), at + 1));
    return key;
}

std::string_view nth_name(std::string_view names, int index) {
    for (; index > 0; --index) next_key(names);
    if (names.empty()) throw std::logic_error("BLOCKSMITH_ENUM lacks a name");
    return next_key(names);
}

int enum_index(std::string_view names, const Value& name) {
    std::string known;
    for (int index = 0; !names.empty(); ++index) {
        const std::string_view key = next_key(names);
        if (key == name.as_text()) return index;
        known.append(index == 0 ? "" : ", ").append(key);
    }
    throw TypeError("expected one of " + known + ", found '" + name.as_text() + "'");
}

void throw_in(std::string_view key, const std::string& problem) {
    throw TypeError(std::string(key) + ": " + problem);
}

}  // namespace blocksmith::fields
