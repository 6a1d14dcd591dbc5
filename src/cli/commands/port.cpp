#include "cli/commands/commands.hpp"
#include "port/porting.hpp"
#include "system/files.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr OptionSpec port_to{"to", "NAME/VERSION", "The top toolchain of the new generation, such as foss/2025a"};
constexpr OptionSpec port_output{"output", "DIR", "Where to write the recipes"};
constexpr OptionSpec port_overwrite{"overwrite", nullptr, "Replace files in that directory that differ"};

recipe::ToolchainName port_target(const Options& options) {
    const Strings parts = split(options.text(port_to), '/');
    if (parts.size() != 2 || parts[0].empty() || parts[1].empty())
        throw Error::input("port needs --to NAME/VERSION").with_suggestion("for example --to foss/2025a");
    return {parts[0], parts[1]};
}

void print_ported(const port::Ported& ported, bool is_preview) {
    print_line((is_preview ? "would write " : "wrote ") + ported.file +
               (ported.needed_by.empty() ? "" : ", for " + ported.needed_by));
    std::vector<Strings> rows{{"toolchain", ported.from.toolchain, "-> " + ported.to.toolchain, ported.why}};
    if (ported.from.versionsuffix != ported.to.versionsuffix)
        rows.push_back({"suffix", ported.from.versionsuffix, "-> " + ported.to.versionsuffix, "as its dependencies"});
    for (const port::Choice& choice : ported.dependencies) {
        const port::Variant& to = choice.to;
        rows.push_back({choice.name, choice.from.version + choice.from.versionsuffix,
                        join({"-> ", to.version, to.versionsuffix, " (", to.toolchain, ")"}, ""), choice.why});
    }
    print_table(rows, "  ");
    for (const port::RuleChange& change : ported.rules_lost)
        print_line(join({"  the rule ", change.rule, " stops matching: ", change.why}, ""));
    for (const port::RuleChange& change : ported.rules_gained)
        print_line(join({"  the rule ", change.rule, " starts to match"}, ""));
    if (!ported.companions.empty()) print_line("  with " + join(ported.companions, ", "));
    for (const std::string& note : ported.notes) print_line(painted_labels("  note: " + note));
    for (const std::string& problem : ported.problems) print_line(painted_labels("  error: " + problem));
}

ExitStatus run_port(const Invocation& invocation, const Options& options) {
    const recipe::ToolchainName to = port_target(options);
    const bool is_preview = invocation.settings[setting::preview];
    const std::string output = options.text(port_output);
    if (output.empty() && !is_preview)
        throw Error::input("port needs --output DIR").with_suggestion("--preview only shows what it would write");
    if (path_exists(output) && !is_directory(output)) throw Error::input("--output " + output + " is not a directory");

    // Rules act on the new recipes as they did on the old ones, so none of their edits may get into the text.
    const resolve::Resolver ruled(workflow::resolve_options(invocation, true));
    resolve::Options as_written = ruled.options();
    as_written.edit = {};
    const resolve::Resolver resolver(std::move(as_written));
    std::vector<port::Request> requests;
    for (const std::string& file : resolver.finder().locate_all(invocation.operands)) requests.push_back({file, to});
    port::Port result = port::port_recipes(resolver, requests);
    for (port::Ported& ported : result.recipes) port::compare_rules(ruled, ported);
    if (!output.empty()) {
        port::place_in(output, result);
        port::check_places(result, options.has(port_overwrite));
    }
    if (!is_preview) port::write_files(result);

    if (invocation.settings[setting::json]) {
        print_json(Dict{{"written", !is_preview}, {"recipes", encode(result.recipes)}, {"notes", result.notes}});
    } else {
        for (const port::Ported& ported : result.recipes) print_ported(ported, is_preview);
        for (const std::string& note : result.notes) tell("note: " + note);
    }
    const auto is_whole = [](const port::Ported& ported) { return ported.problems.empty(); };
    return std::ranges::all_of(result.recipes, is_whole) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

const CommandSpec port_command{
    "port",
    "RECIPE-OR-DIR...",
    "Write recipes for another generation of toolchains",
    "Each dependency gets the version that the generation's recipes on the robot path use, and one that\n"
    "they lack is ported too. Comments and layout stay. It lists each choice with its reason, and the rules\n"
    "that stop matching. With --preview it writes nothing. The exit status is 1 if a recipe must be\n"
    "finished by hand.\n\n"
    "  blocksmith port HPL-2.3-foss-2023a.eb --to foss/2025a --output ported",
    {port_to, port_output, port_overwrite},
    with_dry_hooks<run_port>,
    "preview,robot-paths,hooks,host,filter-deps"};

}  // namespace blocksmith::cli
