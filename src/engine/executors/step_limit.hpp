#pragma once

#include "settings/settings.hpp"
#include "system/clock.hpp"
#include "system/error.hpp"
#include "system/steps.hpp"

#include <map>

namespace blocksmith::engine {

/// The clock of --step-time-limit.
class StepLimit {
public:
    /// Throws an input error for a malformed setting.
    explicit StepLimit(const Settings& settings);

    void begin(StepName step);
    /// So much of the time until now does not count.
    void excuse(double seconds) { excused_ += seconds; }
    /// For Command::time_limit_seconds: 0 only if there is no limit.
    double seconds_left() const;
    /// Throws if the time is up.
    void check() const;
    /// What a failure says then.
    std::string message() const {
        return "the step took longer than the " + limit_.text + " that --step-time-limit allows";
    }

private:
    struct Limit {
        double seconds = 0;
        std::string text;
    };
    double seconds_used() const { return stopwatch_.seconds() - excused_; }

    std::map<std::string, Limit> limits_;  ///< by step; "" for all others
    Limit limit_;
    Stopwatch stopwatch_;
    double excused_ = 0;
};

}  // namespace blocksmith::engine
