#pragma once

#include "store/place.hpp"

#include <functional>

// What a record lets any node repeat, without the recipe or its easyblocks.

namespace blocksmith::tree {

/// The environment with these modules loaded before the install's own.
using LoadBeside = std::function<Environment(const Strings& modules)>;

/// {passed: count, failed: [text], not_run: [text]}. It changes nothing outside a temporary folder.
Value repeat_sanity_check(const store::Place& place, const std::string& data_dir, const LoadBeside& load);

/// {name, status, detail}
Value repeat_probe(const Value& probe, Environment environment);

}  // namespace blocksmith::tree
