#pragma once

#include "settings/settings.hpp"
#include "system/clock.hpp"
#include "system/error.hpp"
#include "system/steps.hpp"

#include <map>

namespace blocksmith::engine {

/// Of --test-time-limit: 0 for none, and nothing if it is not given. Throws an input error if it is malformed.
std::optional<std::int64_t> test_time_limit(const Settings& settings);

/// The clock of --step-time-limit.
class StepLimit {
public:
    /// Throws an input error if this or that time limit is malformed.
    explicit StepLimit(const Settings& settings);

    void begin(StepName step);
    /// So much of the time until now does not count.
    void excuse(double seconds) { excused_ += seconds; }
    /// For Command::time_limit_seconds: 0 only if there is no limit.
    double seconds_left() const;
    bool is_up() const { return limit_.seconds > 0 && seconds_used() >= limit_.seconds; }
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
