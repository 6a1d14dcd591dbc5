#pragma once

#include "plugins/catalog.hpp"
#include "settings/installation.hpp"

namespace blocksmith::cli {

/// Markdown, by the name of its file.
Dict reference_pages(const plugins::Catalog& easyblocks);
/// blocksmith(1), in roff.
std::string man_page(const Installation& installation);
/// For bash and zsh, by their paths under share/.
Dict completion_scripts(const Installation& installation, const plugins::Catalog& easyblocks);

}  // namespace blocksmith::cli
