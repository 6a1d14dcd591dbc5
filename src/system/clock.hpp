#pragma once

#include <string>

namespace blocksmith {

/// Runs from its creation, on a clock that never jumps.
class Stopwatch {
public:
    Stopwatch();
    double seconds() const;

private:
    double start_;
};

/// "2024-05-17T09:30:00Z", as records and reports have it.
std::string utc_now();
/// In a format of strftime(), for the names of backups.
std::string local_now(const char* format);

}  // namespace blocksmith
