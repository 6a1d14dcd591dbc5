#include "cli/commands/commands.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/jobs/submitting.hpp"
#include "workflow/recipes/revisions.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run_install(const Invocation& given, const Options&) {
    const bool builds_here = !given.settings[setting::fetch] && !given.settings[setting::job];
    using enum workflow::HookMode;
    Invocation asked = given;
    asked.builds = !given.settings[setting::fetch];
    return workflow::with_python_hooks(asked, builds_here ? real : dry, [&](const Invocation& started) {
        const Invocation invocation = with_revisions_and_tries(started);
        if (invocation.settings[setting::fetch]) return workflow::fetch_sources(invocation);
        return builds_here ? workflow::install(invocation) : workflow::submit_install(invocation);
    });
}

}  // namespace

const CommandSpec install_command{
    "install",
    "RECIPE...",
    "Build, test and install packages, and write their modules",
    "A RECIPE is a .toml or .eb file: a path, or a file name on the robot path. All recipes are checked before\n"
    "anything is built. A module appears only once its sanity check has passed. A RECIPE that ends in\n"
    ".yml or .yaml is a stack file. With --job, Slurm builds the packages; see 'jobs'.\n\n"
    "  blocksmith install hello-1.0.toml --prefix ~/apps\n"
    "  blocksmith install HPL-2.3-foss-2023a.eb --robot=easyconfigs --report hpl.json",
    {},
    run_install,
    "*"};

}  // namespace blocksmith::cli
