#pragma once

#include "suites/driver.hpp"

namespace blocksmith::suites {

/// "//a:a" for "//a", and without the "@" that newer Bazels put before the main repository.
std::string full_label(std::string_view label);

/// From the file that --build_event_json_file names.
Report read_bazel_events(const std::string& path);

}  // namespace blocksmith::suites
