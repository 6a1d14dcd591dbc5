#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "system/files.hpp"
#include "tree/leftovers.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec measure{"measure", nullptr,
                             "Add up the files that are there now, also for installs without a record"};
}  // namespace option
namespace {

constexpr std::size_t shown_dependents = 3;

struct Listed {
    std::string module;
    std::optional<std::string> path, modulefile, alias_of;
    bool blocksmith = false;
    std::optional<std::string> installed;
    std::optional<std::int64_t> bytes;
    Strings dependents;
    std::optional<std::string> problem;
    BLOCKSMITH_FIELDS(module, path, modulefile, alias_of, blocksmith, installed, bytes, dependents, problem)
};

Listed describe_install(const tree::Install& install, bool measure) {
    const store::Place& place = install.place;
    const auto given = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
    Listed listed{
        .module = install.module,
        .path = given(place.install_dir),
        .modulefile = given(modulefile_of(install)),
        .alias_of = given(install.alias_of),
        .blocksmith = install.is_ours,
        .dependents = install.dependents,
        .problem = given(install.has_module || !install.damage.empty() ? install.damage : "it has no modulefile")};
    if (install.record) {
        listed.installed = given(install.record->installed);
        listed.bytes = install.record->bytes;
    }
    if (measure && listed.path && is_within(place.install_dir, place.software_path))
        listed.bytes = tree::bytes_under(place.install_dir);
    return listed;
}

void print_modules(const std::vector<Listed>& modules, bool in_full) {
    std::vector<Strings> rows{{"MODULE", "SIZE", "INSTALLED", "NEEDED BY"}};
    for (std::string& heading : rows.front()) heading = painted(heading, Tone::heading);
    std::int64_t total = 0;
    std::size_t unmeasured = 0;
    for (const Listed& module : modules) {
        Strings dependents = module.dependents;
        if (const std::size_t count = dependents.size(); !in_full && count > shown_dependents + 1) {
            dependents.resize(shown_dependents);
            dependents.push_back(fmt::format("{} more", count - shown_dependents));
        }
        total += module.bytes.value_or(0);
        unmeasured += !module.bytes && module.path ? 1 : 0;
        rows.push_back({module.module + (module.alias_of ? " -> " + *module.alias_of : ""),
                        module.bytes ? size_text(*module.bytes) : "-",
                        module.installed.value_or(module.blocksmith ? "-" : "by others").substr(0, 10),
                        join(dependents, ", ")});
    }
    print_table(rows);
    for (const Listed& module : modules) {
        if (module.problem) tell("warning: " + module.module + ": " + *module.problem);
    }
    tell(fmt::format("modules: {}, size: {}{}", modules.size(), size_text(total),
                     unmeasured > 0 ? fmt::format("; --measure adds the {} without a record", unmeasured) : ""));
}

ExitStatus run_list(const Invocation& invocation, const Options& options) {
    const tree::Inventory inventory = take_inventory(invocation);
    const bool is_all = invocation.operands.empty();
    std::vector<Listed> modules;
    const bool measure = options.has(option::measure);
    for (const tree::Install* named : inventory.select(invocation.operands))
        modules.push_back(describe_install(*named, measure));
    for (const tree::Install& install : inventory.installs()) {
        if (is_all) modules.push_back(describe_install(install, measure));
    }
    if (invocation.settings[setting::json]) {
        print_json(Dict{{"modules", encode(modules)}});
    } else if (modules.empty()) {
        tell("there is no module in " + invocation.settings.all_modules_path());
    } else {
        print_modules(modules, !is_all);
    }
    return ExitStatus::done;
}

}  // namespace

const CommandSpec list_command{
    "list",
    "[MODULE...]",
    "List the installed modules, with their sizes and what needs them",
    "A MODULE is NAME/VERSION, NAME, or a pattern with *; by default, all of the prefix, EasyBuild's too.\n\n"
    "  blocksmith list '*-foss-2022a*'",
    {option::measure},
    run_list,
    "prefix,installpath,installpath-software,installpath-modules"};

}  // namespace blocksmith::cli
