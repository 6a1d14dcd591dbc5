#pragma once

#include "system/clock.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace blocksmith {

/// A moment to wait for.
class Deadline {
public:
    static Deadline in(double seconds) { return Deadline(steady_seconds() + seconds); }
    static Deadline never() { return Deadline(std::numeric_limits<double>::infinity()); }

    bool has_passed() const { return steady_seconds() >= moment_; }
    /// What is left of the time, but no more than `most`: for poll().
    int milliseconds(int most = 60'000) const {
        return static_cast<int>(std::clamp<double>(std::ceil((moment_ - steady_seconds()) * 1000), 0, most));
    }

private:
    explicit Deadline(double moment) : moment_(moment) {}

    double moment_;
};

}  // namespace blocksmith
