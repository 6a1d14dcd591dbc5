#pragma once

#include "engine/job/installed.hpp"
#include "engine/steps/transcript.hpp"

namespace blocksmith::engine {

/// Which steps of a package run, by the settings and the recipe: see docs/details/builds.md.
struct StepSelection {
    enum class Mode { build, add_extensions, write_module, check_install };

    Mode mode = Mode::build;
    std::optional<StepName> last_step;  ///< nothing if the build goes to its end

    bool stops_before_tests = false;    ///< at the first suite; without one, at `last_step`
    int test_part = 0, test_parts = 1;  ///< the part is from 1, or 0 for whole suites
    bool skips_extensions = false;
    bool skips_sanity_check = false;
    std::string why_no_test_cases;  ///< empty if they run
    bool takes_up = false;          ///< the module is for the files that a failed build left
    bool keeps_previous = false;    ///< the build starts from a copy of the old install
    bool backs_up_previous = false;
    std::optional<Installed> installed;
    std::string modulefile;               ///< that an earlier build wrote, whose steps may have had a part in it
    std::string wrong_stop;               ///< what is wrong with the recipe's `stop`
    std::vector<PlanDecision> decisions;  ///< for each of the above that is not the default

    bool builds() const { return mode == Mode::build || mode == Mode::add_extensions; }
    /// Whether all that the recipe describes is built, so that what goes unused is worth a warning.
    bool is_whole() const { return mode == Mode::build && !skips_extensions; }
    /// Whether this step of an extension, or else of the package or a component, is left out.
    bool skips(bool is_extension, StepName step) const;
    /// True for every step from `stop` on, so that a step that is left out still ends the build.
    bool stops_after(StepName step) const { return last_step && *last_step <= step; }
    void explain(Transcript& transcript) const;
};

/// It looks whether the package is installed. Throws an input error for options that do not go together.
StepSelection select_steps(const Job& job);

}  // namespace blocksmith::engine
