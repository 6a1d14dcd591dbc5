#include "cli/commands/commands.hpp"
#include "workflow/recipes/checksums.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run_inject_checksums(const Invocation& invocation, const Options& options) {
    std::vector<workflow::Injected> results;
    workflow::inject_checksums(invocation, options.has(option::force), [&](const workflow::Injected& result) {
        if (invocation.settings[setting::json]) return results.push_back(result);
        print_line(result.backup ? "wrote " + result.file + "; the old one is " + *result.backup
                                 : result.file + " is unchanged");
        for (const auto& [name, digest] : result.checksums) print_line("  " + digest.as_text() + "  " + name);
    });
    if (invocation.settings[setting::json]) print_json(Dict{{"recipes", encode(results)}});
    return ExitStatus::done;
}

}  // namespace

const CommandSpec inject_checksums_command{
    "inject-checksums",
    "RECIPE...",
    "Write the SHA-256 checksums of sources and patches into recipes",
    "Files that are not here yet are downloaded. All else in the recipe stays as it is, and the old file is\n"
    "kept beside it.\n\n"
    "  blocksmith inject-checksums hello-1.0.toml",
    {option::force},
    run_inject_checksums,
    "prefix,sourcepath,robot-paths,force-download,http-header-fields-urlpat,source-mirrors"};

}  // namespace blocksmith::cli
