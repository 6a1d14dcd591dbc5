#pragma once

#include "plugins/catalog.hpp"

namespace blocksmith::cli {

/// The JSON Schema of each kind of TOML file that users write, by its name. `configs` holds the shipped data.
Dict all_schemas(const plugins::Catalog& easyblocks, const std::string& configs);
Value recipe_schema(const plugins::Catalog& easyblocks);

}  // namespace blocksmith::cli
