#include "engine/actions/planned_step.hpp"
#include "schedule/explaining/alignment.hpp"
#include "schedule/explaining/comparison.hpp"

#include <algorithm>

namespace blocksmith::schedule {
namespace {

constexpr std::size_t longest_plain_text = 80;

std::string heading_of(const Difference& difference) {
    static const Dict headings = {{"decision", "decisions"},
                                  {"exclusion", "excluded tests"},
                                  {"not_run", "not run"},
                                  {"finding", "findings"},
                                  {"module", "modulefile"}};
    const Value& place = difference.place;
    if (place.is_none()) return headings[difference.kind].as_text();
    return engine::step_heading(decode<StepName>(place["step"]), decode<engine::StepPlace>(place));
}

std::string lines_of(const Difference& difference) {
    const std::string label = difference.kind == "command" ? "$ "
                              : difference.subject.empty()
                                  ? ""
                                  : difference.subject + (difference.kind == "variable" ? "=" : ": ");
    const auto line = [&](const char* sign, const std::string& text) {
        return "    " + (sign + label) + replace_all(trim(text), "\n", "\n        ") + "\n";
    };
    const std::string reason = difference.why.empty() ? "" : "        " + difference.why + "\n";
    const std::string before = difference.old_text.value_or("");
    const std::string after = difference.new_text.value_or("");
    const bool is_long = std::max(before.size(), after.size()) > longest_plain_text;
    if (is_long && !before.empty() && !after.empty() && words_of(before) != words_of(after))
        return line("~ ", marked_words(before, after)) + reason;
    return (difference.old_text ? line("- ", before) : "") + (difference.new_text ? line("+ ", after) : "") + reason;
}

/// The thread limits alone are seven variables that change together.
Differences with_like_variables_joined(const Differences& differences) {
    Differences joined;
    for (const Difference& next : differences) {
        const auto is_like = [&](const Difference& last) {
            return last.kind == "variable" && next.kind == "variable" && last.place == next.place &&
                   last.old_text == next.old_text && last.new_text == next.new_text && last.why == next.why;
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
