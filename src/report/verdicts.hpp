#pragma once

#include "report/report.hpp"

namespace blocksmith::report {

/// Judges each failure of `head`, and its flaky tests, by the same recipe's build on the base commit.
Comparison compare_with_base(const BuildResult& head, const BuildResult& base);
/// For a recipe that the change adds, so that there is nothing to compare with.
Comparison without_base(const BuildResult& head);
/// For a build that succeeded: its tests that passed only on a retry. Not compared if there are none.
Comparison of_flaky_tests(const BuildResult& head);

}  // namespace blocksmith::report
