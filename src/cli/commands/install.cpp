#include "cli/commands/commands.hpp"
#include "cli/commands/scope.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/jobs/submitting.hpp"
#include "workflow/recipes/revisions.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run_install(const Invocation& given, const Options& options) {
    const bool dumps = options.has(option::dump_env_script);
    const bool builds_here = !given.settings[setting::fetch] && !given.settings[setting::job] && !dumps;
    using enum workflow::HookMode;
    Invocation asked = with_scope(given, options);
    if (options.has(option::rebuild_dependents) && !given.settings[setting::rebuild] && !given.settings[setting::fetch])
        throw Error::input("--with-dependents replaces installs, so it needs --rebuild")
            .with_suggestion("'blocksmith plan --with-dependents' shows which");
    asked.builds = !given.settings[setting::fetch] && !dumps;
    return workflow::with_python_hooks(asked, builds_here ? real : dry, [&](const Invocation& started) {
        const Invocation invocation = with_revisions_and_tries(started);
        if (dumps) return write_environment_scripts(invocation, options.has(option::overwrite_script), "--overwrite");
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
    {option::rebuild_dependents, option::only_deps, option::dump_env_script, option::overwrite_script},
    run_install,
    "*"};

}  // namespace blocksmith::cli
