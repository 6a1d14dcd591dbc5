#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::schedule {

/// Half-open ranges of two sequences that stand in each other's place. One of them may be empty.
struct Gap {
    std::size_t old_begin = 0;
    std::size_t old_end = 0;
    std::size_t new_begin = 0;
    std::size_t new_end = 0;
};

template <class Item>
std::vector<Item> slice(const std::vector<Item>& items, std::size_t begin, std::size_t end) {
    return {items.begin() + static_cast<std::ptrdiff_t>(begin), items.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// What is left over beside a longest common subsequence, in order.
std::vector<Gap> gaps_between(const Strings& old_items, const Strings& new_items);

/// Split at blanks, except inside quotes.
Strings words_of(std::string_view text);

/// "make ... [--O2-] {+-O3+} all": the words that differ, among a few of the others.
std::string marked_words(std::string_view old_text, std::string_view new_text);

}  // namespace blocksmith::schedule
