#pragma once

#include <blocksmith/text.hpp>

#include <map>
#include <set>
#include <tuple>

// What Lmod's hook for tracking module usage sends to syslog: "user=U module=M path=P host=H time=SECONDS".

namespace blocksmith::tree {

/// Since 1970, in UTC.
using Day = std::int64_t;
/// Nothing unless it is a day of the calendar, written as 2025-03-31.
std::optional<Day> parse_day(const std::string& text);
std::string day_text(Day day);
constexpr std::int64_t seconds_a_day = std::int64_t{24} * 60 * 60;
constexpr Day day_of(std::int64_t seconds) {
    return seconds / seconds_a_day;
}

struct LoggedModule {
    std::string name;  ///< as users load it
    std::string path;
    bool operator<(const LoggedModule& other) const { return std::tie(name, path) < std::tie(other.name, other.path); }
};

struct UsageLog {
    std::map<LoggedModule, Day> last_loads;
    std::set<LoggedModule> undated;  ///< those of lines without a time
    std::set<Day> days;              ///< on which anything was loaded
    std::size_t loads = 0;
    std::size_t damaged_lines = 0;  ///< the hook's, as far as one can tell, but without a time or a module
    std::string first_damaged;      ///< file and line
    Strings files_without_loads;
};

/// Each is a file, plain or compressed, or a shell pattern. Lines of other programs are ignored. Throws an input error
/// if a file is missing, or cannot be read to its end.
UsageLog read_usage_logs(const Strings& patterns);

}  // namespace blocksmith::tree
