#include "cli/commands/commands.hpp"
#include "cli/terminal/output.hpp"
#include "plugins/missing_easyblock.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

void print_block(const Value& block) {
    const std::string versions = block["versions"] == "*" ? "" : block["versions"].as_text();
    print_line(painted(join_words({block["name"].as_text(), versions}), Tone::heading) + ": " +
               block["summary"].text_or());
    if (block["extends"].truthy()) print_line("  extends " + join(block["extends"].texts(), ", "));
    if (block["decisions"].truthy()) print_line("  decides " + join(block["decisions"].texts(), ", "));
    print_line("  from " + block["plugin"].as_text());
    std::vector<Strings> rows;
    for (const Value& parameter : block["parameters"].items()) {
        const Value& fallback = parameter["default"];
        const std::string remark = parameter["required"].truthy() ? " (required)"
                                   : fallback.truthy()            ? " (default: " + to_json(fallback) + ")"
                                                                  : "";
        rows.push_back(
            {parameter["name"].as_text(), parameter["type"].as_text(), parameter["help"].text_or() + remark});
    }
    print_table(rows, "    ");
    print_line("");
}

ExitStatus run_easyblocks(const Invocation& invocation, const Options&) {
    const schedule::WorkerSetup worker_setup = worker_setup_of(invocation);
    Value catalog = schedule::Worker(worker_setup).catalog(relay(invocation));
    List& blocks = catalog.as_dict().find("easyblocks")->as_list();
    std::stable_sort(blocks.begin(), blocks.end(), [](const Value& left, const Value& right) {
        return to_lower(left["name"].as_text()) < to_lower(right["name"].as_text());
    });
    const auto is_named = [](const Value& block, const std::string& name) {
        return block["name"] == name || contains(block["aliases"].texts(), name);
    };
    Strings names;
    for (const Value& block : blocks) names.push_back(block["name"].as_text());
    for (const std::string& name : invocation.operands) {
        if (std::any_of(blocks.begin(), blocks.end(), [&](const Value& block) { return is_named(block, name); }))
            continue;
        throw Error::input("there is no easyblock " + name).with_suggestion(did_you_mean(name, names));
    }
    const Strings& wanted = invocation.operands;
    std::erase_if(blocks, [&](const Value& block) {
        return !wanted.empty() && std::none_of(wanted.begin(), wanted.end(),
                                               [&](const std::string& name) { return is_named(block, name); });
    });

    for (const auto& [name, file] : plugins::python_easyblocks(invocation.settings[setting::include_easyblocks]))
        tell("note: " + name + " is written in Python, in " + file.as_text() + ", so only EasyBuild can run it");

    if (invocation.settings[setting::json]) {
        print_json(catalog);
        return ExitStatus::done;
    }
    for (const Value& block : blocks) print_block(block);
    for (const Value& hook : catalog["hooks"].items())
        print_line("hook " + hook["name"].as_text() + ", from " + hook["plugin"].as_text());
    return ExitStatus::done;
}

}  // namespace

CommandSpec easyblocks_command() {
    return {"easyblocks",
            "[EASYBLOCK...]",
            "List the easyblocks that are loaded, with their parameters",
            "An easyblock also takes the parameters of those that it extends.\n\n"
            "  blocksmith easyblocks CMakeMake ConfigureMake\n"
            "  blocksmith easyblocks --include-easyblocks site/",
            {},
            run_easyblocks,
            "include-easyblocks,hooks"};
}

}  // namespace blocksmith::cli
