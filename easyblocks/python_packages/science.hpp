#pragma once

#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

// What numpy, scipy and their kin share.

namespace blocksmith::science {

/// What follows `option` in the words of a variable: the folders of "-L", or the libraries of "-l".
inline Strings options_in(Context& context, const char* variable, std::string_view option) {
    Strings found;
    for (const std::string& word : split_words(context.variable(variable).value_or(""))) {
        if (starts_with(word, option) && !contains(found, word.substr(option.size())))
            found.push_back(word.substr(option.size()));
    }
    return found;
}

/// Lets any number of tests fail in the step's suites so far. They are still named, and a crash still fails the build.
inline void allow_all_failures(Step& step, const char* why) {
    step.record("allowed test failures", {"any number", why, ""});
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test)) action.allow_any_failures();
    }
}

}  // namespace blocksmith::science
