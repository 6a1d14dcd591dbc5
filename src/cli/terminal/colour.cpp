#include "cli/terminal/colour.hpp"

#include <blocksmith/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>

namespace blocksmith::cli {
namespace {

bool results_are_coloured = false;
bool messages_are_coloured = false;

constexpr std::string_view end_of_colour = "\x1b[0m";

std::string start_of(Tone tone) {
    constexpr std::array codes{"0", "1", "32", "1;31", "33", "36"};
    return std::string("\x1b[") + codes.at(static_cast<std::size_t>(tone)) + "m";
}

/// At the start of the first line, or after the place that it names.
std::size_t find_label(std::string_view message, const std::string& label) {
    const std::string_view line = message.substr(0, message.find('\n'));
    if (trim(line).starts_with(label + " ")) return line.find(label);
    const std::size_t after_place = line.find(": " + label + " ");
    return after_place == std::string_view::npos ? after_place : after_place + 2;
}

std::string with_painted_spans(std::string line, std::string_view opening, std::string_view closing, Tone tone) {
    for (std::size_t start = line.find(opening); start != std::string::npos; start = line.find(opening, start)) {
        const std::size_t end = line.find(closing, start + opening.size());
        if (end == std::string::npos) break;
        const std::size_t length = end + closing.size() - start;
        const std::string span = painted(line.substr(start, length), tone);
        line.replace(start, length, span);
        start += span.size();
    }
    return line;
}

}  // namespace

void choose_colour(std::string_view wish, bool results_are_json, const Environment& environment) {
    const bool is_wanted =
        wish != "never" && value_of(environment, "NO_COLOR").empty() && value_of(environment, "TERM") != "dumb";
    const auto suits = [&](int descriptor) { return wish == "always" || (is_wanted && isatty(descriptor) != 0); };
    results_are_coloured = !results_are_json && suits(STDOUT_FILENO);
    messages_are_coloured = suits(STDERR_FILENO);
}

bool is_coloured(Stream stream) {
    return stream == Stream::results ? results_are_coloured : messages_are_coloured;
}

std::string painted(std::string_view text, Tone tone, Stream stream) {
    if (!is_coloured(stream) || tone == Tone::plain || text.empty()) return std::string(text);
    return start_of(tone).append(text).append(end_of_colour);
}

std::string painted_state(std::string_view state, Stream stream) {
    static const Strings good{"installed", "restored", "fetched", "passed", "succeeded"};
    static const Strings doubtful{"missing", "changed", "stopped", "cancelled", "unsubmitted"};
    const Tone tone = state == "failed"           ? Tone::bad
                      : contains(good, state)     ? Tone::good
                      : contains(doubtful, state) ? Tone::caution
                                                  : Tone::plain;
    return painted(state, tone, stream);
}

std::string painted_labels(std::string_view message, Stream stream) {
    std::string text(message);
    if (!is_coloured(stream)) return text;
    using Label = std::pair<std::string, Tone>;
    static const std::array<Label, 3> labels{
        {{"error:", Tone::bad}, {"warning:", Tone::caution}, {"note:", Tone::aside}}};
    const auto& [label, tone] = *std::ranges::min_element(labels, [&](const Label& a, const Label& b) {
        return find_label(message, a.first) < find_label(message, b.first);
    });
    const std::size_t place = find_label(message, label);
    if (place == std::string::npos) return text;
    text.replace(place, label.size(), painted(label, tone, stream));
    return replace_all(text, "\n  hint:", "\n  " + painted("hint:", Tone::aside, stream));
}

std::string painted_outline(std::string_view text) {
    if (!results_are_coloured) return std::string(text);
    Strings lines = split(text, '\n');
    bool are_findings = false;
    for (std::string& line : lines) {
        if (line.starts_with(' ')) {
            if (are_findings) line = painted_labels(line);
        } else if (!line.empty()) {
            are_findings = line == "findings";
            line = painted(line, Tone::heading);
        }
    }
    return join(lines, "\n");
}

std::string painted_differences(std::string_view text) {
    if (!results_are_coloured) return std::string(text);
    Strings lines = split(text, '\n');
    for (std::string& line : lines) {
        if (line.starts_with("    - ")) line = painted(line, Tone::bad);
        if (line.starts_with("    + ")) line = painted(line, Tone::good);
        if (line.starts_with("    ~ "))
            line = with_painted_spans(with_painted_spans(line, "[-", "-]", Tone::bad), "{+", "+}", Tone::good);
    }
    return join(lines, "\n");
}

std::size_t shown_width(std::string_view text) {
    std::size_t width = text.size();
    for (std::size_t start = text.find('\x1b'); start != std::string_view::npos; start = text.find('\x1b', start)) {
        const std::size_t end = text.find('m', start);
        if (end == std::string_view::npos) break;
        width -= end + 1 - start;
        start = end;
    }
    return width;
}

}  // namespace blocksmith::cli
