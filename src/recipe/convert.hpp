#pragma once

#include "recipe/recipe.hpp"

namespace blocksmith::recipe {

struct Conversion {
    std::string toml;
    Findings findings;  ///< those of reading it, and a warning for each value of the host that the TOML freezes
};

/// An easyconfig as a TOML recipe with the same parameters, for every architecture that it has values for, and with its
/// comments. Throws what parse_recipe throws.
Conversion convert_easyconfig(std::string_view text, const std::string& file, const ReadOptions& options = {});

}  // namespace blocksmith::recipe
