#include "cli/terminal/output.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace blocksmith::cli {

void print(std::string_view text) {
    fwrite(text.data(), 1, text.size(), stdout);
}

void print_line(std::string_view line) {
    print(line);
    print("\n");
}

void print_some(const std::string& prefix, const Strings& items) {
    const std::size_t shown = std::min<std::size_t>(items.size(), 10);
    for (std::size_t index = 0; index < shown; ++index) print_line(prefix + items[index]);
    if (items.size() > shown) print_line(prefix + std::to_string(items.size() - shown) + " more; --json lists all");
}

void print_json(const Value& value) {
    print(isatty(STDOUT_FILENO) ? to_pretty_json(value) : to_json(value) + "\n");
}

void print_table(const std::vector<Strings>& rows, std::string_view indent) {
    std::vector<std::size_t> widths;
    for (const Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], shown_width(row[column]));
    }
    for (const Strings& row : rows) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column) {
            line.append(row[column]).append(widths[column] - shown_width(row[column]) + 2, ' ');
        }
        print_line(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

std::optional<std::size_t> terminal_width() {
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
    return size.ws_col;
}

void tell(std::string_view line) {
    fflush(stdout);
    const std::string text = painted_labels(line, Stream::messages) + "\n";
    fwrite(text.data(), 1, text.size(), stderr);
}

void flush_results() {
    if (fflush(stdout) != 0 || ferror(stdout)) throw Error::from_errno("write the result", errno);
}

std::string size_text(std::int64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    double size = static_cast<double>(bytes) / 1024;
    const char* unit = "KMGTP";
    for (; size >= 1024 && unit[1] != 0; ++unit) size /= 1024;
    return fmt::format("{:.1f} {}iB", size, *unit);
}

std::string probe_text(const suites::Probe& probe) {
    return "probe " + probe.name + ": " + painted_state(enum_name(probe.status)) +
           (probe.detail.empty() ? "" : " (" + probe.detail + ")");
}

}  // namespace blocksmith::cli
