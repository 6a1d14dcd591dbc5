#include "cli/call/changes.hpp"
#include "cli/call/configuring.hpp"
#include "cli/call/resolving.hpp"
#include "cli/commands/commands.hpp"
#include "cli/eb/actions.hpp"
#include "cli/eb/arguments.hpp"
#include "resolve/tries.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr const char* typed = "command line";

// A folder stands for the recipes in it.
Strings with_folders_opened(const Strings& operands) {
    Strings all;
    for (const std::string& operand : operands) {
        const Strings files = is_directory(operand) ? resolve::recipes_under(operand) : Strings{operand};
        if (files.empty()) throw Error::input("there is no recipe in " + operand);
        all.insert(all.end(), files.begin(), files.end());
    }
    return all;
}

ExitStatus install(const Invocation& given) {
    Invocation invocation = given;
    Settings& settings = invocation.settings;
    const Value& report = given.options["dump-test-report"];
    if (report.is_text())
        settings.assign("report", report == "" || report == "true" ? "test_report.md" : report.as_text(), typed);
    if (report.is_text() || settings.flag("upload-test-report")) settings.assign("keep-going", "true", typed);
    invocation.options = {};
    return install_command().run(invocation);
}

ExitStatus inject_checksums(const Invocation& given) {
    if (!contains(Strings{"", "true", "sha256"}, given.options["inject-checksums"].as_text()))
        throw Error::input("--inject-checksums writes sha256 checksums only");
    if (resolve::has_tries(given.settings) || names_changes(given.settings) || given.settings.flag("easystack"))
        throw Error::input(
            "--inject-checksums edits the files that you name, so it takes no --try-*, --from-* or --easystack");
    Invocation invocation = given;
    invocation.options.set("force", given.settings.flag("rebuild"));
    return inject_checksums_command().run(invocation);
}

ExitStatus new_pr(const Invocation& given) {
    Invocation invocation = given;
    for (const char* name : {"preview-pr", "dry-run", "dry-run-short", "extended-dry-run"}) {
        if (given.options.contains(name)) invocation.settings.assign("preview", "true", typed);
    }
    return new_pr_command().run(invocation);
}

template <CommandSpec (*Command)()>
ExitStatus run_ours(const Invocation& invocation) {
    return Command().run(invocation);
}

struct Action {
    enum class Takes { nothing, recipes, files };

    Strings options;
    Takes takes;
    ExitStatus (*run)(const Invocation&);
    bool shows_settings = false;  ///< so an error among them does not stop it
};

const std::vector<Action>& actions() {
    using enum Action::Takes;
    static const std::vector<Action> all = {{{"help", "shorthelp"}, files, eb::help, true},
                                            {{"version"}, files, eb::version, true},
                                            {{"show-config", "show-full-config"}, files, eb::show_config, true},
                                            {{"show-default-configfiles"}, nothing, eb::show_config_files, true},
                                            {{"show-system-info"}, nothing, run_ours<host_command>},
                                            {{"list-easyblocks"}, nothing, run_ours<easyblocks_command>},
                                            {{"last-log"}, files, eb::last_log},
                                            {{"search", "search-short", "search-filename"}, nothing, eb::search},
                                            {{"show-ec"}, recipes, eb::show_recipes},
                                            {{"new-pr", "preview-pr"}, files, new_pr},
                                            {{"dry-run", "dry-run-short"}, recipes, eb::dry_run},
                                            {{"missing-modules"}, recipes, eb::missing_modules},
                                            {{"extended-dry-run"}, recipes, eb::extended_dry_run},
                                            {{"check-conflicts"}, recipes, eb::check_conflicts},
                                            {{"dep-graph"}, recipes, eb::dependency_graph},
                                            {{"inject-checksums"}, recipes, inject_checksums}};
    return all;
}

Action choose_action(const Dict& options) {
    std::optional<Action> chosen;
    std::string first;
    for (const Action& action : actions()) {
        for (const std::string& name : action.options) {
            if (!options.contains(name)) continue;
            const bool is_preview = chosen && chosen->run == new_pr && contains(name, "dry-run");
            if (chosen && chosen->run != action.run && !chosen->shows_settings && !is_preview)
                throw Error::input(join({"give only one of --", first, " and --", name}, ""));
            if (chosen) continue;
            chosen = action;
            first = name;
        }
    }
    return chosen.value_or(Action{{}, Action::Takes::recipes, install});
}

// EasyBuild names a repository in two halves, and has a default for each.
void choose_repository(Invocation& invocation) {
    const Dict& options = invocation.options;
    Settings& settings = invocation.settings;
    if (settings.origin("repo") == typed) return;
    const bool is_named = options["pr-target-account"].truthy() || options["pr-target-repo"].truthy();
    const bool is_needed = names_changes(settings) || options.contains("new-pr") || options.contains("preview-pr");
    if (!is_needed || (settings.flag("repo") && !is_named)) return;
    const std::string usual = settings.get("repo").text_or("easybuilders/easybuild-easyconfigs");
    settings.assign("repo",
                    options["pr-target-account"].text_or(parent_path(usual)) + "/" +
                        options["pr-target-repo"].text_or(base_name(usual)),
                    "options pr-target-account and pr-target-repo");
}

ExitStatus run(const Invocation& given) {
    const eb::Arguments arguments = eb::split_arguments(given.operands, EasyBuildOptions(given.installation));
    Configuration configuration =
        configure(arguments.options, Spelling::easybuild, given.environment, given.installation);
    Invocation invocation = given;
    invocation.operands = arguments.operands;
    invocation.options = configuration.eb_options;
    const Action action = choose_action(invocation.options);
    adopt(std::move(configuration), invocation, action.shows_settings);
    choose_repository(invocation);

    if (action.shows_settings) invocation.operands.clear();
    if (action.takes == Action::Takes::nothing && !invocation.operands.empty())
        throw Error::input("unexpected argument '" + invocation.operands.front() + "'");
    if (action.takes == Action::Takes::recipes && invocation.operands.empty() && !names_changes(invocation.settings) &&
        !invocation.settings.flag("easystack"))
        throw Error::input("eb needs one or more easyconfigs").with_suggestion("'eb --help' lists the options");
    if (action.takes == Action::Takes::recipes) invocation.operands = with_folders_opened(invocation.operands);
    return action.run(invocation);
}

}  // namespace

CommandSpec eb_command() {
    return {"eb",
            "ARGUMENT...",
            "Take EasyBuild's command line; a link named eb does the same",
            "It installs the easyconfigs that it is given, unless one of these options asks for something else:\n"
            "-D, --dry-run, -M, -x, --check-conflicts, --dep-graph, --show-ec, --inject-checksums, -S, --search,\n"
            "--search-filename, --list-easyblocks, --last-log, --show-system-info, --show-config,\n"
            "--show-full-config, --show-default-configfiles, --new-pr, --preview-pr or --version.\n\n"
            "It also takes -f, --terse, --dump-test-report, the --pr-* options and the settings. An option of\n"
            "EasyBuild's that Blocksmith lacks is refused by name.\n\n"
            "  eb HPL-2.3-foss-2023a.eb -Dr",
            {},
            run,
            "*",
            {},
            Setup::nothing};
}

}  // namespace blocksmith::cli
