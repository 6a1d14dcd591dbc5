#include "engine/steps/step_selection.hpp"

#include "engine/job/layout.hpp"
#include "recipe/parameters.hpp"
#include "store/moves.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

using Mode = StepSelection::Mode;

void note(StepSelection& selection, const char* subject, const Value& value, const std::string& why) {
    selection.decisions.push_back({subject, value, why, "", why.starts_with("--") ? "engine" : "recipe"});
}

// Who asks for it; empty if nobody does.
std::string asked_by(const Job& job, SettingKey key) {
    if (job.settings.has(key)) return "--" + std::string(key->name) + " was given";
    const std::string parameter = replace_all(key->name, "-", "_");
    return job.package.recipe.parameters[parameter].truthy() ? "the recipe sets " + parameter : "";
}

void refuse_contradictions(const Settings& settings) {
    using namespace setting;
    for (const auto& [one, other] : {std::pair{sanity_check_only, skip_sanity_check},
                                     {sanity_check_only, module_only},
                                     {sanity_check_only, skip},
                                     {module_only, skip},
                                     {skip, skip_extensions}}) {
        if (settings[one] && settings[other])
            throw Error::input("--" + std::string(one->name) + " and --" + other->name + " do not go together");
    }
}

bool is_installed(const Job& job) {
    const store::Place place = layout_of(job).place;

    return is_directory(place.install_dir) && std::ranges::any_of(store::module_files(place), is_file);
}

void choose_mode(const Job& job, StepSelection& selection) {
    if (job.settings[setting::sanity_check_only]) {
        selection.mode = Mode::check_install;
        note(selection, "steps", "only the sanity check, with the installed module", "--sanity-check-only was given");
    } else if (const std::string why = asked_by(job, setting::module_only); !why.empty()) {
        selection.mode = Mode::write_module;
        note(selection, "steps", "only the module, for what is in the prefix", why);
    } else if (const std::string asker = asked_by(job, setting::skip); !asker.empty() && is_installed(job)) {
        selection.mode = Mode::add_extensions;
        note(selection, "steps", "only those of the extensions that the install lacks", asker);
    } else if (!asker.empty()) {
        note(selection, "steps", "all", asker + ", but there is no install to add to");
    }
}

void choose_stop(const Job& job, StepSelection& selection) {
    // EasyBuild has written the module when it ends one of the last four, so they stop nothing here.
    static const Dict easybuild_steps = {{"ready", "fetch"}, {"source", "extract"}, {"cleanup", "sanitycheck"},
                                         {"module", ""},     {"permissions", ""},   {"package", ""},
                                         {"testcases", ""}};
    const std::string why = asked_by(job, setting::stop);
    if (why.empty()) return;
    const bool is_option = job.settings.has(setting::stop);
    const std::string step =
        is_option ? job.settings[setting::stop] : recipe::core::stop(job.package.recipe.parameters).text_or();
    const Strings stops = steps_with(&StepTraits::can_stop);
    if (!contains(stops, step) && !easybuild_steps.contains(step)) {
        const std::string hint = did_you_mean(step, stops);
        selection.wrong_stop = "there is no step '" + step + "' to stop after; " +
                               (hint.empty() ? "the steps are " + join(stops, ", ") : hint);
        if (is_option) throw Error::input(selection.wrong_stop);
        return;
    }
    selection.last_step = find_step(easybuild_steps[step].text_or(step));
    if (!selection.last_step && step != name_of(StepName::testcases))
        selection.why_no_test_cases = "the build stops after the step " + step;
    note(selection, "last step",
         selection.last_step ? name_of(*selection.last_step) : step + ", which completes the install", why);
}

void choose_share_of_tests(const Settings& settings, StepSelection& selection) {
    for (const SettingKey own : std::initializer_list<SettingKey>{setting::stop_before_tests, setting::test_part}) {
        for (const SettingKey other : settings.has(own) ? settings_with(Trait::partial) : std::vector<SettingKey>()) {
            if (other != own && settings.has(other))
                throw Error::input("--" + own->name + " and --" + other->name + " do not go together");
        }
    }
    if (settings[setting::stop_before_tests]) {
        selection.stops_before_tests = true;
        if (!selection.stops_after(StepName::postproc)) selection.last_step = StepName::postproc;
        note(selection, "last step", "up to the first test suite, or else " + name_of(*selection.last_step),
             "--stop-before-tests was given");
    }
    if (!settings.has(setting::test_part)) return;
    static const Pattern share(R"(\A([1-9]\d{0,3})/([1-9]\d{0,3})\z)");
    const auto given = share.search(settings[setting::test_part]);
    if (given) {
        selection.test_part = static_cast<int>(parse_integer((*given)[1]).value_or(0));
        selection.test_parts = static_cast<int>(parse_integer((*given)[2]).value_or(0));
    }
    if (!given || selection.test_part > selection.test_parts)
        throw Error::input("--test-part must be PART/TOTAL, such as 2/3, not '" + settings[setting::test_part] + "'");
    note(selection, "steps", "only part " + settings[setting::test_part] + " of the tests", "--test-part was given");
}

}  // namespace

bool StepSelection::skips(bool is_extension, StepName step) const {
    if (is_extension && skips_extensions) return true;
    if (step == StepName::sanitycheck) return skips_sanity_check;
    if (!builds()) return !takes_up || (step != StepName::probes && step != StepName::testcases);
    return mode == Mode::add_extensions && !is_extension && step != StepName::postproc && step != StepName::probes &&
           step != StepName::testcases && step != StepName::extensions;
}

void StepSelection::explain(Transcript& transcript) const {
    for (const PlanDecision& each : decisions) transcript.decide(each.subject, each.value, each.why, "", each.by);
    if (!wrong_stop.empty()) transcript.report(Severity::error, "invalid-parameter", wrong_stop, {"stop"});
    if (skips_sanity_check)
        transcript.report(Severity::warning, "sanity-check-skipped", "the install is not checked: --skip-sanity-check");
}

StepSelection select_steps(const Job& job) {
    const Settings& settings = job.settings;
    const Dict& parameters = job.package.recipe.parameters;
    refuse_contradictions(settings);
    StepSelection selection;
    choose_mode(job, selection);
    choose_stop(job, selection);
    choose_share_of_tests(settings, selection);
    selection.installed = read_installed(job);
    selection.skips_extensions = settings[setting::skip_extensions];
    if (selection.skips_extensions) note(selection, "extensions", "skipped", "--skip-extensions was given");
    selection.skips_sanity_check = settings[setting::skip_sanity_check];
    if (selection.skips_sanity_check) note(selection, "step sanitycheck", "skipped", "--skip-sanity-check was given");
    if (settings[setting::skip_test_cases]) selection.why_no_test_cases = "--skip-test-cases was given";
    if (settings[setting::ignore_test_failure])
        note(selection, "failed tests", "do not fail the build", "--ignore-test-failure was given");
    if (selection.mode != Mode::build) return selection;
    selection.keeps_previous = recipe::core::keeppreviousinstall(parameters).truthy();
    selection.backs_up_previous = !selection.keeps_previous && recipe::core::cleanupoldinstall(parameters) == false;
    if (selection.keeps_previous) note(selection, "old install", "built over", "the recipe sets keeppreviousinstall");
    if (selection.backs_up_previous)
        note(selection, "old install", "kept beside the new one", "the recipe sets cleanupoldinstall to false");
    return selection;
}

}  // namespace blocksmith::engine
