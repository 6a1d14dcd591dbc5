#include <blocksmith/fields.hpp>

#include <algorithm>

namespace blocksmith::fields {

std::string_view next_key(std::string_view& names) {
    std::string_view key = names.substr(0, names.find(','));
    names.remove_prefix(std::min(names.size(), key.size() + 1));
    if (const std::size_t quote = key.find('"'); quote != std::string_view::npos)
        return key.substr(quote + 1, key.rfind('"') - quote - 1);
    key = key.substr(0, key.find_last_not_of(" )_") + 1);
    return key.substr(key.find_last_of(" (.") + 1);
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
