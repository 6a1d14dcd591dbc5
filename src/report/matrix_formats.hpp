#pragma once

#include "report/matrix.hpp"

namespace blocksmith::report {

/// For a terminal of `width` columns. If the hosts' names do not fit, they are numbered, and the table is folded.
std::string to_plain_text(const Matrix& matrix, std::size_t width, bool in_colour);
std::string to_markdown(const Matrix& matrix);
/// One page that loads nothing and runs no script.
std::string to_html(const Matrix& matrix);
Value to_value(const Matrix& matrix);
/// A rules file with every suggested rule.
std::string to_rules(const Matrix& matrix);
/// A rules file that names every failed test as known to fail, for the builds and the hardware that it has failed on.
std::string to_known_failures(const Matrix& matrix);

// Words that the forms share, unescaped.

/// "50 recipes on 12 hosts: 590 ok, 7 failed, 3 skipped"
std::string totals_line(const Matrix& matrix);
/// The evidence, the hosts, and what fits as well: a sentence each.
Strings sentences_on(const Failure& failure, const Matrix& matrix);
/// "the step build", or "the build" if a report names none.
std::string step_of(const Failure& failure);
constexpr const char* matrix_legend =
    "FAIL 2: two tests failed. ok*: some tests were excluded, flaky, allowed to fail or not run.";

}  // namespace blocksmith::report
