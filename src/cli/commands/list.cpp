#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/wording.hpp"
#include "system/files.hpp"
#include "tree/leftovers.hpp"

#include <blocksmith/text.hpp>

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec measure{"measure", nullptr,
                             "Add up the files that are there now, also for installs without a record"};
}  // namespace option
namespace {

constexpr std::size_t shown_dependents = 3;

Value describe_install(const tree::Install& install, bool measure) {
    const store::Place& place = install.place;
    const bool is_in_tree = !place.install_dir.empty() && is_within(place.install_dir, place.software_path);
    const Value bytes = measure && is_in_tree ? tree::bytes_under(place.install_dir) : install.record["bytes"];
    const std::string problem = install.has_module || !install.damage.empty() ? install.damage : "it has no modulefile";
    return Dict{{"module", install.module},
                {"path", place.install_dir.empty() ? Value() : Value(place.install_dir)},
                {"modulefile", or_none(modulefile_of(install))},
                {"alias_of", install.alias_of.empty() ? Value() : Value(install.alias_of)},
                {"blocksmith", install.is_ours},
                {"installed", install.record["installed"]},
                {"bytes", bytes},
                {"dependents", install.dependents},
                {"problem", problem.empty() ? Value() : Value(problem)}};
}

void print_modules(const List& modules, bool in_full) {
    std::vector<Strings> rows{{"MODULE", "SIZE", "INSTALLED", "NEEDED BY"}};
    for (std::string& heading : rows.front()) heading = painted(heading, Tone::heading);
    std::int64_t total = 0;
    std::size_t unmeasured = 0;
    for (const Value& module : modules) {
        Strings dependents = module["dependents"].texts();
        if (const std::size_t count = dependents.size(); !in_full && count > shown_dependents + 1) {
            dependents.resize(shown_dependents);
            dependents.push_back(fmt::format("{} more", count - shown_dependents));
        }
        total += module["bytes"].integer_or(0);
        unmeasured += module["bytes"].is_none() && module["path"].is_text() ? 1 : 0;
        const Value& target = module["alias_of"];
        rows.push_back({module["module"].as_text() + (target.is_text() ? " -> " + target.as_text() : ""),
                        module["bytes"].is_none() ? "-" : size_text(module["bytes"].as_integer()),
                        module["installed"].text_or(module["blocksmith"].truthy() ? "-" : "by others").substr(0, 10),
                        join(dependents, ", ")});
    }
    print_table(rows);
    for (const Value& module : modules) {
        if (module["problem"].is_text())
            tell("warning: " + module["module"].as_text() + ": " + module["problem"].as_text());
    }
    tell(fmt::format("modules: {}, size: {}{}", modules.size(), size_text(total),
                     unmeasured > 0 ? fmt::format("; --measure adds the {} without a record", unmeasured) : ""));
}

ExitStatus run_list(const Invocation& invocation, const Options& options) {
    const tree::Inventory inventory = take_inventory(invocation);
    const bool is_all = invocation.operands.empty();
    List modules;
    const auto add = [&](const tree::Install& install) {
        modules.push_back(describe_install(install, options.has(option::measure)));
    };
    for (const tree::Install* install : inventory.select(invocation.operands)) add(*install);
    if (is_all) {
        for (const tree::Install& install : inventory.installs()) add(install);
    }
    if (invocation.settings[setting::json]) {
        print_json(Dict{{"modules", modules}});
    } else if (modules.empty()) {
        tell("there is no module in " + invocation.settings.all_modules_path());
    } else {
        print_modules(modules, !is_all);
    }
    return ExitStatus::done;
}

}  // namespace

CommandSpec list_command() {
    return {"list",
            "[MODULE...]",
            "List the installed modules, with their sizes and what needs them",
            "A MODULE is NAME/VERSION, NAME, or a pattern with *; by default, all of the prefix, EasyBuild's too.\n\n"
            "  blocksmith list '*-foss-2022a*'",
            {option::measure},
            run_list,
            "prefix,installpath,installpath-software,installpath-modules"};
}

}  // namespace blocksmith::cli
