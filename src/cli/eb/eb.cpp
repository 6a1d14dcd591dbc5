#include "cli/commands/commands.hpp"
#include "cli/commands/scope.hpp"
#include "cli/eb/actions.hpp"
#include "cli/parsing/configuring.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/updating.hpp"

namespace blocksmith::cli::eb {
namespace {

constexpr const char* typed = "command line";

// A folder stands for the recipes in it.
Strings with_folders_opened(const Strings& operands) {
    Strings all;
    for (const std::string& operand : operands) {
        const Strings files = is_directory(operand) ? resolve::recipes_under(operand) : Strings{operand};
        if (files.empty()) throw Error::input("there is no recipe in " + operand);
        append(all, files);
    }
    return all;
}

ExitStatus install(const Invocation& given, const Options& options) {
    Invocation invocation = given;
    Settings& settings = invocation.settings;
    const std::string report = options.text(option::dump_test_report);
    const bool dumps = options.has(option::dump_test_report);
    if (dumps) settings.assign(setting::report, report.empty() || report == "true" ? "test_report.md" : report, typed);
    if (dumps || settings[setting::upload_test_report]) settings.assign(setting::keep_going, "true", typed);
    return install_command.run(invocation, options);
}

ExitStatus inject_checksums(const Invocation& given, const Options& options) {
    if (!contains(Strings{"", "true", "sha256"}, options.text(option::inject_checksums)))
        throw Error::input("--inject-checksums writes sha256 checksums only");
    if (given.settings.has_any(Trait::tries | Trait::from_forge) || given.settings.has(setting::easystack))
        throw Error::input(
            "--inject-checksums edits the files that you name, so it takes no --try-*, --from-* or --easystack");
    Options own;
    if (given.settings[setting::rebuild]) own.typed[cli::option::force.name] = {"true"};
    return inject_checksums_command.run(given, own);
}

ExitStatus dump_env_script(const Invocation& given, const Options& options) {
    const Invocation invocation = with_revisions_and_tries(with_scope(given, options));
    return write_environment_scripts(invocation, given.settings[setting::rebuild], "--force");
}

ExitStatus new_pr(const Invocation& given, const Options& options) {
    Invocation invocation = given;
    for (const char* name : {"preview-pr", "dry-run", "dry-run-short", "extended-dry-run"}) {
        if (options.typed.contains(name)) invocation.settings.assign(setting::preview, "true", typed);
    }
    return new_pr_command.run(invocation, options);
}

struct Action {
    enum class Takes { nothing, recipes, files };

