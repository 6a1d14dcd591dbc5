#include "cli/schemas/schema.hpp"
#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"
#include "system/lists.hpp"

#include <map>

namespace blocksmith::cli {
namespace {

/// A parameter's own type is that of its canonical form. As it is written, it may have these.
std::string written_type(std::string_view name, std::string_view type) {
    static const Dict shapes{{"toolchain", "toolchain"},
                             {"dependencies", "[dependency]"},
                             {"hiddendependencies", "[dependency]"},
                             {"builddependencies", "[dependency]"},
                             {"sources", "source+"},
                             {"data_sources", "source+"},
                             {"source_urls", "text|[text+]"},
                             {"patches", "[text|patch|list]"},
                             {"postinstallpatches", "[text|patch|list]"},
                             {"checksums", "text|list|table"},
                             {"sanity_check_paths", "sanity_paths"},
                             {"exts_list", "[text|child|list]"},
                             {"components", "text|[text|child|list]"},
                             {"exts_default_options", "parameters"},
                             {"default_component_specs", "parameters"}};
    return shapes[name].text_or(type);
}

/// Tables within parameters have keys that are written as the parameters of those names are.
Value written_table(const Schema& schema, Keys keys) {
    Value table = schema.table(keys);
    for (const Key& key : keys)
        table.as_dict().find("properties")->set(key.name, schema.property(written_type(key.name, key.type), key.help));
    return table;
}

Value any_of(List shapes) {
    return Dict{{"anyOf", std::move(shapes)}};
}

Dict core_properties(const Schema& schema) {
    Dict properties;
    for (const recipe::Parameter& parameter : recipe::core_parameters()) {
        const std::string type = parameter.name == recipe::core::easyblock.name
                                     ? "easyblock|text"
                                     : written_type(parameter.name, parameter.type);
        Value& property = properties.set(parameter.name, schema.property(type, parameter.help));
        if (parameter.default_value.truthy()) property.set("default", parameter.default_value);
        for (const std::string& other : recipe::other_names(parameter.name))
            properties.set(other, schema.property(type, "Another name for " + std::string(parameter.name)));
    }
    return properties;
}

/// Several easyblocks may declare a name, each in its own way.
void add_easyblocks_properties(const Schema& schema, const plugins::Catalog& easyblocks, Dict& properties) {
    struct Declared {
        Strings types;
        Strings helps;
    };
    std::map<std::string, Declared> declared;
    for (const plugins::Block& block : easyblocks.blocks()) {
        for (const ParameterDeclaration& parameter : block.parameters) {
            if (properties.contains(parameter.name)) continue;
            Declared& all = declared[parameter.name];
            for (const std::string& type : split(parameter.type, '|')) add_once(all.types, type);
            add_once(all.helps, block.name + ": " + parameter.help);
        }
    }
    for (const auto& [name, all] : declared)
        properties.set(name, schema.property(written_type(name, join(all.types, "|")), join(all.helps, "\n")));
}

void define_shapes(Schema& schema) {
    const Value text = schema.of("text"), list = schema.of("list");
    const Value with_version = Dict{{"type", "string"}, {"pattern", "/"}};
    const auto sole = [](const char* key, const Value& shape) { return closed_table({{key, shape}}, {key}); };
    schema.define("special", any_of({sole("none", Dict{{"description", "No value"}, {"const", true}}),
                                     sole("by_arch", Schema().property("table", "A value for each uname -m, or *"))}));
    schema.define("toolchain",
                  any_of({Dict{{"enum", List{"system", true}}}, Dict{{"type", "string"}, {"pattern", "[/,]"}},
                          written_table(schema, recipe::toolchain_keys), list}));
    schema.define("dependency", any_of({with_version, written_table(schema, recipe::dependency_keys),
                                        written_table(schema, recipe::external_keys), list}));
    schema.define("source", any_of({text, written_table(schema, recipe::source_keys), list}));
    schema.define("patch", written_table(schema, recipe::patch_keys));
    schema.define("sanity_paths", written_table(schema, recipe::sanity_path_keys));
    schema.define("child", Dict{{"allOf", List{schema.of("parameters")}}, {"required", Strings{"name"}}});
}

}  // namespace

Value recipe_schema(const plugins::Catalog& easyblocks) {
    Strings names, software;
    for (const plugins::Block& block : easyblocks.blocks()) {
        if (contains(names, block.name)) continue;
        names.push_back(block.name);
        append(names, block.aliases);
        if (!block.generic) software.push_back(block.name);
    }
    Schema schema("special");
    define_shapes(schema);
    schema.define("easyblock", Dict{{"enum", names}});
    Dict properties = core_properties(schema);
    add_easyblocks_properties(schema, easyblocks, properties);
    schema.define("parameters", Dict{{"type", "object"}, {"properties", properties}});

    // An easyblock that is not known here may take any parameter.
    const Value names_known =
        Dict{{"required", Strings{"easyblock"}}, {"properties", Dict{{"easyblock", schema.of("easyblock")}}}};
    const Value implies_known = Dict{{"properties", Dict{{"easyblock", false}, {"name", Dict{{"enum", software}}}}}};
    return schema.finish("Blocksmith recipe",
                         Dict{{"allOf", List{schema.of("parameters")}},
                              {"required", Strings{"name", "version", "toolchain"}},
                              {"if", any_of({names_known, implies_known})},
                              {"then", Dict{{"propertyNames", Dict{{"enum", properties.keys()}}}}}});
}

}  // namespace blocksmith::cli
