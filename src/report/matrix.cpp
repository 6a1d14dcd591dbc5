#include "report/matrix.hpp"

#include "report/formats.hpp"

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
    std::ranges::stable_sort(columns, {}, sorting_key);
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
        for (const BuildResult& build : report->builds) {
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
    const auto profiles = std::ranges::count_if(
        matrix.columns, [](const Column& column) { return column.report->host.origin != host::Origin::detected; });
    if (profiles > 0) {
        matrix.notes.push_back(
            fmt::format("For {} of the hosts the hardware was taken from a profile, not detected.", profiles));
    }
}

}  // namespace

std::string Cell::text() const {
    if (!build) return "";
    std::string word = has(Status::success) ? "ok" : has(Status::failed) ? "FAIL" : "skipped";
    const suites::Results& tests = build->tests;
    const bool left_out_suite =
        std::ranges::any_of(tests.not_run, [](const suites::NotRun& item) { return item.test.empty(); });
    if (has(Status::failed) && tests.unexpected() > 0) word += " " + std::to_string(tests.unexpected());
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
    return std::ranges::all_of(rows, [](const Row& row) {
        return std::ranges::none_of(row.cells,
                                    [](const Cell& cell) { return cell.outdated || cell.has(Status::failed); });
    });
}

std::string identity_of(const host::Host& host) {
    std::set<std::string> gpus;
    for (const host::Gpu& gpu : host.gpus) gpus.insert(gpu.name);
    return to_json(List{host.name, enum_name(host.origin), host.cpu.arch, host.cpu.vendor, host.cpu.microarchitecture,
                        Strings(gpus.begin(), gpus.end())});
}

Matrix make_matrix(const std::vector<Report>& reports, const std::string& head) {
    std::vector<const Report*> oldest_first;
    oldest_first.reserve(reports.size());
    for (const Report& report : reports) oldest_first.push_back(&report);
    std::ranges::stable_sort(oldest_first, {}, &Report::time);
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
