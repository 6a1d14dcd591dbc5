#pragma once

#include "document/node.hpp"
#include "recipe/core.hpp"
#include "recipe/python/machine.hpp"
#include "system/finding.hpp"

#include <memory>

namespace blocksmith::recipe {

/// A TOML recipe or an easyconfig, read for one architecture. Templates are still raw.
struct Recipe {
    std::string file;
    /// Only what the file sets, under the classic names, with `by_arch` and `none` resolved. Core parameters have the
    /// right type and one spelling each (docs/details/recipe-format.md): read the structured ones through the views in
    /// dependencies.hpp, sources.hpp and children.hpp. Other names are the easyblock's to declare.
    Dict parameters;
    Findings findings;
    /// The shape of `parameters` as read, for position_of.
    std::shared_ptr<const Node> places;
    Strings variables;  ///< the names of the environment variables that it read, sorted
    BLOCKSMITH_FIELDS(file, parameters, findings, sparse(variables))

    const std::string& name() const { return core::name(parameters).as_text(); }
    const std::string& version() const { return core::version(parameters).as_text(); }
    /// Where the file sets the value at a path such as ["exts_list", 3, "foo"]: the key, for an entry of a table.
    /// If the file has only the start of the path, the place of that.
    Position position_of(const List& path) const;
};

/// Whether the name ends in .toml or .eb, in any case.
bool is_recipe_file(std::string_view path);
bool is_toml_file(std::string_view path);

/// A name that ends in .toml is TOML; any other is an easyconfig. Thread-safe. Throws input errors.
Recipe read_recipe(const std::string& path, const ReadOptions& options = {});
/// The same for text that is already decoded.
Recipe parse_recipe(std::string_view text, const std::string& file, const ReadOptions& options = {});

/// Parameters in any spelling of a TOML recipe, such as a rule or an easyblock gives, in the spelling of
/// Recipe::parameters. No parameter is required. Throws an input error without a place.
Dict canonical_parameters(const Dict& parameters, const ReadOptions& options = {});

}  // namespace blocksmith::recipe
