#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace blocksmith {

/// A moment to wait for, on a clock that never jumps.
class Deadline {
public:
    static Deadline in(double seconds) { return Deadline(now() + seconds); }
    static Deadline never() { return Deadline(std::numeric_limits<double>::infinity()); }

    bool has_passed() const { return now() >= moment_; }
    /// What is left of the time, but no more than `most`: for poll().
    int milliseconds(int most = 60'000) const {
        return static_cast<int>(std::clamp<double>(std::ceil((moment_ - now()) * 1000), 0, most));
    }

private:
    explicit Deadline(double moment) : moment_(moment) {}
    static double now() {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    double moment_;
};

}  // namespace blocksmith
