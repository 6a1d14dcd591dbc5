#include "report/formats.hpp"
#include "report/matrix.hpp"
#include "report/rule_text.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace blocksmith::report {
namespace {

/// What is known of one test, or one step, across the hosts.
struct Evidence {
    Separator::Hosts failing;
    Separator::Hosts passing;
    std::map<Verdict, std::size_t> verdicts;
    bool suspects_gpu = false;

    void add_failure(std::size_t column, Verdict verdict) {
        if (!failing.empty() && failing.back() == column) return;
        failing.push_back(column);
        if (verdict != Verdict::not_compared) ++verdicts[verdict];
    }
    // A test may pass in one suite and fail in another.
    void add_pass(std::size_t column) {
        if ((passing.empty() || passing.back() != column) && !std::ranges::binary_search(failing, column))
            passing.push_back(column);
    }
    std::string verdict() const {
        Strings parts;
        for (const auto& [each, count] : verdicts)
            parts.push_back(words_for(each) + (verdicts.size() > 1 ? fmt::format(" on {}", count) : ""));
        return join(parts, " and ");
    }
};

bool mentions_gpu(const suites::FailedTest& test) {
    static const Pattern gpu("(?i)gpu|cuda|rocm");
    return gpu.found_in(test.suite) || gpu.found_in(test.test);
}

template <class Visit>
void for_each_current(const Row& row, const Visit& visit) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (row.cells[column].build && !row.cells[column].outdated) visit(column, *row.cells[column].build);
    }
}

std::map<std::string_view, Evidence> evidence_on_tests(const Row& row) {
    std::map<std::string_view, Evidence> tests;
    for_each_current(row, [&](std::size_t column, const BuildResult& build) {
        std::unordered_map<std::string_view, Verdict> verdicts;
        for (const TestVerdict& test : build.comparison.tests) verdicts[test.test] = test.verdict;
        for (const suites::FailedTest& test : build.tests.failed) {
            Evidence& evidence = tests[test.test];
            evidence.add_failure(column, verdicts[test.test]);
            evidence.suspects_gpu = evidence.suspects_gpu || mentions_gpu(test);
        }
    });
    if (tests.empty()) return tests;
    for_each_current(row, [&](std::size_t column, const BuildResult& build) {
        for (const suites::SuiteResult& suite : build.tests.suites) {
            for (const std::string& name : suite.passed) {
                if (const auto found = tests.find(name); found != tests.end()) found->second.add_pass(column);
            }
        }
    });
    return tests;
}

std::map<std::string_view, Evidence> evidence_on_steps(const Row& row) {
    std::map<std::string_view, Evidence> steps;
    for_each_current(row, [&](std::size_t column, const BuildResult& build) {
        if (failed_beyond_tests(build)) steps[build.step].add_failure(column, build.comparison.verdict);
    });
    for_each_current(row, [&](std::size_t column, const BuildResult& build) {
        if (build.status != Status::success) return;
        for (auto& [step, evidence] : steps) evidence.add_pass(column);
    });
    return steps;
}

std::string rule_for(const Failure& failure, const BuildResult& build) {
    const auto [name, version] = software_of(build);
    const Separation& separation = failure.separation;
    // A star in a name would exclude more than has failed.
    if (!separation.conditions || !is_literal(name) || !std::ranges::all_of(failure.tests, is_literal)) return "";

    Strings when{"name = " + to_json(name)};
    if (!version.empty()) when.push_back("version = " + to_json(version));
    when.insert(when.end(), separation.conditions->begin(), separation.conditions->end());
    const std::string why =
        "F" + separation.evidence.substr(1) + (failure.verdict.empty() ? "" : " (" + failure.verdict + ")");
    return rule_text(join_words({name, separation.label}), build.module, why, when, "exclude_tests", failure.tests);
}

}  // namespace

void add_failures(Matrix& matrix, std::size_t index, const Separator& separator) {
    const Row& row = matrix.rows[index];
    const auto add = [&](const Evidence& evidence, std::string_view step) {
        matrix.failures.push_back({index,
                                   {},
                                   std::string(step),
                                   evidence.failing,
                                   evidence.passing,
                                   evidence.verdict(),
                                   separator.separate(evidence.failing, evidence.passing, evidence.suspects_gpu)});
    };
    for (const auto& [step, evidence] : evidence_on_steps(row)) add(evidence, step);
    std::map<std::tuple<Separator::Hosts, Separator::Hosts, std::string>, std::size_t> groups;
    for (const auto& [test, evidence] : evidence_on_tests(row)) {
        const auto [group, is_new] =
            groups.emplace(std::tuple(evidence.failing, evidence.passing, evidence.verdict()), matrix.failures.size());
        if (is_new) add(evidence, "");
        matrix.failures[group->second].tests.emplace_back(test);
    }
    for (const auto& [key, place] : groups) {
        Failure& failure = matrix.failures[place];
        failure.rule = rule_for(failure, *row.cells[failure.failing.front()].build);
    }
}

}  // namespace blocksmith::report
