#pragma once

#include "report/report.hpp"
#include "report/separation.hpp"

namespace blocksmith::report {

struct Column {
    const Report* report;  ///< the host's newest
    std::string label;     ///< unique
};

struct Cell {
    const BuildResult* build = nullptr;
    bool outdated = false;  ///< from an earlier commit of the pull request; it is shown, but is no evidence

    bool has(Status status) const { return build && build->status == status; }
    /// "ok", "FAIL 2", "skipped" or nothing; an outdated one is in brackets.
    std::string text() const;
};

struct Row {
    std::string module;
    std::vector<Cell> cells;
};

/// Tests of one recipe that fail and pass on the same hosts, or a step that fails.
struct Failure {
    std::size_t row = 0;
    Strings tests;
    std::string step;          ///< if there are no tests
    Separator::Hosts failing;  ///< columns
    Separator::Hosts passing;  ///< those that ran it; a host that left it out, or where it is flaky, is in neither
    std::string verdict;       ///< "regression"; empty without --compare-base
    Separation separation;
    std::string rule;  ///< TOML; empty if no rule can exclude just this

    /// "regression, AMD only"
    std::string headline() const;
};

/// Recipes by hosts. It points into the reports.
struct Matrix {
    std::vector<Column> columns;
    std::vector<Row> rows;
    std::vector<Failure> failures;
    std::string subject;  ///< the change that all the reports are about, if there is one
    Strings notes;

    /// No build failed, and no result is outdated.
    bool is_green() const;
};

/// The same for two runs on one host.
std::string identity_of(const host::Host& host);

/// Groups what fails in the row `index` by the hosts that it fails on, and suggests a rule for each group of tests.
void add_failures(Matrix& matrix, std::size_t index, const Separator& separator);

/// Of several results for one host and recipe the newest counts. `head` is the pull request's present commit; if it is
/// not known, that of the newest report stands for it.
Matrix make_matrix(const std::vector<Report>& reports, const std::string& head = {});

}  // namespace blocksmith::report
