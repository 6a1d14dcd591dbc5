#pragma once

#include <blocksmith/value.hpp>

#include <optional>

namespace blocksmith::schedule {

/// One thing in which two plans differ. What only one of them has lacks the other text.
struct Difference {
    std::string kind;     ///< command, action, variable, decision, exclusion, not_run, finding or module
    Value place;          ///< {step, extension, component, iteration}; none for what concerns no one step
    std::string subject;  ///< the variable, decision, test, suite or finding's id
    std::optional<std::string> old_text;
    std::optional<std::string> new_text;
    std::string why;  ///< the new plan's reason, or else the old one's
};
using Differences = std::vector<Difference>;

/// The plans are what `explain --json` prints. A variable is listed where its values first part, not at each command.
Differences compare_plans(const Value& old_plan, const Value& new_plan);

/// With the removed and added words, if it has both texts.
Value to_value(const Difference& difference);
/// For people: indented lines under headings.
std::string differences_text(const Differences& differences);

}  // namespace blocksmith::schedule
