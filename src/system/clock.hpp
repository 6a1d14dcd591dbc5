#pragma once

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

}  // namespace blocksmith
