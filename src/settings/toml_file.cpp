#include "document/field.hpp"
#include "document/toml.hpp"
#include "settings/given.hpp"
#include "system/files.hpp"

namespace blocksmith {
namespace {

using Kind = SettingSpec::Kind;

Strings paths_in(const Field& field, const std::string& folder) {
    Strings paths = field.node().is_sequence() ? field.texts() : split(field.text(), ':');
    for (std::string& path : paths) {
        if (!path.empty() && path != "~" && !path.starts_with("~/")) path = join_path(folder, path);
    }
    return paths;
}

Value value_of(const Field& field, const SettingSpec& spec, const std::string& folder) {
    const Node& node = field.node();
    switch (spec.kind) {
        case Kind::flag:
            if (field.key() == "robot" && !node.scalar.is_bool()) return join(paths_in(field, folder), ":");
            return field.boolean() ? "true" : "false";
        case Kind::count: return std::to_string(field.integer());
        case Kind::path:
            return field.text().empty() || field.text().starts_with('~') ? field.text()
                                                                         : join_path(folder, field.text());
        case Kind::paths: return paths_in(field, folder);
        case Kind::list:
        case Kind::repeated: return node.is_sequence() ? Value(field.texts()) : Value(field.text());
        case Kind::text: break;
    }
    // As a number, a mask would lose its base.
    return node.scalar.is_integer() && field.key() != "umask" ? std::to_string(field.integer()) : field.text();
}

GivenSetting given_by(const Field& field, const Position& position, const std::string& folder) {
    const SettingSpec* spec = find_setting(field.key());
    if (field.node().is_table()) {
        throw Error::input("a settings file has no sections such as [" + field.key() + "]", position)
            .with_suggestion("write each setting at the top level, as NAME = VALUE");
    }
    if (!spec) {
        throw Error::input("unknown setting '" + field.key() + "'", position)
            .with_suggestion(did_you_mean(field.key(), setting_names()));
    }
    return given_in_file(field.key(), value_of(field, *spec, folder), position);
}

}  // namespace

GivenSettings read_settings_file(const std::string& file, Errors& errors) {
    GivenSettings given;
    errors.attempt([&] {
        const Document document = read_toml(file);
        for (const Field& field : Field(document).entries()) {
            const Position position = document.position_of_key(field.node());
            errors.attempt([&] { given.push_back(given_by(field, position, parent_path(file))); });
        }
    });
    return given;
}

}  // namespace blocksmith
