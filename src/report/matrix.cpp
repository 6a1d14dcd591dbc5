#include "report/matrix.hpp"

#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/digest.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace blocksmith::report {
namespace {

constexpr std::size_t max_cells = 20'000'000;

/// Empty unless the report is about a pull request.
std::string request_of(const Report& report) {
    if (report.changes.empty() || report.changes[0].pr == 0) return "";
    return report.changes[0].repo + "#" + std::to_string(report.changes[0].pr);
}

auto sorting_key(const Column& column) {
    const host::Host& host = column.report->host;
    return std::tie(host.cpu.arch, host.cpu.vendor, host.cpu.microarchitecture, host.name);
}

std::string key_of(const Report& report) {
    return identity_of(report.host) + report.author;
}

/// Like hardware stands together.
std::vector<Column> columns_of(const std::vector<const Report*>& oldest_first) {
    std::map<std::string, const Report*> newest;
    for (const Report* report : oldest_first) newest[key_of(*report)] = report;
    std::vector<Column> columns;
    std::map<std::string, int> uses, seen;
    for (const auto& [key, report] : newest) ++uses[columns.emplace_back(Column{report, report->host.name}).label];
    std::stable_sort(columns.begin(), columns.end(),
                     [](const Column& left, const Column& right) { return sorting_key(left) < sorting_key(right); });
    for (Column& column : columns) {
        if (uses[column.label] > 1) column.label += fmt::format(" ({})", ++seen[column.label]);
    }
    return columns;
}

// A build that was skipped says less than an earlier one that ran.
bool replaces(const Cell& later, const Cell& earlier) {
    if (!earlier.build || later.outdated != earlier.outdated) return !earlier.build || earlier.outdated;
    return !later.has(Status::skipped) || earlier.has(Status::skipped);
}

void fill(Matrix& matrix, const std::vector<const Report*>& oldest_first, const std::string& head) {
    std::map<std::string, std::size_t> columns;
    for (const Column& column : matrix.columns) columns.emplace(key_of(*column.report), columns.size());
    std::map<std::string, std::string> heads;
    for (const Report* report : oldest_first) {
        if (!request_of(*report).empty()) heads[request_of(*report)] = head.empty() ? report->changes[0].commit : head;
    }
    std::unordered_map<std::string_view, std::size_t> rows;
    std::set<std::string> subjects;
    for (const Report* report : oldest_first) {
        const std::string request = request_of(*report);
        const bool outdated = !request.empty() && heads[request] != report->changes[0].commit;
        if (!outdated) subjects.insert(report->changes.empty() ? "" : words_for(report->changes[0]));
        const std::size_t column = columns[key_of(*report)];
        for (const Build& build : report->builds) {
            const auto [row, is_new] = rows.emplace(build.module, rows.size());
            if (is_new) matrix.rows.push_back({build.module, std::vector<Cell>(matrix.columns.size())});
            if (rows.size() * matrix.columns.size() > max_cells)
                throw Error::input(fmt::format("these reports would make a matrix of over {} cells", max_cells));
            Cell& cell = matrix.rows[row->second].cells[column];
            if (replaces({&build, outdated}, cell)) cell = {&build, outdated};
        }
    }
    if (subjects.size() == 1) matrix.subject = *subjects.begin();
    if (subjects.size() > 1)
        matrix.notes.emplace_back("The reports are not all about the same commit, which may be what separates hosts.");
}

void add_notes(Matrix& matrix) {
    std::set<std::size_t> outdated;
    for (const Row& row : matrix.rows) {
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            if (row.cells[column].outdated) outdated.insert(column);
        }
    }
    if (!outdated.empty()) {
        matrix.notes.push_back(
            fmt::format("Results in brackets, from {} of the hosts, are for an earlier commit and are not counted.",
                        outdated.size()));
    }
    const auto profiles = std::count_if(matrix.columns.begin(), matrix.columns.end(), [](const Column& column) {
        return column.report->host.origin != host::Origin::detected;
    });
    if (profiles > 0) {
        matrix.notes.push_back(
            fmt::format("For {} of the hosts the hardware was taken from a profile, not detected.", profiles));
    }
}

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
        if ((passing.empty() || passing.back() != column) &&
            !std::binary_search(failing.begin(), failing.end(), column))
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
    for_each_current(row, [&](std::size_t column, const Build& build) {
        std::unordered_map<std::string_view, Verdict> verdicts;
        for (const TestVerdict& test : build.comparison.tests) verdicts[test.test] = test.verdict;
        for (const suites::FailedTest& test : build.tests.failed) {
            Evidence& evidence = tests[test.test];
            evidence.add_failure(column, verdicts[test.test]);
            evidence.suspects_gpu = evidence.suspects_gpu || mentions_gpu(test);
        }
    });
    if (tests.empty()) return tests;
    for_each_current(row, [&](std::size_t column, const Build& build) {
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
    for_each_current(row, [&](std::size_t column, const Build& build) {
        if (failed_beyond_tests(build)) steps[build.step].add_failure(column, build.comparison.verdict);
    });
    for (auto& entry : steps) {
        for_each_current(row, [&](std::size_t column, const Build& build) {
            if (build.status == Status::success) entry.second.add_pass(column);
        });
    }
    return steps;
}

bool is_literal(const std::string& text) {
    return !text.empty() && !contains(text, "*") && printable(text) == text;
}

std::string rule_for(const Failure& failure, const Build& build) {
    static const Pattern not_in_id("[^a-z0-9]+");
    static const Pattern plain_version(R"(\A\w[\w.+-]*\z)");
    const Strings parts = split(build.module, '/');
    const std::string name = build.name.empty() && !parts.empty() ? parts.front() : build.name;
    static const Pattern toolchain_and_suffix("-[A-Za-z].*");
    const std::string version =
        build.name.empty() && parts.size() > 1 ? toolchain_and_suffix.replace_all(parts.back(), "") : build.version;
    const Separation& separation = failure.separation;
    // A star in a name would exclude more than has failed.
    if (!separation.conditions || !is_literal(name) ||
        !std::all_of(failure.tests.begin(), failure.tests.end(), is_literal))
        return "";

    Strings when{"name = " + to_json(name)};
    if (plain_version.found_in(version)) when.push_back("version = " + to_json(version));
    when.insert(when.end(), separation.conditions->begin(), separation.conditions->end());
    Strings tests;
    for (const std::string& test : failure.tests) tests.push_back(to_json(test));
    const std::string digest = sha256_of_text(build.module + join(when, "") + join(tests, "")).substr(0, 6);
    const std::string id = not_in_id.replace_all(to_lower(join_words({name, separation.label, digest})), "-");
    const std::string why =
        "F" + separation.evidence.substr(1) + (failure.verdict.empty() ? "" : " (" + failure.verdict + ")");
    const std::string list =
        join(tests, ", ").size() < 80 ? join(tests, ", ") : "\n    " + join(tests, ",\n    ") + ",\n";
    return fmt::format("[[rule]]\nid = \"{}\"\nwhy = {}\nwhen = {{ {} }}\nthen = {{ exclude_tests = [{}] }}\n", id,
                       to_json(printable(why)), join(when, ", "), list);
}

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

}  // namespace

