#include <blocksmith/fields.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::fields {
namespace {

/// Of `sparse(place.default_)` or `"half-height"`.
std::string_view key_in(std::string_view member) {
    const std::size_t end = member.find_last_not_of(" )_") + 1;
    if (member[end - 1] == '"') return member.substr(0, end - 1).substr(member.find('"') + 1);
    return member.substr(0, end).substr(member.find_last_of(" (.", end - 1) + 1);
}

}  // namespace

FieldKeys::FieldKeys(std::string_view names) {
    auto* keys = new std::string_view[std::count(names.begin(), names.end(), ',') + 1];
    for (std::size_t from = 0; from < names.size();) {
        const std::size_t end = std::min(names.find(',', from), names.size());
        keys[size_++] = key_in(names.substr(from, end - from));
        from = end + 1;
    }
    keys_ = keys;
}

std::string_view FieldKeys::at(int index) const {
    if (index >= size_) throw std::logic_error("BLOCKSMITH_ENUM lacks a name");
    return keys_[index];
}

int FieldKeys::index_of(const Value& name) const {
    const std::string_view* const end = keys_ + size_;
    if (const std::string_view* found = std::find(keys_, end, name.as_text()); found != end)
        return static_cast<int>(found - keys_);
    throw TypeError("expected one of " + join(Strings(keys_, end), ", ") + ", found '" + name.as_text() + "'");
}

Dict entries_except(const Value& value, const Strings& keys) {
    Dict others;
    for (const auto& [key, item] : value.entries()) {
        if (!contains(keys, key)) others.append(key, item);
    }
    return others;
}

void throw_in(std::string_view key, const std::string& problem) {
    throw TypeError(std::string(key) + ": " + problem);
}

}  // namespace blocksmith::fields
