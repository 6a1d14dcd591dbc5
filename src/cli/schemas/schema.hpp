#pragma once

#include "document/keys.hpp"
#include "plugins/catalog.hpp"

namespace blocksmith::cli {

/// A JSON Schema of draft 7, which editors know best, built from tables of keys.
class Schema {
public:
    /// `anywhere` is a type that may stand for any value within a table or list.
    explicit Schema(std::string anywhere = {}) : anywhere_(std::move(anywhere)) {}

    /// For a type as Key::type spells it.
    Value of(std::string_view type) const;
    /// The same as the value of a key.
    Value property(std::string_view type, std::string_view help) const;
    /// A table that has no other keys.
    Value table(Keys keys, Keys further = {}) const;

    /// Names a shape, for types to use.
    void define(const std::string& name, Value shape) { definitions_.set(name, std::move(shape)); }
    /// The whole document. Throws if a type names a shape that is not defined.
    Value finish(const std::string& title, const Value& root) const;

private:
    Value inner(std::string_view type) const;
    Value single(std::string_view type) const;

    std::string anywhere_;
    Dict definitions_;
};

/// The shape of a table that has no other keys.
Value closed_table(Dict properties, const Strings& required = {});

/// The JSON Schema of each kind of TOML file that users write, by its name. `configs` holds the shipped data.
Dict all_schemas(const plugins::Catalog& easyblocks, const std::string& configs);
Value recipe_schema(const plugins::Catalog& easyblocks);

}  // namespace blocksmith::cli
