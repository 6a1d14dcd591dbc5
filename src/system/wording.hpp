#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

/// "1 host", "2 hosts".
inline std::string counted(std::size_t count, std::string_view noun) {
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// The first `most`, and then one more item for the rest: "and 3 more".
inline Strings abridged(Strings items, std::size_t most) {
    if (items.size() <= most) return items;
    items[most] = "and " + std::to_string(items.size() - most) + " more";
    items.resize(most + 1);
    return items;
}

/// "a, b and 3 more".
inline std::string first_few(const Strings& items, std::size_t most) {
    if (items.size() <= most) return join(items, ", ");
    const Strings shown = abridged(items, most);
    return join({shown.begin(), shown.end() - 1}, ", ") + " " + shown.back();
}

}  // namespace blocksmith
