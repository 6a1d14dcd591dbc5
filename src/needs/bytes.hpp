#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Reading binary formats whose offsets cannot be trusted: what lies beyond the end is empty, or zero.

namespace blocksmith::needs {

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size = UINT64_MAX) {
    return offset > bytes.size() ? std::string_view() : bytes.substr(offset, size);
}

template <class Item>
Item item_at(std::string_view bytes, std::uint64_t offset) {
    Item item{};
    if (const std::string_view part = slice(bytes, offset, sizeof item); part.size() == sizeof item)
        std::memcpy(&item, part.data(), sizeof item);
    return item;
}

/// Up to its zero byte, within a length that no name of interest exceeds.
inline std::string_view name_at(std::string_view bytes, std::uint64_t offset) {
    const std::string_view rest = slice(bytes, offset, 512);
    return rest.substr(0, rest.find('\0'));
}

inline bool holds(std::string_view bytes, std::string_view part) {
    return !bytes.empty() && memmem(bytes.data(), bytes.size(), part.data(), part.size()) != nullptr;
}

}  // namespace blocksmith::needs
