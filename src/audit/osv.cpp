#include "audit/osv.hpp"

#include "system/error.hpp"
#include "system/pattern.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <map>
#include <tuple>

namespace blocksmith::audit {
namespace {

// The format wants one key in each, but advisories that are written by hand put a range's ends together.
std::vector<Advisory::Event> single_events(const Advisory::Range& range) {
    using Event = Advisory::Event;
    std::vector<Event> events;
    for (const Event& event : range.events) {
        const std::size_t before = events.size();
        for (const auto key : {&Event::introduced, &Event::fixed, &Event::last_affected, &Event::limit}) {
            if (event.*key) events.emplace_back().*key = event.*key;
        }
        if (events.size() == before) events.push_back(event);
    }
    return events;
}

std::string percent_decoded(std::string_view text) {
    static const Pattern escape("%([0-9A-Fa-f]{2})");
    return escape.replace_each(
        text, [](const Match& match) { return std::string(1, static_cast<char>(std::stoi(match[1], nullptr, 16))); });
}

}  // namespace

void complete_from_purl(Advisory::Affected& affected) {
    static const Pattern form(R"((?i)\Apkg:/*([a-z][a-z0-9.+-]*)/+([^?#]+?)/*(?:@([^?#@/]*))?(?:[?#].*)?\z)");
    static const std::map<std::string, std::string> ecosystems{
        {"pypi", "PyPI"}, {"cargo", "crates.io"}, {"cran", "CRAN"}, {"bioconductor", "Bioconductor"}, {"golang", "Go"}};
    Advisory::Name& package = affected.package;
    if (package.purl.empty() || (!package.ecosystem.empty() && !package.name.empty())) return;
    const std::optional<Match> parts = form.search(package.purl);
    if (!parts) throw Error::input("an affected package has a malformed package URL");
    const auto ecosystem = ecosystems.find(to_lower((*parts)[1]));
    if (ecosystem == ecosystems.end()) return;
    if (package.ecosystem.empty()) package.ecosystem = ecosystem->second;
    if (package.name.empty()) package.name = percent_decoded((*parts)[2]);
    if (affected.versions.empty() && affected.ranges.empty() && !(*parts)[3].empty())
        affected.versions.push_back(percent_decoded((*parts)[3]));
}

Ecosystem ecosystem_named(std::string_view name) {
    const std::string lower = to_lower(name);
    if (lower == "pypi") return Ecosystem::python;
    if (lower == "crates.io") return Ecosystem::rust;
    if (lower == "cran" || lower == "bioconductor") return Ecosystem::r;
    return lower == "go" ? Ecosystem::go : Ecosystem::none;
}

AffectedVersions::AffectedVersions(const Advisory::Affected& affected) {
    const Ecosystem ecosystem = ecosystem_named(affected.package.ecosystem);
    for (const std::string& version : affected.versions) {
        const std::optional<std::string> key = version_key(ecosystem, version);
        key ? listed_keys_.insert(*key) : listed_texts_.insert(version);
    }
    for (const Advisory::Range& range : affected.ranges) {
        if (range.type == "ECOSYSTEM" || range.type == "SEMVER") {
            add_range(ecosystem, range);
        } else if (range.type != "GIT") {
            doubt_ = "its range has the unknown type '" + range.type + "'";
        }
    }
    if (doubt_.empty() && timelines_.empty() && affected.versions.empty()) doubt_ = "it names no versions";
}

void AffectedVersions::add_range(Ecosystem ecosystem, const Advisory::Range& range) {
    Timeline timeline;
    std::vector<Point>& points = timeline.points;
    bool is_endless = false, has_start = false;
    for (const auto& [introduced, fixed, last_affected, limit] : single_events(range)) {
        const std::string version = introduced.value_or(fixed.value_or(last_affected.value_or(limit.value_or(""))));
        if (limit == "*") {
            is_endless = true;
            continue;
        }
        // "0" is before every version, also before 0.0.0-alpha.
        const std::optional<std::string> key = introduced == "0" ? "" : version_key(ecosystem, version);
        if (!key) {
            doubt_ = "its range has '" + version + "', which is not a version";
            return;
        }
        has_start = has_start || introduced;
        if (limit) {
            timeline.limit = std::max(timeline.limit, key);
        } else if (fixed && !points.empty() && points.back().change == Change::introduced &&
                   points.back().key == *key) {
            points.pop_back();  // no version lies between the two
        } else {
            points.push_back({*key,
                              introduced ? Change::introduced
                              : fixed    ? Change::fixed
                                         : Change::last_affected,
                              version});
        }
    }
    if (!has_start) doubt_ = "its range has no start";
    if (is_endless) timeline.limit.reset();
    std::ranges::sort(points, {}, [](const Point& point) { return std::tie(point.key, point.change); });
    timelines_.push_back(std::move(timeline));
}

Verdict AffectedVersions::judge(const std::string& version, const std::optional<std::string>& key) const {
    if (!key) {
        if (listed_texts_.contains(version)) return {true};
        return {.doubt = "'" + version + "' is not a version of this ecosystem"};
    }
    Verdict verdict{listed_keys_.contains(*key)};
    for (const Timeline& timeline : timelines_) {
        if (timeline.limit && *key >= *timeline.limit) continue;
        bool is_inside = false;
        auto point = timeline.points.begin();
        for (; point != timeline.points.end(); ++point) {
            if (point->change == Change::last_affected ? *key <= point->key : *key < point->key) break;
            is_inside = point->change == Change::introduced;
        }
        if (!is_inside) continue;
        verdict.is_affected = true;
        for (; point != timeline.points.end() && verdict.fixed.empty(); ++point) {
            // Where the next range starts at once, nothing is gained.
            const auto next = point + 1;
            const bool goes_on =
                next != timeline.points.end() && next->key == point->key && next->change == Change::introduced;
            if (point->change == Change::fixed && !goes_on) verdict.fixed = point->version;
        }
    }
    if (!verdict.is_affected) verdict.doubt = doubt_;
    return verdict;
}

}  // namespace blocksmith::audit
