#include "cli/commands/commands.hpp"
#include "cli/commands/confirming.hpp"
#include "cli/commands/inventory.hpp"
#include "cli/commands/selection.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"
#include "workflow/retiring.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec with_dependents{"with-dependents", nullptr, "Also remove the modules that need them"};
}  // namespace option
namespace {

Value describe_removal(const tree::Removal& removal) {
    const tree::Install& install = *removal.install;
    const std::string& path = install.place.install_dir;
    return Dict{{"module", install.module},
                {"path", path},
                {"link_to", is_symlink(path) ? Value(real_path(path)) : Value()},
                {"modulefile", or_none(modulefile_of(install))},
                {"alias_of", or_none(install.alias_of)},
                {"files", removal.files},
                {"bytes", removal.bytes},
                {"kept", removal.kept}};
}

void print_removal(const tree::Removal& removal) {
    const tree::Install& install = *removal.install;
    const std::string& path = install.place.install_dir;
    print_line(install.module);
    if (const std::string file = modulefile_of(install); !file.empty())
        print_line(install.alias_of.empty() ? "  remove " + file + ", and its links"
                                            : "  remove its line from " + file);
    if (is_symlink(path)) return print_line("  remove the link " + path + ", and keep " + real_path(path));
    print_line(fmt::format("  remove {} ({}, files: {})", path, size_text(removal.bytes), removal.files));
    print_some("  keep, since no record owns it: ", removal.kept);
}

tree::RemovalPlan plan_for_selection(const tree::Inventory& inventory, const Selection& selection,
                                     const Options& options, const Settings& settings) {
    const bool takes_dependents = options.has(option::with_dependents);
    if (selection.unused && takes_dependents)
        throw Error::input("--with-dependents would remove modules that are used, so it does not go with --unused");
    using enum tree::IfNeeded;
    tree::RemovalPlan plan = workflow::plan_uninstall(inventory, selection.installs,
                                                      selection.unused   ? keep
                                                      : takes_dependents ? remove_dependents
                                                                         : refuse,
                                                      settings);
    if (!selection.unused) return plan;
    for (const auto& [module, doubt] : selection.unused->not_judged)
        plan.kept.emplace(module, "it is not judged, since " + doubt);
    return plan;
}

void warn_of_early_removals(const tree::Inventory& inventory, const std::vector<tree::Removal>& removals) {
    const std::string today = utc_now().substr(0, 10);
    std::map<std::string, Strings> by_date;
    for (const tree::Removal& removal : removals) {
        if (const auto told = tree::deprecation_of(inventory, *removal.install); told && told->date > today)
            by_date[told->date].push_back(removal.install->module);
    }
    for (const auto& [date, modules] : by_date)
        tell(fmt::format("warning: users were told that {} will be removed only on {}", first_few(modules, 3), date));
}

ExitStatus run_uninstall(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    workflow::recover_tree(invocation);
    const tree::Inventory inventory = take_inventory(invocation);
    const Selection selection = select_modules(inventory, invocation, options, Purpose::change);
    const auto [removals, kept] = plan_for_selection(inventory, selection, options, settings);
    List modules;
    std::int64_t bytes = 0;
    for (const tree::Removal& removal : removals) {
        bytes += is_symlink(removal.install->place.install_dir) ? 0 : removal.bytes;
        modules.push_back(describe_removal(removal));
        if (!settings[setting::json]) print_removal(removal);
    }
    for (const auto& [module, why] : kept) tell(fmt::format("keeping {}: {}", module, why));
    warn_of_early_removals(inventory, removals);
    if (selection.is_by_option)
        tell(fmt::format("to remove: {}, {}", counted(removals.size(), "module"), size_text(bytes)));
    const bool asks = !settings[setting::preview] && !removals.empty();
    const bool removes = asks && is_confirmed(invocation, options);
    if (removes) workflow::uninstall(invocation, removals);
    if (!removes) tell("nothing was removed");
    if (settings[setting::json]) {
        print_json(Dict{{"removed", removes},
                        {"modules", modules},
                        {"bytes", bytes},
                        {"kept", encode(kept)},
                        {"notes", selection.notes}});
    }
    return asks && !removes ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

const CommandSpec uninstall_command{
    "uninstall",
    "[MODULE...]",
    "Remove modules and the files that their records own",
    "It refuses while a module here or on MODULEPATH, an install's files or a running build need one of them.\n"
    "It shows what it will remove, and on a terminal it asks. With --preview it only shows.\n\n"
    "  blocksmith uninstall '*-foss-2021a*' --with-dependents --preview\n"
    "  blocksmith uninstall --generation 2021a",
    with_selection_options({option::with_dependents, option::yes}),
    run_uninstall,
    "preview,prefix,installpath,installpath-software,installpath-modules,update-modules-tool-cache,waive"};

}  // namespace blocksmith::cli
