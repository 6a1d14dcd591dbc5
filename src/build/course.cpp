#include "build/course.hpp"

#include "build/layout.hpp"
#include "build/stop_points.hpp"
#include "recipe/parameters.hpp"
#include "store/moves.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::build {
namespace {

using Mode = Course::Mode;

// EasyBuild has written the module when it ends one of the last four, so they stop nothing here.
const Dict& easybuild_steps() {
    static const Dict names = {{"ready", "fetch"},  {"source", "extract"}, {"cleanup", "sanitycheck"}, {"module", ""},
                               {"permissions", ""}, {"package", ""},       {"testcases", ""}};
    return names;
}

void note(Course& course, const char* subject, const Value& value, const std::string& why) {
    course.decisions.emplace_back(Dict{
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

void choose_mode(const Job& job, Course& course) {
    if (job.settings.flag("sanity-check-only")) {
        course.mode = Mode::check_install;
        note(course, "steps", "only the sanity check, with the installed module", "--sanity-check-only was given");
    } else if (const std::string why = asked_by(job, "module-only"); !why.empty()) {
        course.mode = Mode::write_module;
        note(course, "steps", "only the module, for what is in the prefix", why);
    } else if (const std::string asker = asked_by(job, "skip"); !asker.empty() && is_installed(job)) {
        course.mode = Mode::add_extensions;
        note(course, "steps", "only those of the extensions that the install lacks", asker);
    } else if (!asker.empty()) {
        note(course, "steps", "all", asker + ", but there is no install to add to");
    }
}

void choose_stop(const Job& job, Course& course) {
    const std::string why = asked_by(job, "stop");
    if (why.empty()) return;
    const bool is_option = job.settings.flag("stop");
    const std::string step = is_option ? job.settings.text("stop") : job.package.recipe.parameters["stop"].text_or();
    if (!contains(stop_points(), step) && !easybuild_steps().contains(step)) {
        const std::string hint = did_you_mean(step, stop_points());
        course.wrong_stop = "there is no step '" + step + "' to stop after; " +
                            (hint.empty() ? "the steps are " + join(stop_points(), ", ") : hint);
        if (is_option) throw Error::input(course.wrong_stop);
        return;
    }
    course.stop = easybuild_steps()[step].text_or(step);
    if (course.stop.empty() && step != "testcases") course.why_no_test_cases = "the build stops after the step " + step;
    note(course, "last step", course.stop.empty() ? step + ", which completes the install" : course.stop, why);
}

}  // namespace

bool Course::skips(bool is_extension, std::string_view step) const {
    if (is_extension && skips_extensions) return true;
    if (step == "sanitycheck") return skips_sanity_check;
    if (!builds()) return !takes_up || (step != "probes" && step != "testcases");
    return mode == Mode::add_extensions && !is_extension && step != "postproc" && step != "probes" &&
           step != "testcases" && step != "extensions";
}

bool Course::stops_after(std::string_view step) const {
    const Strings& order = stop_points();
    return !stop.empty() && std::find(order.begin(), order.end(), stop) <= std::find(order.begin(), order.end(), step);
}

void Course::explain(Journal& journal) const {
    for (const Value& each : decisions)
        journal.decide(each["subject"].as_text(), each["value"], each["why"].as_text(), "", each["by"].as_text());
    if (!wrong_stop.empty()) journal.report(Severity::error, "invalid-parameter", wrong_stop, {"stop"});
    if (skips_sanity_check)
        journal.report(Severity::warning, "sanity-check-skipped", "the install is not checked: --skip-sanity-check");
}

Course course_of(const Job& job) {
    const Settings& settings = job.settings;
    const Dict& parameters = job.package.recipe.parameters;
    refuse_contradictions(settings);
    Course course;
    choose_mode(job, course);
    choose_stop(job, course);
    course.installed = read_installed(job);
    course.skips_extensions = settings.flag("skip-extensions");
    if (course.skips_extensions) note(course, "extensions", "skipped", "--skip-extensions was given");
    course.skips_sanity_check = settings.flag("skip-sanity-check");
    if (course.skips_sanity_check) note(course, "step sanitycheck", "skipped", "--skip-sanity-check was given");
    if (settings.flag("skip-test-cases")) course.why_no_test_cases = "--skip-test-cases was given";
    if (settings.flag("ignore-test-failure"))
        note(course, "failed tests", "do not fail the build", "--ignore-test-failure was given");
    if (course.mode != Mode::build) return course;
    course.keeps_previous = parameters["keeppreviousinstall"].truthy();
    course.backs_up_previous = !course.keeps_previous && parameters["cleanupoldinstall"] == false;
    if (course.keeps_previous) note(course, "old install", "built over", "the recipe sets keeppreviousinstall");
    if (course.backs_up_previous)
        note(course, "old install", "kept beside the new one", "the recipe sets cleanupoldinstall to false");
    return course;
}

bool builds_nothing(const Job& job) {
    return job.settings.flag("sanity-check-only") || !asked_by(job, "module-only").empty();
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

}  // namespace blocksmith::build
