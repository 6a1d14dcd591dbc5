#include "cli/schemas/schema.hpp"
#include "cluster/keys.hpp"
#include "host/keys.hpp"
#include "host/microarchitectures.hpp"
#include "rules/keys.hpp"
#include "settings/forms.hpp"
#include "settings/settings.hpp"
#include "system/steps.hpp"
#include "toolchain/keys.hpp"

namespace blocksmith::cli {
namespace {

Value one_of(const Strings& words) {
    return Dict{{"enum", words}};
}

Value text_like(const char* pattern) {
    return Dict{{"type", "string"}, {"pattern", pattern}};
}

/// Where case does not matter and * stands for any text, only a plain lower-case word can be compared with the list.
Value one_like(const Strings& words) {
    return Dict{{"anyOf", List{one_of(words), text_like("[*A-Z]")}}};
}

Value table_of(const Strings& keys, const Value& shape) {
    Dict properties;
    for (const std::string& key : keys) properties.set(key, shape);
    return closed_table(properties);
}

std::string type_of(const SettingSpec& spec) {
    if (const Strings words = choices_of(spec); !words.empty()) return "'" + join(words, "'|'") + "'";
    switch (spec.kind) {
        case SettingSpec::Kind::flag: return spec == setting::robot ? "bool|text+" : "bool";
        case SettingSpec::Kind::count: return "count";
        case SettingSpec::Kind::path: return "text";
        case SettingSpec::Kind::text: return spec == setting::umask ? "text" : "text|integer";
        case SettingSpec::Kind::list:
        case SettingSpec::Kind::repeated:
        case SettingSpec::Kind::paths: break;
    }
    return "text+";
}

Value settings_table() {
    Dict properties;
    for (const SettingSpec& spec : setting_specs())
        properties.set(spec.name, Schema().property(type_of(spec), spec.help));
    return closed_table(properties);
}

Value rules_schema(const host::Microarchitectures& processors) {
    Schema schema;
    schema.define("rule", schema.table(rules::entry_keys, rules::rule_keys));
    schema.define("script", schema.table(rules::entry_keys, rules::script_keys));
    schema.define("word", text_like("^[A-Za-z0-9][A-Za-z0-9._+-]*$"));
    schema.define("step", one_of(steps_with(&StepTraits::is_handled)));

    schema.define("when", schema.table(rules::condition_keys));
    schema.define("software", Dict{{"anyOf", List{schema.of("text"), schema.table(rules::software_keys)}}});
    schema.define("dependency",
                  Dict{{"anyOf", List{schema.of("text"), schema.table(rules::software_keys, rules::dependency_keys)}}});
    schema.define("by_setting", table_of(setting_names(), Dict()));
    schema.define("host", schema.table(rules::host_keys));
    schema.define("os", schema.table(rules::os_keys));
    schema.define("cpu", schema.table(rules::cpu_keys));
    schema.define("gpu", schema.table(rules::gpu_keys));
    schema.define("amount", Dict{{"anyOf", List{schema.of("integer"), text_like("^[0-9<>=!, ]+$")}}});
    schema.define("arch", one_like(processors.architectures()));
    schema.define("cpu_vendor", one_like(processors.vendors()));
    schema.define("microarchitecture", one_like(processors.names()));
    schema.define("gpu_vendor", one_like(host::gpu_vendors()));

    schema.define("then", schema.table(rules::then_keys));
    schema.define("patch", schema.table(rules::patch_keys));
    schema.define("none", table_of({"none"}, Dict{{"const", true}}));
    schema.define("by_step", table_of(steps_with(&StepTraits::acts), schema.of("text+")));
    return schema.finish("Blocksmith rules", schema.table(rules::file_keys));
}

Value host_schema(const host::Microarchitectures& processors) {
    Schema schema;
    schema.define("os", schema.table(host::os_keys));
    schema.define("cpu", schema.table(host::cpu_keys));
    schema.define("runtime", schema.table(host::runtime_keys));
    schema.define("arch", one_of(processors.architectures()));
    schema.define("microarchitecture", one_of(processors.names()));
    schema.define("gpu", schema.table(host::gpu_keys, host::usable_gpu_keys));
    schema.define("unavailable_gpu", schema.table(host::gpu_keys, host::unavailable_gpu_keys));
    schema.define("gpu_vendor", one_like(host::gpu_vendors()));
    schema.define("fabric", one_of(host::fabric_names()));
    return schema.finish("Blocksmith host profile", schema.table(host::profile_keys));
}

Value node_types_schema() {
    Schema schema;
    schema.define("node_type", schema.table(cluster::node_type_keys));
    schema.define("settings", settings_table());
    return schema.finish("Blocksmith node types", schema.table(cluster::file_keys));
}

Value toolchains_schema() {
    Schema schema;
    schema.define("toolchain", schema.table(toolchain::definition_keys));
    schema.define("variant", schema.table(toolchain::variant_keys));
    return schema.finish("Blocksmith toolchains", schema.of("{toolchain}"));
}

Value parts_schema() {
    Schema schema;
    schema.define("part", schema.table(toolchain::part_keys, toolchain::setting_keys));
    schema.define("case", schema.table(toolchain::case_keys, toolchain::setting_keys));
    schema.define("condition", schema.table(toolchain::condition_keys));
    schema.define("commands", schema.table(toolchain::command_keys));
    schema.define("library", schema.table(toolchain::library_keys));
    schema.define("option", schema.table(toolchain::option_keys));
    return schema.finish("Blocksmith toolchain parts", schema.of("{part}"));
}

}  // namespace

Dict all_schemas(const plugins::Catalog& easyblocks, const std::string& configs) {
    const host::Microarchitectures& processors = host::Microarchitectures::of(configs);
    return {
        {"recipe", recipe_schema(easyblocks)}, {"rules", rules_schema(processors)},
        {"host", host_schema(processors)},     {"settings", Schema().finish("Blocksmith settings", settings_table())},
        {"node-types", node_types_schema()},   {"toolchains", toolchains_schema()},
        {"toolchain-parts", parts_schema()}};
}

}  // namespace blocksmith::cli
