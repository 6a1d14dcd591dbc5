#include "engine/install/handover.hpp"

#include "engine/actions/planned_step.hpp"
#include "engine/install/easybuild_command.hpp"
#include "engine/install/explain.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

Dict empty_plan(const Job& job, const Transcript& transcript) {
    return {{"module", job.package.module},
            {"file", job.package.recipe.file},
            {"host", to_value(job.host)},
            {"easyblocks", List()},
            {"steps", encode(transcript.steps())},
            {"decisions", encode(transcript.decisions())},
            {"excluded_tests", List()},
            {"not_run", List()},
            {"findings", encode(transcript.findings())},
            {"modulefile", ""}};
}

Value handed_over_plan(const Job& job, const Resources& resources, const List& lacks) {
    Transcript transcript(job.settings[setting::waive], {});
    Strings names;
    for (const Value& lack : lacks) {
        const std::string& name = lack["easyblock"].as_text();
        if (!contains(names, name)) names.push_back(name);
        transcript.decide("easyblock" + (lack["needed_by"].truthy() ? " of " + lack["needed_by"].as_text() : ""),
                          name + ", in EasyBuild", lack["why"].as_text(), "", "engine");
    }
    transcript.report(Severity::note, "handed-over",
                      job.package.module + " goes to EasyBuild, for " +
                          (names.size() > 1 ? "the easyblocks " : "the easyblock ") + join(names, ", "));
    report_lost_requests(job, resources, transcript);
    const auto obstacle = catch_error([&] {
        const Easyconfig easyconfig = easyconfig_for(job);
        const std::string command = easybuild_command(job, easyconfig, resources, most_jobs(job));
        transcript.begin_step(StepName::easybuild, {});
        if (!easyconfig.copy.empty())
            transcript.add_action(
                {.kind = action::Write{easyconfig.file, easyconfig.copy}, .id = "easyconfig", .by = "engine"});
        transcript.add_action({.kind = action::Run{{command, layout_of(job).work_dir}},
                               .id = "easybuild",
                               .by = "engine",
                               .given = {{"env", Dict()}}});
    });
    if (obstacle) {
        transcript.report(Severity::error, "cannot-hand-over",
                          obstacle->message + (obstacle->suggestion.empty() ? "" : "; " + obstacle->suggestion));
    }
    Dict plan = empty_plan(job, transcript);
    plan.update({{"easyblocks", List{Dict{{"name", join(names, " and ") + ", in EasyBuild"}}}},
                 {"lacking", lacks},
                 {"handed_over", true},
                 {"modulefile", "-- EasyBuild writes this module.\n"}});
    return plan;
}

bool is_easybuilds(const Resources& resources, const std::string& easyblock) {
    const Value& known = resources.data("easybuild_easyblocks.toml");
    const List& software = known["software"].items();
    return contains(known["generic"].texts(), easyblock) ||
           std::any_of(software.begin(), software.end(),
                       [&](const Value& name) { return plugins::easybuild_class_name(name.as_text()) == easyblock; });
}

}  // namespace

Value plan_package(const Job& job, const Resources& resources, const Notify& notify) {
    const resolve::Package& package = job.package;
    const plugins::Registry& registry = resources.registry();
    const bool falls_back = job.settings[setting::fallback_to_easybuild];
    const auto own =
        lack_of({recipe::core::easyblock(package.recipe.parameters).text_or(), package.name, package.version, ""},
                registry.catalog, registry.python_easyblocks);
    List lacks;
    if (own)
        lacks.emplace_back(Dict{{"easyblock", own->easyblock}, {"needed_by", Value()}, {"why", why_lacking(*own)}});
    if (own && falls_back) return handed_over_plan(job, resources, lacks);

    Value plan;
    if (own && !own->python_file.empty()) {
        plan = empty_plan(job, Transcript({}, {}));
        plan.set("error",
                 to_value(Error::input("only EasyBuild can run " + own->easyblock + ", since " + why_lacking(*own))
                              .with_suggestion("add --fallback-to-easybuild, or write it as a plugin")));
    } else if (own && is_easybuilds(resources, own->easyblock)) {
        // A generic easyblock would be bad advice: that one exists because they do not build this software rightly.
        plan = empty_plan(job, Transcript({}, {}));
        plan.set("error", to_value(Error::input("there is no easyblock " + own->easyblock + " for " + package.name +
                                                " " + package.version + ", but EasyBuild has one")
                                       .with_suggestion("add --fallback-to-easybuild to let it build this package, or "
                                                        "--include-easyblocks with a plugin of your own")));
    } else {
        plan = explain_package(job, resources, notify);
    }
    if (!own) lacks = encode(lacks_of_children(decode<std::vector<PlanDecision>>(plan["decisions"]))).as_list();
    if (!lacks.empty() && falls_back) return handed_over_plan(job, resources, lacks);
    plan.set("lacking", lacks);
    return plan;
}

}  // namespace blocksmith::engine
