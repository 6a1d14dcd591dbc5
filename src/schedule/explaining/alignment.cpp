#include "schedule/explaining/alignment.hpp"

#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith::schedule {
namespace {

constexpr std::size_t context_words = 2;
constexpr std::size_t most_cells = std::size_t{16} << 20;

std::string joined(const Strings& words, std::size_t begin, std::size_t end) {
    return join(slice(words, begin, end), " ");
}

std::string shortened(const Strings& words, std::size_t begin, std::size_t end) {
    const std::size_t after = end == words.size() ? 0 : context_words;
    if (end - begin <= context_words + after + 1) return joined(words, begin, end);
    return join_words({joined(words, begin, begin + context_words), "...", joined(words, end - after, end)});
}

}  // namespace

std::vector<Gap> gaps_between(const Strings& old_items, const Strings& new_items) {
    Gap all{0, old_items.size(), 0, new_items.size()};
    const auto has_both = [&] { return all.old_begin < all.old_end && all.new_begin < all.new_end; };
    for (; has_both() && old_items[all.old_begin] == new_items[all.new_begin]; ++all.new_begin) ++all.old_begin;
    for (; has_both() && old_items[all.old_end - 1] == new_items[all.new_end - 1]; --all.new_end) --all.old_end;
    const std::size_t rows = all.old_end - all.old_begin;
    const std::size_t columns = all.new_end - all.new_begin;
    if (rows + columns == 0) return {};
    if (rows * columns > most_cells) return {all};

    const auto is_same = [&](std::size_t row, std::size_t column) {
        return old_items[all.old_begin + row] == new_items[all.new_begin + column];
    };
    // How many items the two have in common from here on.
    std::vector<std::vector<int>> common(rows + 1, std::vector<int>(columns + 1));
    for (std::size_t row = rows; row-- > 0;) {
        for (std::size_t column = columns; column-- > 0;) {
            common[row][column] = is_same(row, column) ? common[row + 1][column + 1] + 1
                                                       : std::max(common[row + 1][column], common[row][column + 1]);
        }
    }
    std::vector<Gap> gaps;
    bool is_open = false;
    for (std::size_t row = 0, column = 0; row < rows || column < columns;) {
        if (row < rows && column < columns && is_same(row, column)) {
            ++row;
            ++column;
            is_open = false;
            continue;
        }
        if (!is_open) gaps.push_back({.old_begin = all.old_begin + row, .new_begin = all.new_begin + column});
        is_open = true;
        ++(column == columns || (row < rows && common[row + 1][column] >= common[row][column + 1]) ? row : column);
        gaps.back().old_end = all.old_begin + row;
        gaps.back().new_end = all.new_begin + column;
    }
    return gaps;
}

// The text may be prose, or have a comment that differs.
Strings words_of(std::string_view text) {
    return scan_shell(text).open.empty() && !contains(text, "#") ? split_command(text) : split_words(text);
}

std::string marked_words(std::string_view old_text, std::string_view new_text) {
    const Strings old_words = words_of(old_text);
    const Strings new_words = words_of(new_text);
    Strings parts;
    std::size_t done = 0;
    for (const Gap& gap : gaps_between(old_words, new_words)) {
        parts.push_back(shortened(old_words, done, gap.old_begin));
        if (gap.old_begin < gap.old_end) parts.push_back("[-" + joined(old_words, gap.old_begin, gap.old_end) + "-]");
        if (gap.new_begin < gap.new_end) parts.push_back("{+" + joined(new_words, gap.new_begin, gap.new_end) + "+}");
        done = gap.old_end;
    }
    parts.push_back(shortened(old_words, done, old_words.size()));
    return join_words(parts);
}

}  // namespace blocksmith::schedule
