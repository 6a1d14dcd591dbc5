#pragma once

#include "engine/actions/kinds.hpp"
#include "suites/suite.hpp"

namespace blocksmith::engine {

/// Of a test that is prepared. Throws an input error for an unknown runner.
inline suites::Suite suite_of(const action::Test& test) {
    return {test.suite, suites::runner_from_text(test.runner), test._command, test.targets, test.query_command};
}

inline suites::Exclusions exclusions_of(const std::vector<action::Exclusion>& tests) {
    suites::Exclusions all;
    for (const action::Exclusion& each : tests)
        all.push_back({each.test, each.why.value_or(""), each.rule.value_or("")});
    return all;
}

}  // namespace blocksmith::engine
