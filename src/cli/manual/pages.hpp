#pragma once

#include "cli/parsing/command.hpp"
#include "plugins/catalog.hpp"

namespace blocksmith::cli {

// --help
void print_overview(const Commands& all);
void print_help(const CommandSpec& command);

/// Markdown, by the name of its file.
Dict reference_pages(const Commands& all, const plugins::Catalog& easyblocks);
/// blocksmith(1), in roff.
std::string man_page(const Commands& all, const Installation& installation);
/// For bash and zsh, by their paths under share/.
Dict completion_scripts(const Commands& all, const Installation& installation, const plugins::Catalog& easyblocks);

}  // namespace blocksmith::cli
