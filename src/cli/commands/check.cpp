#include "cli/commands/commands.hpp"
#include "workflow/recipes/checking.hpp"
#include "workflow/recipes/revisions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

void tell_what_dependencies_lack(const schedule::Coverage& coverage) {
    constexpr std::size_t most_shown = 15;
    if (coverage.native_with_dependencies < coverage.native)
        tell(fmt::format("natively with all their dependencies: {}", coverage.native_with_dependencies));
    const auto ranking = coverage.ranking();
    if (!ranking.empty()) tell("missing easyblocks, by the recipes that they block (and that lack no other):");
    for (std::size_t rank = 0; rank < std::min(ranking.size(), most_shown); ++rank) {
        const auto& [name, blocked] = ranking[rank];
        tell(fmt::format("{:7}  {} ({})", blocked.recipes, name, blocked.alone));
    }
    if (ranking.size() > most_shown)
        tell(fmt::format("  and {} more, which --json lists", ranking.size() - most_shown));
}

ExitStatus run_check(const Invocation& invocation, const Options&) {
    const workflow::Checked checked = workflow::check(with_revisions_and_tries(invocation));
    const Findings& findings = checked.findings;
    if (invocation.settings[setting::json]) {
        List ranking;
        for (const auto& [name, blocked] : checked.coverage.ranking())
            ranking.emplace_back(
                Dict{{"easyblock", name}, {"blocks", blocked.recipes}, {"blocks_alone", blocked.alone}});
        print_json(Dict{{"findings", encode(findings)},
                        {"recipes", checked.recipes},
                        {"buildable", checked.buildable},
                        {"native", checked.coverage.native},
                        {"native_with_dependencies", checked.coverage.native_with_dependencies},
                        {"missing_easyblocks", ranking}});
    } else {
        for (const Finding& finding : findings) print_line(painted_labels(finding.render()));
        const auto count = [&](Severity severity) {
            return std::ranges::count(findings, severity, &Finding::severity);
        };
        tell(fmt::format("{} of {} recipes can be built, {} natively; errors: {}, warnings: {}, notes: {}",
                         checked.buildable, checked.recipes, checked.coverage.native, count(Severity::error),
                         count(Severity::warning), count(Severity::note)));
        tell_what_dependencies_lack(checked.coverage);
    }
    return has_error(findings) ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

const CommandSpec check_command{
    "check",
    "RECIPE-OR-DIR...",
    "Find mistakes and incompatibilities in recipes, before any build",
    "Each recipe is planned to its end, as by explain. With --robot its dependencies are checked too.\n"
    "It counts those that need no EasyBuild, also for a dependency, and ranks the easyblocks that are missing.\n"
    "The exit status is 1 if there is an error; --waive=ID turns a finding into a note.\n\n"
    "  blocksmith check site/recipes --host zen2",
    {},
    with_dry_hooks<run_check>,
    "Paths,Dependencies,Trying other versions,Hardware,waive,enforce-checksums,fallback-to-easybuild,from-pr,repo"};

}  // namespace blocksmith::cli
