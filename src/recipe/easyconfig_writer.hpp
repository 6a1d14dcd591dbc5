#pragma once

#include "recipe/recipe.hpp"

namespace blocksmith::recipe {

/// The easyconfig `text`, with statements at its end that give it these parameters, spelled as EasyBuild needs them.
/// Throws an input error if the result would not read back as them.
std::string easyconfig_with(const Dict& parameters, const std::string& text, const std::string& file,
                            const ReadOptions& options);

}  // namespace blocksmith::recipe
