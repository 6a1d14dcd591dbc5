#include "tree/usage_log.hpp"

#include "sources/archive_reader.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lines.hpp"
#include "system/lists.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <mutex>
#include <unordered_map>

namespace blocksmith::tree {
namespace {

constexpr std::size_t longest_log_line = std::size_t{64} << 10;
constexpr std::size_t digits_of_time = 10;  // with fewer, the line was cut short
constexpr Day no_day = -1;

/// What follows `key`, which starts a word.
std::optional<std::string_view> after_key(std::string_view line, std::string_view key) {
    // Far fewer characters are an equals sign than the first letter of a key.
    for (std::size_t at = line.find('=', key.size()); at != std::string_view::npos; at = line.find('=', at + 1)) {
        const std::size_t start = at - key.size();
        if (line.substr(start, key.size()) == key && (start == 0 || line[start - 1] == ' ')) return line.substr(at + 1);
    }
    return std::nullopt;
}

Day day_in(std::string_view line) {
    const std::string_view time = after_key(line, "time").value_or("");
    std::int64_t seconds = 0;
    const char* end = std::from_chars(time.data(), time.data() + time.size(), seconds).ptr;
    return static_cast<std::size_t>(end - time.data()) == digits_of_time && seconds > 0 ? day_of(seconds) : no_day;
}

/// One file. Its millions of lines name few modules, so each line is only looked up.
class LogFile {
public:
    explicit LogFile(std::string path) : path_(std::move(path)) {}

    void read() {
        LineSplitter lines([&](const std::string& line) { take(line); }, longest_log_line);
        if (sources::packing_of(path_) != sources::Packing::compressed_file) {
            read_chunks(path_, [&](std::string_view chunk) { lines.write(chunk); });
        } else if (sources::ArchiveReader archive(path_, path_); archive.next()) {
            archive.read([&](std::string_view chunk, std::uint64_t) { lines.write(chunk); });
        }
        if (!lines.rest().empty()) take(lines.rest());
    }

    void add_to(UsageLog& log) const {
        for (const auto& [text, seen] : modules_) {
            const LoggedModule module{text.substr(0, text.find(' ')),
                                      std::string(after_key(text, "path").value_or(""))};
            if (seen.lacks_time) log.undated.insert(module);
            if (seen.last != no_day) log.last_loads[module] = std::max(log.last_loads[module], seen.last);
        }
        log.days.insert(days_.begin(), days_.end());
        log.loads += loads_;
        log.damaged_lines += damaged_;
        if (damaged_ > 0 && (log.first_damaged.empty() || first_damaged_ < log.first_damaged))
            log.first_damaged = first_damaged_;
        if (loads_ == 0 && lines_ > 0) log.files_without_loads.push_back(path_);
    }

private:
    struct Seen {
        Day last = no_day;
        bool lacks_time = false;
    };

    void take(std::string_view line) {
        ++lines_;
        const std::string_view rest = after_key(line, "module").value_or("");
        const std::string_view path = after_key(rest, "path").value_or("");
        if (path.empty() && !contains(line, "ModuleUsageTracking")) return;
        if (rest.empty()) return note_damage();
        // A path may have spaces, so it ends at the next key.
        std::size_t end = rest.find(' ');
        if (!path.empty()) {
            const std::size_t next_key = path.find('=', path.find(' '));
            end = rest.size() - path.size() + (next_key == path.npos ? path.size() : path.rfind(' ', next_key));
        }
        key_ = rest.substr(0, end);
        Seen& seen = modules_[key_];
        const Day day = day_in(rest.substr(key_.size()));
        if (day == no_day) {
            seen.lacks_time = true;
            return note_damage();
        }
        seen.last = std::max(seen.last, day);
        if (std::exchange(previous_day_, day) != day) days_.insert(day);
        ++loads_;
    }

    void note_damage() {
        if (damaged_++ == 0) first_damaged_ = path_ + ":" + std::to_string(lines_);
    }

    std::string path_, key_, first_damaged_;
    std::unordered_map<std::string, Seen> modules_;  ///< by "NAME path=PATH"
    std::set<Day> days_;
    Day previous_day_ = no_day;
    std::size_t lines_ = 0, loads_ = 0, damaged_ = 0;
};

Strings log_files(const Strings& patterns) {
    Strings files;
    for (const std::string& pattern : patterns) {
        const Strings found = path_exists(pattern) ? Strings{pattern} : glob_paths(".", pattern);
        if (found.empty()) throw Error::input("there is no usage log " + pattern);
        for (const std::string& file : found) add_once(files, absolute_path(file));
    }
    return files;
}

}  // namespace

std::optional<Day> parse_day(const std::string& text) {
    std::tm parts{};
    if (!strptime(text.c_str(), "%Y-%m-%d", &parts)) return std::nullopt;
    const Day day = day_of(timegm(&parts));
    return day >= 0 && day_text(day) == text ? std::optional(day) : std::nullopt;
}

std::string day_text(Day day) {
    const std::time_t seconds = day * seconds_a_day;
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%F", gmtime_r(&seconds, &parts))};
}

UsageLog read_usage_logs(const Strings& patterns) {
    const Strings files = log_files(patterns);
    UsageLog log;
    Strings failures;
    std::mutex mutex;
    tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t index) {
        const std::string& path = files[index];
        if (is_file(path) && !has_content(path)) return;  // it has just been rotated
        LogFile file(path);
        const auto error = catch_error([&] { file.read(); });
        const std::lock_guard lock(mutex);
        error ? failures.push_back(path + ": " + error->message) : file.add_to(log);
    });
    std::ranges::sort(log.files_without_loads);
    if (failures.empty()) return log;
    Error error = Error::input("the usage log cannot be read, so nothing can be called unused");
    std::ranges::sort(failures);
    error.context = std::move(failures);
    throw std::move(error);
}

}  // namespace blocksmith::tree
