#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/wording.hpp"
#include "system/signals.hpp"
#include "tree/verification.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/text.hpp>

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec files_only{"files-only", nullptr, "Only compare the files with the manifest; run nothing"};
}  // namespace option
namespace {

std::vector<const tree::Install*> chosen_installs(const tree::Inventory& inventory, const Strings& operands) {
    std::vector<const tree::Install*> chosen = inventory.select(operands);
    for (const tree::Install& install : inventory.installs()) {
        if (operands.empty() && install.is_ours) chosen.push_back(&install);
    }
    return chosen;
}

void print_result(const Value& result) {
    const Value &files = result["files"], &sanity_check = result["sanity_check"];
    print_line(result["module"].as_text() + ": " + painted_state(result["status"].as_text()));
    for (const std::string& problem : result["problems"].texts()) print_line("  " + problem);
    for (const std::string& cause : result["not_run"].texts()) print_line("  not run: " + cause);
    if (!files.is_none()) print_line(fmt::format("  files: {} checked", files["checked"].as_integer()));
    for (const char* kind : {"missing", "changed", "added"})
        print_some(fmt::format("    {} ", kind), files[kind].texts());
    for (const Value& missing : result["missing_libraries"].items()) {
        print_line("  the library " + missing["library"].as_text() + " is not found");
        print_some("    needed by ", missing["files"].texts());
    }
    if (!sanity_check.is_none())
        print_line(fmt::format("  sanity check: {} passed", sanity_check["passed"].as_integer()));
    print_some("    failed: ", sanity_check["failed"].texts());
    print_some("    not run: ", sanity_check["not_run"].texts());
    for (const Value& probe : result["probes"].items()) print_line("  " + probe_text(probe));
}

ExitStatus run_verify(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    if (settings.has(setting::host)) tell("note: --host has no effect here, since the checks run on this node");
    const tree::Inventory inventory = take_inventory(invocation);
    const std::vector<const tree::Install*> installs = chosen_installs(inventory, invocation.operands);
    if (installs.empty()) tell("Blocksmith has installed nothing in " + settings.software_path());
    catch_interruptions();
    const tree::Verifier verifier{inventory,
                                  settings,
                                  invocation.environment,
                                  this_node(invocation),
                                  invocation.installation.data("configs"),
                                  options.has(option::files_only)};
    List results;
    bool failed = false;
    for (const tree::Install* install : installs) {
        const Value& result = results.emplace_back(verifier.verify(*install));
        failed = failed || result["status"] == "failed";
        if (!settings[setting::json]) print_result(result);
    }
    if (settings[setting::json]) print_json(Dict{{"host", to_value(verifier.node)}, {"modules", results}});
    return failed ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

CommandSpec verify_command() {
    return {"verify",
            "[MODULE...]",
            "Check installs: their files, shared libraries, sanity check and probes",
            "A MODULE is NAME/VERSION, NAME, or a pattern with *; by default, all that Blocksmith installed.\n"
            "The exit status is 1 if a file differs, a library is missing, or a module or check fails on this node.\n\n"
            "  srun --gpus 1 blocksmith verify TensorFlow",
            {option::files_only},
            run_verify,
            "prefix,installpath,installpath-software,installpath-modules"};
}

}  // namespace blocksmith::cli
