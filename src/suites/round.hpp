#pragma once

#include "suites/following.hpp"

namespace blocksmith::suites {

/// One run of a runner.
struct Round {
    Report report;
    Strings hung;              ///< the tests for which it was ended
    bool was_stopped = false;  ///< from outside, so that its end says nothing about its tests
    /// What only a broken report takes for passed or skipped. Some runners name a failure only at their end.
    Names unconfirmed;
    Strings unreported;  ///< what the follower has wrongly taken for results
};

inline bool has_failed(const Case& test) {
    return test.status == Status::failed;
}

/// Weighs the runner's report against its exit status and what was seen while it ran. If `all_are_excluded`, the runner
/// may fail for having nothing to run.
Round read_round(const Driver& driver, const std::string& folder, const ShellResult& result, const Monitor& monitor,
                 bool all_are_excluded);

}  // namespace blocksmith::suites
