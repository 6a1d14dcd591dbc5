#pragma once

#include "report/report.hpp"

// Reports come from other people. Their size and the kind of every field are checked; unknown fields are passed over,
// since later releases add some. Their texts can be anything, so whatever shows one escapes it.

namespace blocksmith::report {

constexpr int report_format = 1;
constexpr std::size_t max_report_bytes = std::size_t{64} << 20;

/// Throws an input error that names `origin` and the field.
Report parse_report(std::string_view json, const std::string& origin);
Report read_report(const std::string& path);

}  // namespace blocksmith::report
