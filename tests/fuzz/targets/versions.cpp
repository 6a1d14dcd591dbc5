// The input's lines are three versions and two ranges.

#include "audit/versions.hpp"
#include "fuzz/targets.hpp"
#include "resolve/filter.hpp"

#include <blocksmith/version.hpp>

#include <stdexcept>

namespace blocksmith::fuzz {
namespace {

int order(const std::string& left, const std::string& right) {
    const int difference = compare_versions(left, right);
    return difference < 0 ? -1 : difference > 0 ? 1 : 0;
}

void check_order(const Strings& versions) {
    for (const std::string& a : versions) {
        for (const std::string& b : versions) {
            require((order(a, b) == 0) == (a == b), "only equal texts are equal versions");
            require(order(a, b) == -order(b, a), "the order is antisymmetric");
            for (const std::string& c : versions)
                require(order(a, b) >= 0 || order(b, c) >= 0 || order(a, c) < 0, "the order is transitive");
        }
    }
}

std::optional<VersionRange> range_of(const std::string& text) {
    try {
        return VersionRange(text);
    } catch (const std::invalid_argument&) {
        return std::nullopt;
    }
}

}  // namespace

bool versions(const std::string& input) {
    Strings lines = split(input, '\n');
    lines.resize(5);
    const Strings versions(lines.begin(), lines.begin() + 3);
    check_order(versions);
    for (const auto ecosystem : {audit::Ecosystem::python, audit::Ecosystem::rust, audit::Ecosystem::r})
        require(audit::version_key(ecosystem, versions[0]) != "", "no version is as early as an advisory's 0");
    const bool is_filter = accepts([&] { resolve::Filter({lines[3], lines[4]}).matches("zlib", versions[0]); });

    const auto first = range_of(lines[3]), second = range_of(lines[4]);
    if (!first || !second) return is_filter;
    require(first->overlaps(*second) == second->overlaps(*first), "overlap is mutual");
    for (const std::string& version : versions) {
        if (!second->contains(version)) continue;
        require(!first->contains(*second) || first->contains(version), "a range holds all that its parts hold");
        require(!first->contains(version) || first->overlaps(*second), "ranges with a common version overlap");
    }
    return true;
}

}  // namespace blocksmith::fuzz
