#pragma once

// The steps of a package, and what sets each apart.

#include <blocksmith/fields.hpp>

namespace blocksmith {

/// In the order of a build. `easybuild` is the only step of a package that EasyBuild builds.
// clang-format off
enum class StepName {
    amend, check, fetch, extract, patch, prepare, configure, download, build, test, install, extensions, postiter,
    postproc, module, sanitycheck, probes, testcases, easybuild
};
// clang-format on

struct StepTraits {
    std::string_view name;
    bool is_handled;    ///< easyblocks and hooks may take part in it
    bool acts;          ///< its actions are carried out; the other handled steps only declare
    bool is_timed;      ///< --step-time-limit can name it
    bool can_stop;      ///< a build can end after it
    bool is_skippable;  ///< by a recipe's skipsteps
    bool is_traced;     ///< --resume does not repeat it
};

// clang-format off
inline constexpr StepTraits step_table[] = {
    //              handled acts   timed  stop   skip   traced
    {"amend",       true,   false, false, false, false, false},
    {"check",       true,   false, false, false, false, false},
    {"fetch",       true,   true,  true,  true,  false, false},
    {"extract",     true,   true,  true,  true,  true,  true},
    {"patch",       true,   true,  true,  true,  true,  true},
    {"prepare",     true,   true,  true,  true,  false, true},
    {"configure",   true,   true,  true,  true,  true,  true},
    {"download",    true,   true,  false, false, true,  true},
    {"build",       true,   true,  true,  true,  true,  true},
    {"test",        true,   true,  true,  true,  true,  true},
    {"install",     true,   true,  true,  true,  true,  true},
    {"extensions",  false,  false, false, true,  true,  true},
    {"postiter",    false,  false, false, true,  true,  false},
    {"postproc",    true,   true,  true,  true,  true,  true},
    {"module",      true,   false, false, false, false, false},
    {"sanitycheck", true,   true,  true,  true,  true,  false},
    {"probes",      true,   true,  true,  true,  true,  false},
    {"testcases",   false,  false, false, false, true,  false},
    {"easybuild",   false,  false, false, false, false, false},
};
// clang-format on
static_assert(std::size(step_table) == static_cast<std::size_t>(StepName::easybuild) + 1);

constexpr const StepTraits& traits_of(StepName step) {
    return step_table[static_cast<std::size_t>(step)];
}

inline std::string name_of(StepName step) {
    return std::string(traits_of(step).name);
}

constexpr std::optional<StepName> find_step(std::string_view name) {
    for (const StepTraits& step : step_table) {
        if (step.name == name) return static_cast<StepName>(&step - step_table);
    }
    return std::nullopt;
}

/// The names of those with a trait, such as &StepTraits::can_stop.
inline Strings steps_with(bool StepTraits::*trait) {
    Strings names;
    for (const StepTraits& step : step_table) {
        if (step.*trait) names.emplace_back(step.name);
    }
    return names;
}

inline Value to_value(StepName step) {
    return traits_of(step).name;
}

inline void from_value(const Value& value, StepName& step) {
    const std::optional<StepName> found = find_step(value.as_text());
    if (!found) throw TypeError("there is no step '" + value.as_text() + "'");
    step = *found;
}

}  // namespace blocksmith
