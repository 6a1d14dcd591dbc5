#include "cli/terminal/output.hpp"

#include "cli/terminal/colour.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {

std::string size_text(std::int64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    double size = static_cast<double>(bytes) / 1024;
    const char* unit = "KMGTP";
    for (; size >= 1024 && unit[1] != 0; ++unit) size /= 1024;
    return fmt::format("{:.1f} {}iB", size, *unit);
}

std::string duration_text(double seconds) {
    const auto whole = static_cast<long>(seconds);
    if (whole < 60) return fmt::format("{:.1f} s", seconds);
    return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                        : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string probe_text(const suites::Probe& probe) {
    return "probe " + probe.name + ": " + painted_state(enum_name(probe.status)) +
           (probe.detail.empty() ? "" : " (" + probe.detail + ")");
}

}  // namespace blocksmith::cli
