#pragma once

#include "suites/driver.hpp"

namespace blocksmith::suites {

Strings patterns_of(const Exclusions& exclusions);

/// run_suite() for a runner that names its tests: it runs those that have no stored result, and judges all.
Results run_by_name(const Suite& suite, const Driver& driver, const Policy& policy, const std::string& scratch,
                    const RunShell& run, const RunShell& list);

}  // namespace blocksmith::suites
