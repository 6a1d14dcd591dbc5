#include "build/easybuild/handover.hpp"

#include "build/actions.hpp"
#include "build/easybuild/command.hpp"
#include "build/explain.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::build {
namespace {

// The journal carries a child's lack as a decision: the subject names the child, and the value the easyblock.
constexpr std::string_view lack_subject = "missing easyblock of ";
// The same where the bundle's generic easyblock builds the child instead.
constexpr std::string_view stand_in_subject = "EasyBuild's easyblock for ";

std::string why_lacking(const plugins::Lack& lack) {
    return lack.python_file.empty() ? "no plugin provides it" : "it is written in Python, in " + lack.python_file;
}

List lacks_of_children(const Value& plan) {
    List lacks;
    for (const Value& decision : plan["decisions"].items()) {
        const std::string& subject = decision["subject"].as_text();
        if (!subject.starts_with(lack_subject)) continue;
        lacks.emplace_back(Dict{{"easyblock", decision["value"]},
                                {"needed_by", subject.substr(lack_subject.size())},
                                {"why", decision["why"]}});
    }
    return lacks;
}

Dict empty_plan(const Job& job, const Journal& journal) {
    return {{"module", job.package.module},   {"file", job.package.recipe.file},
            {"host", to_value(job.host)},     {"easyblocks", List()},
            {"steps", journal.steps()},       {"decisions", journal.decisions()},
            {"excluded_tests", List()},       {"not_run", List()},
            {"findings", journal.findings()}, {"modulefile", ""}};
}

Value handed_over_plan(const Job& job, const Resources& resources, const List& lacks) {
    Journal journal(job.settings.list("waive"), {});
    Strings names;
    for (const Value& lack : lacks) {
        const std::string& name = lack["easyblock"].as_text();
        if (!contains(names, name)) names.push_back(name);
        journal.decide("easyblock" + (lack["needed_by"].truthy() ? " of " + lack["needed_by"].as_text() : ""),
                       name + ", in EasyBuild", lack["why"].as_text(), "", "engine");
    }
    journal.report(Severity::note, "handed-over",
                   job.package.module + " goes to EasyBuild, for " +
                       (names.size() > 1 ? "the easyblocks " : "the easyblock ") + join(names, ", "));
    report_lost_requests(job, resources, journal);
    const auto obstacle = catch_error([&] {
        const Easyconfig easyconfig = easyconfig_for(job);
        const std::string command = easybuild_command(job, easyconfig, resources, most_jobs(job));
        journal.begin_step({{"name", "easybuild"}, {"extension", Value()}, {"component", Value()}, {"iteration", 0}});
        if (!easyconfig.copy.empty()) {
            journal.add_action(make_action(
                "write",
                {{"id", "easyconfig"}, {"path", easyconfig.file}, {"text", easyconfig.copy}, {"by", "engine"}}));
        }
        journal.add_action(make_action("run", {{"id", "easybuild"},
                                               {"command", command},
                                               {"directory", layout_of(job).work_dir},
                                               {"env", Dict()},
                                               {"by", "engine"}}));
    });
    if (obstacle) {
        journal.report(Severity::error, "cannot-hand-over",
                       obstacle->message + (obstacle->suggestion.empty() ? "" : "; " + obstacle->suggestion));
    }
    Dict plan = empty_plan(job, journal);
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

bool easybuild_has_easyblock_for(const Resources& resources, const std::string& software) {
    const List& names = resources.data("easybuild_easyblocks.toml")["software"].items();
    return std::find(names.begin(), names.end(), Value(software)) != names.end();
}

void note_stand_in(Session& session, const std::string& label, const std::string& software) {
    session.journal.decide(std::string(stand_in_subject) + label, plugins::easybuild_class_name(software),
                           "no plugin provides it, so it is not used", "", "engine");
}

Strings missing_easyblocks(const Value& plan) {
    Strings names;
    for (const Value& lack : plan["lacking"].items()) names.push_back(lack["easyblock"].as_text());
    for (const Value& decision : plan["decisions"].items()) {
        if (decision["subject"].as_text().starts_with(stand_in_subject)) names.push_back(decision["value"].as_text());
    }
    return names;
}

bool note_lack(Session& session, const std::string& label, const plugins::Wanted& wanted, const List& place) {
    const plugins::Registry& registry = session.resources.registry();
    std::optional<plugins::Lack> lack = lack_of(wanted, registry.catalog, registry.python_easyblocks);
    // Without the fallback, the bundle's generic easyblock stands in for this one, if the site waives the error.
    const bool has_stand_in = !lack && wanted.easyblock.empty() && !wanted.version.empty() &&
                              session.job.settings.flag("fallback-to-easybuild") &&
                              easybuild_has_easyblock_for(session.resources, wanted.software);
    if (has_stand_in) lack = lack_of({"", wanted.software, wanted.version, ""}, registry.catalog, {});
    if (!lack) return true;
    session.journal.decide(std::string(lack_subject) + label, lack->easyblock, why_lacking(*lack), "", "engine");
    if (lack->python_file.empty()) return true;
    session.journal.report(Severity::error, "missing-easyblock",
                           label + ": only EasyBuild can run " + lack->easyblock + ", since " + why_lacking(*lack),
                           place);
    return false;
}

Value plan_package(const Job& job, const Resources& resources, const Notify& notify) {
    const resolve::Package& package = job.package;
    const plugins::Registry& registry = resources.registry();
    const bool falls_back = job.settings.flag("fallback-to-easybuild");
    const auto own = lack_of({package.recipe.parameters["easyblock"].text_or(), package.name, package.version, ""},
                             registry.catalog, registry.python_easyblocks);
    List lacks;
    if (own)
        lacks.emplace_back(Dict{{"easyblock", own->easyblock}, {"needed_by", Value()}, {"why", why_lacking(*own)}});
    if (own && falls_back) return handed_over_plan(job, resources, lacks);

    Value plan;
    if (own && !own->python_file.empty()) {
        plan = empty_plan(job, Journal({}, {}));
        plan.set("error",
                 to_value(Error::input("only EasyBuild can run " + own->easyblock + ", since " + why_lacking(*own))
                              .with_suggestion("add --fallback-to-easybuild, or write it as a plugin")));
    } else if (own && is_easybuilds(resources, own->easyblock)) {
        // A generic easyblock would be bad advice: that one exists because they do not build this software rightly.
        plan = empty_plan(job, Journal({}, {}));
        plan.set("error", to_value(Error::input("there is no easyblock " + own->easyblock + " for " + package.name +
                                                " " + package.version + ", but EasyBuild has one")
                                       .with_suggestion("add --fallback-to-easybuild to let it build this package, or "
                                                        "--include-easyblocks with a plugin of your own")));
    } else {
        plan = explain_package(job, resources, notify);
    }
    if (!own) lacks = lacks_of_children(plan);
    if (!lacks.empty() && falls_back) return handed_over_plan(job, resources, lacks);
    plan.set("lacking", lacks);
    return plan;
}

}  // namespace blocksmith::build
