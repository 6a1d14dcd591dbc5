#pragma once

#include "easyblocks/plan_of.hpp"

namespace blocksmith::testing {

/// The values of one field in a plan's actions of that kind, one a line.
inline std::string fields_in(const Value& plan, std::string_view kind, std::string_view field) {
    Strings values;
    for (const Value& step : plan["steps"].items()) {
        for (const Value& action : step["actions"].items()) {
            if (action["kind"] == kind) values.push_back(to_display(action[field]));
        }
    }
    return join(values, "\n");
}

}  // namespace blocksmith::testing
