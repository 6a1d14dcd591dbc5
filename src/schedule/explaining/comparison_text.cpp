#include "schedule/explaining/alignment.hpp"
#include "schedule/explaining/comparison.hpp"

#include <algorithm>

namespace blocksmith::schedule {
namespace {

constexpr std::size_t longest_plain_text = 80;

std::string heading_of(const Difference& difference) {
    if (difference.place) return engine::step_heading(difference.place->step, difference.place->part);
    switch (difference.kind) {
        case Difference::Kind::decision: return "decisions";
        case Difference::Kind::exclusion: return "excluded tests";
        case Difference::Kind::not_run: return "not run";
        case Difference::Kind::finding: return "findings";
        default: return "modulefile";
    }
}

std::string lines_of(const Difference& difference) {
    const std::string label = difference.kind == Difference::Kind::command ? "$ "
                              : difference.subject.empty()
                                  ? ""
                                  : difference.subject + (difference.kind == Difference::Kind::variable ? "=" : ": ");
    const auto line = [&](const char* sign, const std::string& text) {
        return "    " + (sign + label) + replace_all(trim(text), "\n", "\n        ") + "\n";
    };
    const std::string reason = difference.why.empty() ? "" : "        " + difference.why + "\n";
    const std::string before = difference.old.value_or("");
    const std::string after = difference.new_.value_or("");
    const bool is_long = std::max(before.size(), after.size()) > longest_plain_text;
    if (is_long && !before.empty() && !after.empty() && words_of(before) != words_of(after))
        return line("~ ", marked_words(before, after)) + reason;
    return (difference.old ? line("- ", before) : "") + (difference.new_ ? line("+ ", after) : "") + reason;
}

/// The thread limits alone are seven variables that change together.
Differences with_like_variables_joined(const Differences& differences) {
    Differences joined;
    for (const Difference& next : differences) {
        const auto is_like = [&](const Difference& last) {
            return last.kind == Difference::Kind::variable && next.kind == Difference::Kind::variable &&
                   last.place == next.place && last.old == next.old && last.new_ == next.new_ && last.why == next.why;
        };
        if (!joined.empty() && is_like(joined.back())) {
            joined.back().subject += ", " + next.subject;
        } else {
            joined.push_back(next);
        }
    }
    return joined;
}

}  // namespace

std::string differences_text(const Differences& differences) {
    std::string text;
    std::string last_heading;
    for (const Difference& difference : with_like_variables_joined(differences)) {
        if (std::string heading = heading_of(difference); heading != last_heading) {
            text += "  " + heading + "\n";
            last_heading = std::move(heading);
        }
        text += lines_of(difference);
    }
    return text;
}

}  // namespace blocksmith::schedule
