#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blocksmith {

/// A key of a table in a file that people write. Its reader allows the key, and the JSON Schema describes it.
struct Key {
    std::string_view name;
    /// One or more of these, joined by "|": text, bool, integer, number, list, table, texts, any; 'WORD'; [TYPE] for a
    /// list and {TYPE} for a table of such; TYPE+ for one or a list; the name of a shape in cli/schemas/files.cpp.
    std::string_view type;
    std::string_view help;
    bool required = false;
};
using Keys = std::span<const Key>;

inline std::vector<std::string> names_of(Keys keys, Keys further = {}) {
    std::vector<std::string> names;
    names.reserve(keys.size() + further.size());
    for (const Keys some : {keys, further}) {
        for (const Key& key : some) names.emplace_back(key.name);
    }
    return names;
}

}  // namespace blocksmith
