#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "engine/install/publishing.hpp"
#include "store/moves.hpp"
#include "store/recovery.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"
#include "tree/removal.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <cstdio>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec with_dependents{"with-dependents", nullptr, "Also remove the modules that need them"};
constexpr OptionSpec yes{"yes", nullptr, "Do not ask"};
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

bool is_confirmed(const Invocation& invocation, const Options& options) {
    if (options.has(option::yes) || invocation.settings[setting::json] || !isatty(STDIN_FILENO)) return true;
    flush_results();
    fputs("Go on? [y/N] ", stderr);
    const int answer = getchar();
    return answer == 'y' || answer == 'Y';
}

ExitStatus run_uninstall(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    for (const std::string& line : settings[setting::preview] ? Strings() : store::recover_all(settings)) tell(line);
    const tree::Inventory inventory = take_inventory(invocation);
    const std::vector<tree::Removal> removals =
        tree::plan_removals(inventory, invocation.operands, options.has(option::with_dependents), settings);
    List modules;
    for (const tree::Removal& removal : removals) {
        modules.push_back(describe_removal(removal));
        if (!settings[setting::json]) print_removal(removal);
    }
    const bool removes = !settings[setting::preview] && is_confirmed(invocation, options);
    catch_interruptions();
    for (const tree::Removal& removal : removes ? removals : std::vector<tree::Removal>()) {
        throw_if_interrupted();
        const std::string& module = removal.install->module;
        tree::carry_out(removal, settings, [&](const std::string& holder) {
            tell(fmt::format("waiting for {}, which builds {}", holder, module));
        });
        tell("removed " + module);
        for (const std::string& warning : store::warnings_of_remains(removal.install->place)) tell(warning);
    }
    if (removes) engine::refresh_module_cache(settings, invocation.environment);
    if (!removes) tell("nothing was removed");
    if (settings[setting::json]) print_json(Dict{{"removed", removes}, {"modules", modules}});
    return removes || settings[setting::preview] ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

const CommandSpec uninstall_command{
    "uninstall",
    "MODULE...",
    "Remove modules and the files that their records own",
    "It refuses while a module here or on MODULEPATH, an install's files or a running build need one of them.\n"
    "It shows what it will remove, and on a terminal it asks. With --preview it only shows.\n\n"
    "  blocksmith uninstall '*-foss-2021a*' --with-dependents --preview",
    {option::with_dependents, option::yes},
    run_uninstall,
    "preview,prefix,installpath,installpath-software,installpath-modules,update-modules-tool-cache,waive"};

}  // namespace blocksmith::cli
