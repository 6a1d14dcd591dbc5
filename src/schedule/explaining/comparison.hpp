#pragma once

#include "engine/install/explain.hpp"

namespace blocksmith::schedule {

/// One thing in which two plans differ. What only one of them has lacks the other text.
struct Difference {
    enum class Kind { command, action, variable, module, decision, exclusion, not_run, finding };
    struct Place {
        StepName step = StepName::amend;
        engine::StepPlace part;
        BLOCKSMITH_FIELDS(step, flat(part))

        bool operator==(const Place&) const = default;
    };
    struct Words {
        Strings removed_words;
        Strings added_words;
        BLOCKSMITH_FIELDS(removed_words, added_words)
    };

    Kind kind = Kind::command;
    std::optional<Place> place;  ///< nothing for what concerns no one step
    std::string subject;         ///< the variable, decision, test, suite or finding's id
    std::optional<std::string> old;
    std::optional<std::string> new_;
    std::string why;             ///< the new plan's reason, or else the old one's
    std::optional<Words> words;  ///< if it has both texts
    BLOCKSMITH_FIELDS(kind, flat(place), sparse(subject), old, new_, why, flat(words))
};
BLOCKSMITH_ENUM(Difference::Kind, command, action, variable, module, decision, exclusion, not_run, finding)
using Differences = std::vector<Difference>;

/// A variable is listed where its values first part, not at each command.
Differences compare_plans(const engine::Explanation& old_plan, const engine::Explanation& new_plan);

/// For people: indented lines under headings.
std::string differences_text(const Differences& differences);

}  // namespace blocksmith::schedule