    Strings names;
    Takes takes;
    ExitStatus (*run)(const Invocation&, const Options&);
    bool shows_settings = false;  ///< so an error among them does not stop it
};

const std::vector<Action>& actions() {
    using enum Action::Takes;
    static const std::vector<Action> all = {{{"help", "shorthelp"}, files, help, true},
                                            {{"version"}, files, version, true},
                                            {{"show-config", "show-full-config"}, files, show_config, true},
                                            {{"show-default-configfiles"}, nothing, show_config_files, true},
                                            {{"show-system-info"}, nothing, host_command.run},
                                            {{"list-easyblocks"}, nothing, easyblocks_command.run},
                                            {{"list-software"}, nothing, list_software},
                                            {{"list-toolchains"}, nothing, list_toolchains},
                                            {{"copy-ec"}, files, copy_recipes},
                                            {{"last-log"}, files, last_log},
                                            {{"search", "search-short", "search-filename"}, nothing, search},
                                            {{"show-ec"}, recipes, show_recipes},
                                            {{"new-pr", "preview-pr"}, files, new_pr},
                                            {{"dry-run", "dry-run-short"}, recipes, dry_run},
                                            {{"missing-modules"}, recipes, missing_modules},
                                            {{"extended-dry-run"}, recipes, extended_dry_run},
                                            {{"check-conflicts"}, recipes, check_conflicts},
                                            {{"dep-graph"}, recipes, dependency_graph},
                                            {{"dump-env-script"}, recipes, dump_env_script},
                                            {{"inject-checksums"}, recipes, inject_checksums}};
    return all;
}

Action choose_action(const Options& options) {
    std::optional<Action> chosen;
    std::string first;
    for (const Action& action : actions()) {
        for (const std::string& name : action.names) {
            if (!options.typed.contains(name)) continue;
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
void choose_repository(Invocation& invocation, const Options& options) {
    Settings& settings = invocation.settings;
    if (settings.origin(setting::repo) == typed) return;
    const bool is_named =
        !options.text(option::pr_target_account).empty() || !options.text(option::pr_target_repo).empty();
    const bool is_needed = settings.has_any(Trait::from_forge) || (is_named && settings.has(setting::easystack)) ||
                           options.has(option::new_pr) || options.has(option::preview_pr);
    if (!is_needed || (settings.has(setting::repo) && !is_named)) return;
    const std::string usual = settings.value(setting::repo).text_or("easybuilders/easybuild-easyconfigs");
    settings.assign(setting::repo,
                    options.text(option::pr_target_account, parent_path(usual)) + "/" +
                        options.text(option::pr_target_repo, base_name(usual)),
                    "options pr-target-account and pr-target-repo");
}

ExitStatus run(const Invocation& given, const Options&) {
    const Arguments arguments = split_arguments(given.operands, EasyBuildOptions(given.installation));
    Configuration configuration =
        configure(arguments.options, Spelling::easybuild, given.environment, given.installation);
    Invocation invocation = given;
    invocation.operands = arguments.operands;
    Options options;
    for (const auto& [name, value] : configuration.eb_options) options.typed[name] = {join(value.texts(), ",")};
    const Action action = choose_action(options);
    adopt(std::move(configuration), invocation, options, action.shows_settings);
    choose_repository(invocation, options);

    if (action.shows_settings) invocation.operands.clear();
    if (action.takes == Action::Takes::nothing && !invocation.operands.empty())
        throw Error::input("unexpected argument '" + invocation.operands.front() + "'");
    if (action.takes == Action::Takes::recipes && invocation.operands.empty() &&
        !invocation.settings.has_any(Trait::from_forge) && !invocation.settings.has(setting::easystack))
        throw Error::input("eb needs one or more easyconfigs").with_suggestion("'eb --help' lists the options");
    if (action.takes == Action::Takes::recipes) invocation.operands = with_folders_opened(invocation.operands);
    if (options.has(option::try_update_deps) && !action.shows_settings) {
        if (action.run == inject_checksums || action.run == new_pr || action.run == copy_recipes)
            throw Error::input("--try-update-deps makes copies only for a build or a dry run")
                .with_suggestion("'blocksmith port' writes recipes to keep");
        if (action.takes == Action::Takes::recipes) invocation = with_updated_dependencies(invocation);
    }
    if (action.run == install || action.takes != Action::Takes::recipes) return action.run(invocation, options);
    return workflow::with_python_hooks(invocation, workflow::HookMode::dry,
                                       [&](const Invocation& started) { return action.run(started, options); });
}

}  // namespace

const CommandSpec command{
    "eb",
    "ARGUMENT...",
    "Take EasyBuild's command line; a link named eb does the same",
    "It installs the easyconfigs that it is given, unless one of these options asks for something else:\n"
    "-D, --dry-run, -M, -x, --check-conflicts, --dep-graph, --show-ec, --inject-checksums, -S, --search,\n"
    "--search-filename, --copy-ec, --list-easyblocks, --list-software, --list-toolchains, --last-log,\n"
    "--show-system-info, --show-config, --show-full-config, --show-default-configfiles, --new-pr,\n"
    "--preview-pr, --dump-env-script or --version.\n\n"
    "It also takes -f, --terse, --dump-test-report, --try-update-deps, the --pr-* options and the settings.\n"
    "An option of EasyBuild's that Blocksmith lacks is refused by name.\n\n"
    "  eb HPL-2.3-foss-2023a.eb -Dr",
    {},
    run,
    "*",
    {},
    Setup::nothing};

}  // namespace blocksmith::cli::eb
