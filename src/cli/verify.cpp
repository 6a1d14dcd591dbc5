#include "build/verification.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/resolving.hpp"
#include "resolve/module_tree.hpp"
#include "system/signals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr std::size_t shown_files = 10;

Strings chosen_modules(const Invocation& invocation) {
    Strings known = build::modules_to_verify(invocation.settings), chosen;
    if (invocation.operands.empty()) return known;
    const std::string tree = invocation.settings.all_modules_path();
    for (const std::string& operand : invocation.operands) {
        Strings found = known;
        std::erase_if(found,
                      [&](const std::string& module) { return module != operand && parent_path(module) != operand; });
        if (found.empty() && resolve::ModuleTree({tree}).exists(operand)) found = {operand};
        if (found.empty())
            throw Error::input(fmt::format("there is no module {} in {}", operand, tree))
                .with_suggestion(did_you_mean(operand, known));
        for (const std::string& module : found) {
            if (!contains(chosen, module)) chosen.push_back(module);
        }
    }
    return chosen;
}

void print_result(const Value& result) {
    const Value& files = result["files"];
    print_line(result["module"].as_text() + ": " + result["status"].as_text());
    for (const std::string& problem : result["problems"].texts()) print_line("  " + problem);
    for (const std::string& cause : result["not_run"].texts()) print_line("  not run: " + cause);
    if (!files.is_none()) print_line(fmt::format("  files: {} checked", files["checked"].as_integer()));
    for (const char* kind : {"missing", "changed", "added"}) {
        const Strings paths = files[kind].texts();
        for (std::size_t index = 0; index < std::min(paths.size(), shown_files); ++index)
            print_line(fmt::format("    {} {}", kind, paths[index]));
        if (paths.size() > shown_files)
            print_line(fmt::format("    {} more {}; --json lists all", paths.size() - shown_files, kind));
    }
    for (const Value& probe : result["probes"].items()) {
        print_line("  probe " + probe["name"].as_text() + ": " + probe["status"].as_text() +
                   (probe["detail"].truthy() ? " (" + probe["detail"].as_text() + ")" : ""));
    }
}

ExitStatus run(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    if (settings.flag("host")) tell("note: --host has no effect here, since probes run on this node");
    const Strings modules = chosen_modules(invocation);
    if (modules.empty()) tell("Blocksmith has installed nothing in " + settings.software_path());
    catch_interruptions();
    const host::Host node = this_node(invocation);
    List results;
    bool failed = false;
    for (const std::string& module : modules) {
        const Value& result =
            results.emplace_back(build::verify_module(module, settings, invocation.environment, node));
        failed = failed || result["status"] == "failed";
        if (!settings.flag("json")) print_result(result);
    }
    if (settings.flag("json")) print_json(Dict{{"host", to_value(node)}, {"modules", results}});
    return failed ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

CommandSpec verify_command() {
    return {"verify",
            "[MODULE...]",
            "Compare installs with their manifests, and repeat their probes on this node",
            "A MODULE is NAME/VERSION, or NAME for all its versions; by default, all that Blocksmith installed.\n"
            "The exit status is 1 if a file differs, a module does not load or a probe fails.\n\n"
            "  srun --gpus 1 blocksmith verify TensorFlow",
            {},
            run};
}

}  // namespace blocksmith::cli
