#pragma once

#include "suites/driver.hpp"

namespace blocksmith::suites {

inline std::string label_of(const Suite& suite) {
    return "test suite '" + suite.name + "'";
}

/// The first of the policy's known failures that names the test, or null.
const Exclusion* known_failure_of(const std::string& test, const Policy& policy, const Driver& driver);

/// Adds a suite with these results to `results`, and says there whether they fail the build.
void judge(const Suite& suite, const Report& report, const Policy& policy, const Driver& driver, Results& results);

}  // namespace blocksmith::suites
