#include "engine/executors/log_excerpt.hpp"

#include "system/files.hpp"
#include "system/pattern.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>
#include <utility>

namespace blocksmith::engine {
namespace {

constexpr std::int64_t max_bytes = std::int64_t{64} << 20;
constexpr std::size_t max_error_lines = 12, last_lines = 8, lines_after_error = 2, max_line = 2000, shown_width = 300;

void read_lines(const std::string& path, std::int64_t offset, const std::function<void(const std::string&)>& take) {
    const Descriptor file = open_file(path, O_RDONLY);
    lseek(file.get(), std::max(offset, lseek(file.get(), 0, SEEK_END) - max_bytes), SEEK_SET);
    std::array<char, 65536> buffer;
    std::string line;
    for (ssize_t count = 0; (count = read(file.get(), buffer.data(), buffer.size())) > 0;) {
        for (const char c : std::string_view(buffer.data(), count)) {
            if (c != '\n' && c != '\r' && line.size() < max_line) line += c;
            if ((c == '\n' || c == '\r') && !line.empty()) take(std::exchange(line, {}));
        }
    }
    if (!line.empty()) take(line);
}

// The lines go to a terminal, which must not obey what a build printed.
std::string printable(const std::string& line) {
    static const Pattern control(R"(\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f])");
    const std::string plain = control.replace_all(line, "");
    return plain.size() > shown_width ? plain.substr(0, shown_width) + "..." : plain;
}

}  // namespace

Excerpt excerpt_of(const std::string& log, std::int64_t offset, const std::vector<KnownFailure>& known_failures) {
    const Pattern looks_like_error(
        R"((?i)(?<![-\w/.=])(?:error|fatal)(?: \w+)?\s*[:(\[]|CMake Error|undefined reference|\*\*\* (?!Waiting)|: (?:command )?not found|cannot find -l|)"
        R"(No space left|Segmentation fault|(?-i:\bFAIL(?:ED)?\b|^(?:Could not|Cannot|Unable to) find ))");
    std::vector<Pattern> patterns;
    patterns.reserve(known_failures.size());
    for (const KnownFailure& known : known_failures) patterns.emplace_back(known.pattern);

    // pip prints so many lines of its own after a traceback that the cause is not among the last.
    const Pattern exception(R"(^\s*(?:\w+\.)*[A-Z]\w*(?:Error|Exception|Unavailable): )");
    std::map<std::size_t, std::string> last_exception;
    Excerpt excerpt;
    std::map<std::size_t, std::string> kept;
    std::deque<std::pair<std::size_t, std::string>> tail;
    std::set<std::string> seen;
    std::size_t number = 0, keep_until = 0;
    read_lines(log, offset, [&](const std::string& line) {
        ++number;
        if (kept.size() < max_error_lines) {
            // If make's own complaint is the first that we know, the cause stands just before it.
            if (keep_until == 0 && !tail.empty() && contains(line, ": *** ")) kept.insert(tail.back());
            // What a loop repeats would crowd out the other errors.
            if (looks_like_error.found_in(line) && seen.insert(line).second) keep_until = number + lines_after_error;
            if (number <= keep_until) kept[number] = line;
        }
        tail.emplace_back(number, line);
        if (tail.size() > last_lines) tail.pop_front();
        if (exception.found_in(line)) last_exception = {{number, line}};
        for (std::size_t index = 0; index < patterns.size(); ++index) {
            auto& found = excerpt.known_failures;
            if (!patterns[index].found_in(line) || std::ranges::count(found, known_failures[index]) > 0) continue;
            found.push_back(known_failures[index]);
            kept[number] = line;
        }
    });
    kept.insert(tail.begin(), tail.end());
    kept.merge(last_exception);
    std::size_t previous = 0;
    for (const auto& [place, line] : kept) {
        if (place != previous + 1) excerpt.lines.emplace_back("...");
        excerpt.lines.push_back(printable(line));
        previous = place;
    }
    return excerpt;
}

}  // namespace blocksmith::engine
