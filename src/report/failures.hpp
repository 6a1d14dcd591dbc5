#pragma once

#include "report/matrix.hpp"

namespace blocksmith::report {

/// Groups what fails in the row `index` by the hosts that it fails on, and suggests a rule for each group of tests.
void add_failures(Matrix& matrix, std::size_t index, const Separator& separator);

}  // namespace blocksmith::report
