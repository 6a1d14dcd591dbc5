#pragma once

#include "audit/audit.hpp"

namespace blocksmith::cli {

/// The findings by install, what was not judged, and the totals. Long lists are cut short unless `in_full`.
void print_audit(const audit::Audit& result, bool in_full);

}  // namespace blocksmith::cli
