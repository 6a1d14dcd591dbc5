#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace blocksmith {

/// On a clock that never jumps.
double steady_seconds();

/// Runs from its creation.
class Stopwatch {
public:
    double seconds() const { return steady_seconds() - start_; }

private:
    double start_ = steady_seconds();
};

/// "2024-05-17T09:30:00Z", as records and reports have it.
std::string utc_now();
/// In a format of strftime(), for the names of backups.
std::string local_now(const char* format);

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
