#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "system/signals.hpp"
#include "tree/verification.hpp"
#include "workflow/resolving.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec files_only{"files-only", nullptr, "Only compare the files with the manifest; run nothing"};
}  // namespace option
namespace {

void print_result(const tree::Verification& result) {
    print_line(result.module + ": " + painted_state(enum_name(result.status)));
    for (const std::string& problem : result.problems) print_line("  " + problem);
    for (const std::string& cause : result.not_run) print_line("  not run: " + cause);
    if (const auto& files = result.files) {
        print_line(fmt::format("  files: {} checked", files->checked));
        print_some("    missing ", files->missing);
        print_some("    changed ", files->changed);
        print_some("    added ", files->added);
    }
    for (const tree::MissingLibrary& missing : result.missing_libraries) {
        print_line("  the library " + missing.library + " is not found");
        print_some("    needed by ", missing.files);
    }
    if (const auto& check = result.sanity_check) {
        print_line(fmt::format("  sanity check: {} passed", check->passed));
        print_some("    failed: ", check->failed);
        print_some("    not run: ", check->not_run);
    }
    for (const suites::Probe& probe : result.probes) print_line("  " + probe_text(probe));
}

void print_fit(const tree::Verification& result, const host::Host& node) {
    const char* verdict = result.status == suites::ProbeStatus::failed ? "cannot run on" : "can run on";
    print_line(fmt::format("{}: {}{}", result.module, painted_state(enum_name(result.status)),
                           result.needs ? fmt::format(", it {} {}", verdict, node.name) : ""));
    for (const std::string& problem : result.problems) print_line("  " + problem);
    if (const std::string needs = result.needs ? summary_line(*result.needs) : ""; !needs.empty())
        print_line("  needs: " + needs);
    for (const std::string& note : result.notes) print_line("  note: " + note);
}

// A profile among the site's settings is for plans. It must not turn the checks on a compute node into a comparison.
std::optional<tree::HostFit> profile_to_judge_for(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    if (!settings.has(setting::host)) return std::nullopt;
    if (settings.origin(setting::host) != "command line") {
        tell("note: the checks run on this node; verify takes `host` only from the command line");
        return std::nullopt;
    }
    if (options.has(option::files_only)) throw Error::input("--files-only does not go with --host");
    return tree::HostFit(settings, target_host(invocation),
                         host::load_runtime(settings[setting::host], invocation.installation.data("configs")));
}

ExitStatus run_verify(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    std::optional<tree::HostFit> profile = profile_to_judge_for(invocation, options);
    const tree::Inventory inventory = take_inventory(invocation);
    std::vector<const tree::Install*> installs = inventory.select(invocation.operands);
    for (const tree::Install& install : inventory.installs()) {
        if (invocation.operands.empty() && install.is_ours) installs.push_back(&install);
    }
    if (installs.empty()) tell("Blocksmith has installed nothing in " + settings.software_path());
    catch_interruptions();
    const tree::Verifier verifier{inventory,
                                  settings,
                                  invocation.environment,
                                  profile ? profile->node() : this_node(invocation),
                                  invocation.installation.data("configs"),
                                  options.has(option::files_only)};
    std::vector<tree::Verification> results;
    bool failed = false;
    for (const tree::Install* install : installs) {
        const tree::Verification& result =
            results.emplace_back(profile ? verifier.verify_for(*profile, *install) : verifier.verify(*install));
        failed = failed || result.status == suites::ProbeStatus::failed;
        if (!settings[setting::json]) profile ? print_fit(result, verifier.node) : print_result(result);
    }
    if (settings[setting::json]) print_json(Dict{{"host", encode(verifier.node)}, {"modules", encode(results)}});
    return failed ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

const CommandSpec verify_command{
    "verify",
    "[MODULE...]",
    "Check installs: their files, shared libraries, sanity check and probes",
    "A MODULE is NAME/VERSION, NAME, or a pattern with *; by default, all that Blocksmith installed.\n"
    "The exit status is 1 if a file differs, a library is missing, or a module or check fails on this node.\n"
    "With --host it runs nothing, and says whether the installs can run on that type of node.\n\n"
    "  srun --gpus 1 blocksmith verify TensorFlow\n"
    "  blocksmith verify GROMACS --host zen2.toml",
    {option::files_only},
    run_verify,
    "host,prefix,installpath,installpath-software,installpath-modules"};

}  // namespace blocksmith::cli
