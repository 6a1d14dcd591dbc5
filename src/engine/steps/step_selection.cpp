#include "engine/steps/step_selection.hpp"

#include "engine/job/layout.hpp"
#include "engine/job/stop_points.hpp"
#include "recipe/parameters.hpp"
#include "store/moves.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

using Mode = StepSelection::Mode;

// EasyBuild has written the module when it ends one of the last four, so they stop nothing here.
const Dict& easybuild_steps() {
    static const Dict names = {{"ready", "fetch"},  {"source", "extract"}, {"cleanup", "sanitycheck"}, {"module", ""},
                               {"permissions", ""}, {"package", ""},       {"testcases", ""}};
    return names;
}

void note(StepSelection& selection, const char* subject, const Value& value, const std::string& why) {
    selection.decisions.emplace_back(Dict{
        {"subject", subject}, {"value", value}, {"why", why}, {"by", why.starts_with("--") ? "engine" : "recipe"}});
}

// Who asks for it; empty if nobody does.
std::string asked_by(const Job& job, const std::string& setting) {
    if (job.settings.flag(setting)) return "--" + setting + " was given";
    const std::string parameter = replace_all(setting, "-", "_");
    return job.package.recipe.parameters[parameter].truthy() ? "the recipe sets " + parameter : "";
}

void refuse_contradictions(const Settings& settings) {
    for (const auto& [one, other] : {std::pair{"sanity-check-only", "skip-sanity-check"},
                                     {"sanity-check-only", "module-only"},
                                     {"sanity-check-only", "skip"},
                                     {"module-only", "skip"},
                                     {"skip", "skip-extensions"}}) {
        if (settings.flag(one) && settings.flag(other))
            throw Error::input("--" + std::string(one) + " and --" + other + " do not go together");
    }
}

bool is_installed(const Job& job) {
    const store::Place place = layout_of(job).place;
    const Strings files = store::module_files(place);
    return is_directory(place.install_dir) && std::any_of(files.begin(), files.end(), is_file);
}

void choose_mode(const Job& job, StepSelection& selection) {
    if (job.settings.flag("sanity-check-only")) {
        selection.mode = Mode::check_install;
        note(selection, "steps", "only the sanity check, with the installed module", "--sanity-check-only was given");
    } else if (const std::string why = asked_by(job, "module-only"); !why.empty()) {
        selection.mode = Mode::write_module;
        note(selection, "steps", "only the module, for what is in the prefix", why);
    } else if (const std::string asker = asked_by(job, "skip"); !asker.empty() && is_installed(job)) {
        selection.mode = Mode::add_extensions;
        note(selection, "steps", "only those of the extensions that the install lacks", asker);
    } else if (!asker.empty()) {
        note(selection, "steps", "all", asker + ", but there is no install to add to");
    }
}

void choose_stop(const Job& job, StepSelection& selection) {
    const std::string why = asked_by(job, "stop");
    if (why.empty()) return;
    const bool is_option = job.settings.flag("stop");
    const std::string step = is_option ? job.settings.text("stop") : job.package.recipe.parameters["stop"].text_or();
    if (!contains(stop_points(), step) && !easybuild_steps().contains(step)) {
        const std::string hint = did_you_mean(step, stop_points());
        selection.wrong_stop = "there is no step '" + step + "' to stop after; " +
                               (hint.empty() ? "the steps are " + join(stop_points(), ", ") : hint);
        if (is_option) throw Error::input(selection.wrong_stop);
        return;
    }
    selection.stop = easybuild_steps()[step].text_or(step);
    if (selection.stop.empty() && step != "testcases")
        selection.why_no_test_cases = "the build stops after the step " + step;
    note(selection, "last step", selection.stop.empty() ? step + ", which completes the install" : selection.stop, why);
}

}  // namespace

bool StepSelection::skips(bool is_extension, std::string_view step) const {
    if (is_extension && skips_extensions) return true;
    if (step == "sanitycheck") return skips_sanity_check;
    if (!builds()) return !takes_up || (step != "probes" && step != "testcases");
    return mode == Mode::add_extensions && !is_extension && step != "postproc" && step != "probes" &&
           step != "testcases" && step != "extensions";
}

bool StepSelection::stops_after(std::string_view step) const {
    const Strings& order = stop_points();
    return !stop.empty() && std::find(order.begin(), order.end(), stop) <= std::find(order.begin(), order.end(), step);
}

void StepSelection::explain(Journal& journal) const {
    for (const Value& each : decisions)
        journal.decide(each["subject"].as_text(), each["value"], each["why"].as_text(), "", each["by"].as_text());
    if (!wrong_stop.empty()) journal.report(Severity::error, "invalid-parameter", wrong_stop, {"stop"});
    if (skips_sanity_check)
        journal.report(Severity::warning, "sanity-check-skipped", "the install is not checked: --skip-sanity-check");
}

StepSelection select_steps(const Job& job) {
    const Settings& settings = job.settings;
    const Dict& parameters = job.package.recipe.parameters;
    refuse_contradictions(settings);
    StepSelection selection;
    choose_mode(job, selection);
    choose_stop(job, selection);
    selection.installed = read_installed(job);
    selection.skips_extensions = settings.flag("skip-extensions");
    if (selection.skips_extensions) note(selection, "extensions", "skipped", "--skip-extensions was given");
    selection.skips_sanity_check = settings.flag("skip-sanity-check");
    if (selection.skips_sanity_check) note(selection, "step sanitycheck", "skipped", "--skip-sanity-check was given");
    if (settings.flag("skip-test-cases")) selection.why_no_test_cases = "--skip-test-cases was given";
    if (settings.flag("ignore-test-failure"))
        note(selection, "failed tests", "do not fail the build", "--ignore-test-failure was given");
    if (selection.mode != Mode::build) return selection;
    selection.keeps_previous = parameters["keeppreviousinstall"].truthy();
    selection.backs_up_previous = !selection.keeps_previous && parameters["cleanupoldinstall"] == false;
    if (selection.keeps_previous) note(selection, "old install", "built over", "the recipe sets keeppreviousinstall");
    if (selection.backs_up_previous)
        note(selection, "old install", "kept beside the new one", "the recipe sets cleanupoldinstall to false");
    return selection;
}

const Strings& named_only_settings() {
    static const Strings names = {"stop",   "skip", "skip-sanity-check", "skip-extensions", "set-default-module",
                                  "rebuild"};
    return names;
}

Settings for_dependency(Settings settings) {
    for (const std::string& name : named_only_settings()) {
        if (settings.flag(name)) settings.assign(name, "", "default");
    }
    return settings;
}

}  // namespace blocksmith::engine
