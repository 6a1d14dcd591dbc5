#pragma once

#include <blocksmith/text.hpp>

#include <algorithm>
#include <iterator>
#include <vector>

namespace blocksmith {

template <class Item>
void append(std::vector<Item>& items, std::vector<Item> more) {
    items.insert(items.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

template <class Item>
bool contains(const std::vector<Item>& items, const Item& item) {
    return std::ranges::find(items, item) != items.end();
}

template <class Item>
void add_once(std::vector<Item>& items, Item item) {
    if (!contains(items, item)) items.push_back(std::move(item));
}

inline bool matches_any(const Strings& patterns, std::string_view text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_wildcard(pattern, text); });
}

}  // namespace blocksmith
