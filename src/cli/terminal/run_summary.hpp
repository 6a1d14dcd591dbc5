#pragma once

#include "report/report.hpp"

namespace blocksmith::cli {

/// Prints how each package ended and why, and the counts if there are several. `verb` is said of a success.
void print_summary(const std::vector<report::Build>& builds, const std::string& verb);

}  // namespace blocksmith::cli
