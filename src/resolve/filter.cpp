#include "resolve/filter.hpp"

#include "system/error.hpp"

#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>

#include <algorithm>

namespace blocksmith::resolve {
namespace {

/// Whether `low` comes before `high`. An empty one is no bound.
bool in_order(std::string_view low, std::string_view high, bool may_be_equal) {
    return low.empty() || high.empty() || compare_versions(low, high) < (may_be_equal ? 1 : 0);
}

}  // namespace

Filter::Filter(const Strings& specs) {
    for (const std::string& spec : specs) items_.push_back(parse(spec));
}

Filter::Item Filter::parse(const std::string& spec) {
    const auto wrong = [&](const std::string& problem) {
        return Error::input("'" + spec + "' in --filter-deps " + problem)
            .with_suggestion("write NAME, NAME=1.2 or a range such as NAME=[1.2:2.0[");
    };
    const Strings sides = split(spec, '=');
    if (sides.empty() || sides[0].empty()) throw wrong("has no name");
    if (sides[0].find_first_of("<>!/") != std::string::npos) throw wrong("does not start with a package's name");
    if (sides.size() > 2) throw wrong("has more than one =");
    if (sides.size() == 1) return {spec};

    const std::string& range = sides[1];
    const Strings ends = split(replace_all(replace_all(range, "[", ""), "]", ""), ':');
    if (ends.size() == 1 && ends[0] == range) return {sides[0], range, range};
    if (ends.size() != 2) throw wrong("has neither a version nor a range with two ends");
    if (!in_order(ends[0], ends[1], true)) throw wrong("has a range that ends before it starts");
    return {sides[0], ends[0], ends[1], range.front() != ']', range.back() != '['};
}

bool Filter::matches(std::string_view name, std::string_view version) const {
    return std::ranges::any_of(items_, [&](const Item& item) {
        return item.name == name && in_order(item.lower, version, item.with_lower) &&
               in_order(version, item.upper, item.with_upper);
    });
}

}  // namespace blocksmith::resolve
