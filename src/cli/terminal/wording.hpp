#pragma once

#include "suites/probe.hpp"

// How several commands put the same things for people.

namespace blocksmith::cli {

/// "1.4 GiB"
std::string size_text(std::int64_t bytes);
/// "0.4 s", "3 min 12 s", "10 h 2 min"
std::string duration_text(double seconds);
/// "probe gpu: passed (2 devices)", for standard output.
std::string probe_text(const suites::Probe& probe);

}  // namespace blocksmith::cli
