#include "suites/round.hpp"

#include <algorithm>
#include <csignal>
#include <map>

namespace blocksmith::suites {
namespace {

/// Sorted too, since the order of a parallel run would make equal reports differ.
void keep_worst_of_each(std::vector<Case>& cases) {
    std::vector<Case*> order;  // a case is costly to move
    order.reserve(cases.size());
    for (Case& test : cases) order.push_back(&test);
    std::stable_sort(order.begin(), order.end(), [](Case* left, Case* right) { return left->name < right->name; });
    std::vector<Case> kept;
    kept.reserve(cases.size());
    for (Case* test : order) {
        if (kept.empty() || kept.back().name != test->name)
            kept.push_back(std::move(*test));
        else if (test->status > kept.back().status)
            kept.back() = std::move(*test);
    }
    cases = std::move(kept);
}

}  // namespace

Round read_round(const Driver& driver, const std::string& folder, const ShellResult& result, const Monitor& monitor,
                 bool all_are_excluded) {
    Round round{.hung = monitor.hung()};
    Report& report = round.report;
    if (!round.hung.empty()) {
        report.broken = "cannot go on without " + join(round.hung, ", ") + ", which hangs";
    } else if (const auto error = catch_error([&] { report = driver.read_report(folder, result); })) {
        const bool is_limit = error->status == ExitStatus::bad_input;
        report.broken = is_limit ? "reported " + error->message : "wrote damaged results (" + error->message + ")";
    }
    keep_worst_of_each(report.cases);

    const Exit& exit = result.exit;
    const bool was_killed = exit.timed_out || exit.code > 128;
    const bool is_explained = exit.ok() || report.found_none || (all_are_excluded && !was_killed) ||
                              (!was_killed && std::ranges::any_of(report.cases, has_failed));
    if (report.broken.empty() && !is_explained) {
        report.broken = "failed outside its tests";
        report.taints_results = true;
    }
    if (!report.broken.empty() && round.hung.empty()) report.broken += " and " + exit.describe();
    round.was_stopped =
        driver.abilities().leaves_out && round.hung.empty() && !report.broken.empty() && exit.code == 128 + SIGTERM;
    if (round.hung.empty()) round.hung = report.hung;

    std::map<std::string, Case> followed = monitor.cases();
    for (Case& test : report.cases) {
        const auto same = followed.extract(test.name);
        if (same && test.seconds == 0) test.seconds = same.mapped().seconds;
        if (same && !report.broken.empty()) test.trust = same.mapped().trust;
        if (!same && !has_failed(test) && !report.broken.empty()) round.unconfirmed.insert(test.name);
    }
    for (auto& [name, test] : followed) {
        if (!report.broken.empty() && report.cases.size() < max_cases)
            report.cases.push_back(std::move(test));
        else
            round.unreported.push_back(name);
    }
    // A hang must cost no more than its own time.
    for (Case& test : report.cases) {
        if (!round.hung.empty() && test.trust == Trust::pending) test.trust = Trust::confirmed;
    }
    return round;
}

}  // namespace blocksmith::suites
