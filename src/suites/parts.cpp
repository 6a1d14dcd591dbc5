#include "suites/parts.hpp"

#include <map>

namespace blocksmith::suites {
namespace {

// Starting a test is not free either.
constexpr double seconds_of_quick_test = least_reported_seconds / 4;

/// Tests that must stay together, each under the least of their names and ties.
std::map<std::string, Strings> tied_groups(const Listing& tests) {
    std::map<std::string, std::string> leaders;
    const auto leader_of = [&](const std::string& name) {
        std::string leader = name;
        for (auto next = leaders.find(leader); next != leaders.end(); next = leaders.find(leader))
            leader = next->second;
        if (leader != name) leaders[name] = leader;
        return leader;
    };
    for (const Listed& test : tests) {
        for (const std::string& tie : test.ties) {
            const std::string one = leader_of(test.name), other = leader_of(tie);
            if (one != other) leaders[std::max(one, other)] = std::min(one, other);
        }
    }
    std::map<std::string, Strings> groups;
    for (const Listed& test : tests) groups[leader_of(test.name)].push_back(test.name);
    return groups;
}

}  // namespace

Names tests_of_other_parts(const Listing& tests, const Part& part, const Driver& driver) {
    std::map<std::string, double> times;
    double total = 0;
    for (const auto& [test, seconds] : part.earlier_seconds) {
        times[driver.listed_name(test)] += std::max(seconds, seconds_of_quick_test);
        total += std::max(seconds, seconds_of_quick_test);
    }
    const double mean = times.empty() ? 1 : total / static_cast<double>(times.size());

    std::vector<std::pair<double, Strings>> groups;
    for (auto& [leader, names] : tied_groups(tests)) {
        std::ranges::sort(names);
        double seconds = 0;
        for (const std::string& name : names) seconds += times.contains(name) ? times.at(name) : mean;
        groups.emplace_back(seconds, std::move(names));
    }
    // The longest first, each to the part that has least so far.
    std::ranges::stable_sort(groups, [](const auto& left, const auto& right) { return left.first > right.first; });
    std::vector<double> loads(static_cast<std::size_t>(part.count));
    Names others;
    for (const auto& [seconds, names] : groups) {
        const auto lightest = std::ranges::min_element(loads);
        *lightest += seconds;
        if (lightest - loads.begin() + 1 != part.number) others.insert(names.begin(), names.end());
    }
    return others;
}

}  // namespace blocksmith::suites
