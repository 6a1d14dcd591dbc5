#pragma once

#include <iterator>
#include <vector>

namespace blocksmith {

template <class Item>
void append(std::vector<Item>& items, std::vector<Item> more) {
    items.insert(items.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace blocksmith
