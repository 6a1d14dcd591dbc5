#include "cluster/node_types.hpp"

#include "cluster/keys.hpp"
#include "cluster/options.hpp"
#include "document/field.hpp"
#include "document/toml.hpp"
#include "plan/stack_file.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::cluster {
namespace {

/// The keys that are short for a setting.
constexpr std::pair<const char*, SettingKey> shorthands[] = {{"prefix", setting::prefix},
                                                             {"partition", setting::job_partition},
                                                             {"constraint", setting::job_constraint},
                                                             {"cores", setting::job_cores},
                                                             {"walltime", setting::job_max_walltime},
                                                             {"memory", setting::job_memory},
                                                             {"gpus", setting::job_gpus},
                                                             {"sbatch", setting::job_sbatch_arg},
                                                             {"command", setting::job_command},
                                                             {"build_on", setting::job_build_on}};

std::string beside(const Field& field, const std::string& path) {
    return path.starts_with("~") ? path : join_path(parent_path(absolute_path(field.position().file)), path);
}

GivenSetting setting_from(SettingKey key, const Field& field) {
    const SettingSpec::Kind kind = key->kind;
    if (field.node().is_table()) throw field.error("must be a value, not a table");
    Strings texts = field.node().is_sequence() ? field.texts() : Strings{to_display(field.node().scalar)};
    for (std::string& text : texts) {
        if (!text.empty() && (kind == SettingSpec::Kind::path || kind == SettingSpec::Kind::paths))
            text = beside(field, text);
    }
    return given_in_file(key->name, field.node().is_sequence() ? Value(texts) : Value(texts.front()), field.position());
}

NodeType read_type(const Field& table) {
    table.allow_keys(names_of(node_type_keys));
    static const Pattern name(R"(\A[A-Za-z0-9][\w.+-]*\z)");
    if (!name.found_in(table.key())) throw table.error("needs a name of letters, digits and . _ + -");
    if (!table.find("partition") && !table.find("constraint") && !table.find("sbatch"))
        throw table.error("needs a partition or a constraint, or its jobs would run on any node");

    NodeType type{table.key(), table.text_or("profile")};
    const std::string profile = to_lower(type.profile);
    if (contains(profile, "/") || profile.ends_with(".toml") || profile.ends_with(".json"))
        type.profile = beside(table, type.profile);
    for (const auto& [name_in_file, key] : shorthands) {
        if (const auto field = table.find(name_in_file)) type.settings.push_back(setting_from(key, *field));
    }
    const auto entries_of = [&](const char* key) {
        const auto field = table.find(key);
        return field ? field->entries() : std::vector<Field>();
    };
    for (const Field& field : entries_of("settings")) {
        const SettingSpec* spec = find_setting(field.key());
        if (!spec) throw field.error("is not a setting").with_suggestion("'blocksmith config' lists them");
        if (spec->is(Trait::all_node_types)) throw field.error("cannot be set for a single node type");
        type.settings.push_back(setting_from(*spec, field));
    }
    for (const Field& field : entries_of("environment")) {
        if (!is_variable_name(field.key())) throw field.error("is not a valid variable name");
        type.environment[field.key()] = field.text();
    }
    return type;
}

}  // namespace

std::vector<NodeType> node_types_of(const Settings& settings) {
    const Strings wanted = settings[setting::job_on];
    if (!settings.has(setting::job_node_types)) {
        if (!wanted.empty()) throw Error::input("--job-on chooses among node types, so it needs --job-node-types");
        return {NodeType()};
    }
    const Document document = read_toml(settings[setting::job_node_types]);
    Field(document).allow_keys(names_of(file_keys));
    std::vector<NodeType> types;
    Strings names, trees{real_path(settings.all_modules_path())};
    const Field tables = Field(document).require("node-type");
    for (const Field& table : tables.entries()) {
        const Settings own = settings_on(types.emplace_back(read_type(table)), settings);
        resource_options(own);
        names.push_back(table.key());
        trees.push_back(real_path(own.all_modules_path()));
    }
    if (types.empty()) throw tables.error("has no node type");
    for (std::size_t index = 0; index < types.size(); ++index) {
        types[index].foreign_module_paths = trees;
        std::erase(types[index].foreign_module_paths, trees[index + 1]);
    }
    for (const std::string& name : wanted) {
        if (contains(names, name)) continue;
        throw Error::input("there is no node type '" + name + "'", {document.file})
            .with_suggestion("there are " + join(names, ", "));
    }
    std::erase_if(types, [&](const NodeType& type) { return !wanted.empty() && !contains(wanted, type.name); });
    return types;
}

NodeType node_type_named(const std::string& name, Settings settings) {
    if (!settings.has(setting::job_node_types))
        throw Error::input("--job-build-on names a node type, so it needs --job-node-types");
    settings.assign_items(setting::job_on, {name}, "build_on");
    return node_types_of(settings).front();
}

Settings with_resources_of(const Settings& other, Settings settings) {
    using namespace setting;
    for (const SettingKey key : std::initializer_list<SettingKey>{job_cores, job_max_walltime, job_memory, parallel}) {
        if (!plan::is_from_entry(settings, key->name)) settings.set(key, other.value(key));
    }
    for (const SettingKey key :
         std::initializer_list<SettingKey>{job_partition, job_constraint, job_gpus, job_sbatch_arg, job_command})
        settings.set(key, other.value(key));
    return settings;
}

Settings settings_on(const NodeType& type, Settings settings) {
    for (const GivenSetting& given : type.settings) {
        const SettingKey key = setting_named(given.name);
        if (plan::is_from_entry(settings, given.name)) continue;
        if (key == setting::prefix) {
            // One download serves every type, but no place to install may be left from the run's settings.
            if (!settings.has(setting::sourcepath))
                settings.assign(setting::sourcepath, settings.source_paths().front(), "run's prefix");
            for (const auto place : {setting::installpath, setting::installpath_software, setting::installpath_modules})
                settings.reset(place);
        }
        // An account for the run and a reservation for the type go together.
        const Strings earlier = key == setting::job_sbatch_arg ? settings[setting::job_sbatch_arg] : Strings();
        for (const std::string& option : earlier) settings.assign(key, option, given.origin);
        assign_given(settings, given);
    }
    if (!type.name.empty()) settings.assign(setting::host, type.profile, "node type " + type.name);
    return settings;
}

Environment environment_on(const NodeType& type, Environment environment) {
    if (const auto variable = environment.find("MODULEPATH"); variable != environment.end()) {
        Strings paths = split(variable->second, ':');
        std::erase_if(paths, [&](const std::string& path) {
            return !path.empty() && std::ranges::any_of(type.foreign_module_paths, [&](const std::string& tree) {
                return is_within(real_path(path), tree);
            });
        });
        variable->second = join(paths, ":");
    }
    for (const auto& [name, value] : type.environment) environment[name] = value;
    return environment;
}

}  // namespace blocksmith::cluster
