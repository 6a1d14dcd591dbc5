#include "cli/changes.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/resolving.hpp"
#include "schedule/checking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace blocksmith::cli {
namespace {

void add_dependencies(const Invocation& invocation, const resolve::Resolver& resolver, Strings& files) {
    const plan::Options options = plan::options_from(invocation.settings, plan::Options::Purpose::check);
    std::set<std::string> listed;
    for (const std::string& file : files) listed.insert(absolute_path(file));
    for (const std::string& file : Strings(files)) {
        plan::Plan plan;
        catch_error([&] { plan = plan::make_plan(resolver, {file}, options); });  // checking the file reports it
        for (const plan::Node& node : plan.nodes) {
            if (node.package && listed.insert(absolute_path(node.package->recipe.file)).second)
                files.push_back(node.package->recipe.file);
        }
    }
}

ExitStatus run(const Invocation& invocation) {
    const resolve::Resolver resolver(resolve_options(invocation));
    Strings files;
    Findings findings;
    for (const std::string& operand : invocation.operands) {
        const auto error = catch_error([&] {
            for (std::string& file : resolver.finder().locate_all({operand})) files.push_back(std::move(file));
        });
        if (error) findings.push_back(schedule::as_finding(*error, "unreadable-recipe", operand));
    }
    if (invocation.settings.flag("robot")) add_dependencies(invocation, resolver, files);

    const host::Host host = target_host(invocation);
    const auto make_job = [&](const resolve::Package& package) { return job_for(package, invocation, resolver, host); };
    std::size_t buildable = 0;
    std::set<std::string> told;  // a fault in a dependency comes up with each recipe that needs it
    for (const Findings& found : schedule::check_recipes(files, resolver, workplace_of(invocation), make_job, relay)) {
        buildable += has_error(found) ? 0 : 1;
        for (const Finding& finding : found) {
            if (told.insert(finding.render()).second) findings.push_back(finding);
        }
    }

    if (invocation.settings.flag("json")) {
        List values;
        for (const Finding& finding : findings) values.push_back(to_value(finding));
        print_json(Dict{{"findings", values}, {"recipes", files.size()}, {"buildable", buildable}});
    } else {
        for (const Finding& finding : findings) print_line(finding.render());
        const auto count = [&](Severity severity) {
            return std::count_if(findings.begin(), findings.end(),
                                 [&](const Finding& each) { return each.severity == severity; });
        };
        tell(fmt::format("{} of {} recipes can be built; errors: {}, warnings: {}, notes: {}", buildable, files.size(),
                         count(Severity::error), count(Severity::warning), count(Severity::note)));
    }
    return has_error(findings) ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

CommandSpec check_command() {
    return {"check",
            "RECIPE-OR-FOLDER...",
            "Find mistakes and incompatibilities in recipes, before any build",
            "Each recipe is planned to its end, as by explain. With --robot its dependencies are checked too.\n"
            "The exit status is 1 if there is an error; --waive=ID turns a finding into a note.\n\n"
            "  blocksmith check site/recipes --host zen2",
            {},
            run_with_changes<run>};
}

}  // namespace blocksmith::cli
