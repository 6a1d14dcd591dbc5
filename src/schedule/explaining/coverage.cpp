#include "schedule/explaining/coverage.hpp"

#include "system/lists.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::schedule {

void Coverage::add(const std::vector<RecipeSupport>& recipes, std::size_t count) {
    std::vector<std::size_t> last_reached_from(recipes.size(), count);
    for (std::size_t start = 0; start < count; ++start) {
        bool is_native = true;
        std::set<std::string_view> missing;
        for (std::vector<std::size_t> open{start}; !open.empty();) {
            const std::size_t index = open.back();
            open.pop_back();
            if (last_reached_from[index] == start) continue;
            last_reached_from[index] = start;
            const RecipeSupport& recipe = recipes[index];
            is_native = is_native && recipe.is_native && !recipe.needs_unknown;
            missing.insert(recipe.missing_easyblocks.begin(), recipe.missing_easyblocks.end());
            append(open, recipe.needs);
        }
        native += recipes[start].is_native ? 1 : 0;
        native_with_dependencies += is_native ? 1 : 0;
        for (const std::string_view name : missing) {
            Blocked& blocked = missing_easyblocks[std::string(name)];
            ++blocked.recipes;
            blocked.alone += missing.size() == 1 ? 1 : 0;
        }
    }
}

std::vector<std::pair<std::string, Blocked>> Coverage::ranking() const {
    std::vector<std::pair<std::string, Blocked>> ranked(missing_easyblocks.begin(), missing_easyblocks.end());
    std::ranges::stable_sort(
        ranked, [](const auto& left, const auto& right) { return left.second.recipes > right.second.recipes; });
    return ranked;
}

}  // namespace blocksmith::schedule
