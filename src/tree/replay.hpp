#pragma once

#include "store/record.hpp"

#include <functional>

// What a record lets any node repeat, without the recipe or its easyblocks.

namespace blocksmith::tree {

/// The environment with these modules loaded before the install's own.
using LoadBeside = std::function<Environment(const Strings& modules)>;

struct SanityResult {
    int passed = 0;
    Strings failed;
    Strings not_run;
    BLOCKSMITH_FIELDS(passed, failed, not_run)
};

/// It changes nothing outside a temporary folder.
SanityResult repeat_sanity_check(const store::Place& place, const std::string& data_dir, const LoadBeside& load);

suites::Probe repeat_probe(const store::RecordedProbe& probe, Environment environment);

}  // namespace blocksmith::tree
