#include "cli/commands/commands.hpp"
#include "cli/manual/pages.hpp"
#include "cli/schemas/schema.hpp"
#include "system/files.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::cli {
namespace {

/// By their paths under the folder.
Dict texts_of(const std::string& kind, const Invocation& invocation, const Commands& commands) {
    const Installation& installation = invocation.installation;
    if (kind == "man") return {{"blocksmith.1", man_page(commands, installation)}};
    const plugins::Catalog easyblocks = easyblock_catalog(invocation);
    if (kind == "reference") return reference_pages(commands, easyblocks);
    if (kind == "completion") return completion_scripts(commands, installation, easyblocks);
    Dict texts;
    for (const auto& [name, schema] : all_schemas(easyblocks, installation.data("configs")))
        texts.set(name + ".json", to_pretty_json(schema));
    return texts;
}

ExitStatus run_generate(const Invocation& invocation, const Options& options) {
    Strings files;
    for (const auto& [name, text] : texts_of(invocation.operands.at(0), invocation, *options.commands)) {
        const std::string& file = files.emplace_back(absolute_path(join_path(invocation.operands.at(1), name)));
        make_directories(parent_path(file));
        write_file_atomically(file, text.as_text());
    }
    return answer(invocation, Dict{{"files", files}}, join(files, "\n"));
}

}  // namespace

const CommandSpec generate_command{
    "generate",
    "reference|man|completion|schemas DIR",
    "Write the reference, the man page, shell completion or JSON Schemas",
    "They come from the program's own tables, and replace earlier ones in DIR. An installation has the last\n"
    "three already; write your own to cover a site's easyblocks. Only the settings on the command line count.\n\n"
    "  blocksmith generate schemas site/schemas --include-easyblocks site/easyblocks\n"
    "  blocksmith generate completion ~/.local/share",
    {},
    run_generate,
    "include-easyblocks",
    {{"reference", "DIR", "Commands, settings, recipe parameters and easyblocks, in Markdown"},
     {"man", "DIR", "The man page, blocksmith.1"},
     {"completion", "DIR", "For bash and zsh, laid out as in a share/ directory"},
     {"schemas", "DIR", "For recipes, rules, host profiles, settings, node types and toolchains"}},
    Setup::typed_settings};

}  // namespace blocksmith::cli
