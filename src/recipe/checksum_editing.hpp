#pragma once

#include "recipe/editing.hpp"
#include "recipe/recipe.hpp"

namespace blocksmith::recipe {

/// The sources and then the patches of a recipe, or of one of its extensions or components.
struct Digests {
    RecipeText::Part part;
    std::vector<std::pair<std::string, std::string>> files;  ///< name and digest
};

bool has_checksums(const Dict& parameters);
Dict without_checksums(Dict parameters);

/// The recipe's `bytes` with these checksums. One that is right stays as it is written, with its alternatives. Throws
/// an input error unless the result reads as the same recipe with those checksums.
std::string with_checksums(const std::string& bytes, const Recipe& recipe, const std::vector<Digests>& digests,
                           const ReadOptions& options);

}  // namespace blocksmith::recipe