std::string Cell::text() const {
    if (!build) return "";
    std::string word = has(Status::success) ? "ok" : has(Status::failed) ? "FAIL" : "skipped";
    const suites::Results& tests = build->tests;
    const bool left_out_suite = std::any_of(tests.not_run.begin(), tests.not_run.end(),
                                            [](const suites::NotRun& item) { return item.test.empty(); });
    if (has(Status::failed) && !tests.failed.empty()) word += " " + std::to_string(tests.failed.size());
    if (has(Status::success) &&
        (!tests.failed.empty() || !tests.flaky.empty() || !tests.excluded.empty() || left_out_suite))
        word += "*";
    return outdated ? "(" + word + ")" : word;
}

std::string Failure::headline() const {
    const std::string where = separation.label.empty() ? "cause not known" : separation.label;
    return verdict.empty() ? where : verdict + ", " + where;
}

bool Matrix::is_green() const {
    return std::all_of(rows.begin(), rows.end(), [](const Row& row) {
        return std::none_of(row.cells.begin(), row.cells.end(),
                            [](const Cell& cell) { return cell.outdated || cell.has(Status::failed); });
    });
}

std::string identity_of(const host::Host& host) {
    std::set<std::string> gpus;
    for (const host::Gpu& gpu : host.gpus) gpus.insert(gpu.name);
    return to_json(List{host.name, to_text(host.origin), host.cpu.arch, host.cpu.vendor, host.cpu.microarchitecture,
                        Strings(gpus.begin(), gpus.end())});
}

Matrix make_matrix(const std::vector<Report>& reports, const std::string& head) {
    std::vector<const Report*> oldest_first;
    oldest_first.reserve(reports.size());
    for (const Report& report : reports) oldest_first.push_back(&report);
    std::stable_sort(oldest_first.begin(), oldest_first.end(),
                     [](const Report* left, const Report* right) { return left->time < right->time; });
    Matrix matrix{columns_of(oldest_first)};
    fill(matrix, oldest_first, head);
    add_notes(matrix);
    std::vector<const host::Host*> hosts;
    hosts.reserve(matrix.columns.size());
    for (const Column& column : matrix.columns) hosts.push_back(&column.report->host);
    const Separator separator(hosts);
    for (std::size_t index = 0; index < matrix.rows.size(); ++index) add_failures(matrix, index, separator);
    return matrix;
}

}  // namespace blocksmith::report
