#include "cli/commands/commands.hpp"
#include "plugins/missing_easyblock.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

void print_block(const plugins::Block& block) {
    print_line(painted(block.range.text() == "*" ? block.name : block.label(), Tone::heading) + ": " + block.summary);
    if (!block.extends.empty()) print_line("  extends " + join(block.extends, ", "));
    if (!block.decisions.empty()) print_line("  decides " + join(block.decisions, ", "));
    print_line("  from " + block.plugin);
    std::vector<Strings> rows;
    for (const ParameterDeclaration& parameter : block.parameters) {
        const std::string remark = parameter.required            ? " (required)"
                                   : parameter.default_.truthy() ? " (default: " + to_json(parameter.default_) + ")"
                                                                 : "";
        rows.push_back({parameter.name, parameter.type, parameter.help + remark});
    }
    print_table(rows, "    ");
    print_line("");
}

ExitStatus run_easyblocks(const Invocation& invocation, const Options&) {
    const engine::LoadedPlugins loaded = schedule::Worker(worker_setup_of(invocation)).plugins(relay(invocation));
    const plugins::Catalog catalog = loaded.catalog();
    const Strings& wanted = invocation.operands;
    const auto is_wanted = [&](const std::string& name) { return wanted.empty() || contains(wanted, name); };
    std::vector<plugins::Block> blocks;
    Strings names;
    for (const plugins::Block& block : catalog.blocks()) {
        names.push_back(block.name);
        if (is_wanted(block.name) || std::ranges::any_of(block.aliases, is_wanted)) blocks.push_back(block);
    }
    std::ranges::stable_sort(blocks, {}, [](const plugins::Block& block) { return to_lower(block.name); });
    for (const std::string& name : wanted) {
        if (!contains(workflow::easyblock_names(catalog), name))
            throw Error::input("there is no easyblock " + name).with_suggestion(did_you_mean(name, names));
    }

    for (const auto& [name, file] : plugins::python_easyblocks(invocation.settings[setting::include_easyblocks]))
        tell("note: " + name + " is written in Python, in " + file.as_text() + ", so only EasyBuild can run it");

    if (invocation.settings[setting::json]) {
        print_json(Dict{{"easyblocks", encode(blocks)}, {"hooks", encode(loaded.hooks)}});
        return ExitStatus::done;
    }
    for (const plugins::Block& block : blocks) print_block(block);
    for (const auto& hook : loaded.hooks) print_line("hook " + hook.name + ", from " + hook.plugin);
    return ExitStatus::done;
}

}  // namespace

const CommandSpec easyblocks_command{"easyblocks",
                                     "[EASYBLOCK...]",
                                     "List the easyblocks that are loaded, with their parameters",
                                     "An easyblock also takes the parameters of those that it extends.\n\n"
                                     "  blocksmith easyblocks CMakeMake ConfigureMake\n"
                                     "  blocksmith easyblocks --include-easyblocks site/",
                                     {},
                                     run_easyblocks,
                                     "include-easyblocks,hooks"};

}  // namespace blocksmith::cli
