#include "plan/stack_file.hpp"

#include "document/yaml.hpp"
#include "settings/easybuild_options.hpp"
#include "settings/waivers.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::plan {
namespace {

constexpr const char* entry_origin = "stack file ";

class Reader {
    using Node = blocksmith::Node;  // not the plan's

public:
    Reader(const std::string& path, const Settings& settings, const Installation& installation, Errors& errors)
        : document_(read_yaml(path)), settings_(settings), installation_(installation), errors_(errors) {}

    StackFile read() {
        const Node* list = document_.root.is_table() ? document_.root.find("easyconfigs") : nullptr;
        if (!list) throw wrong(document_.root, "a stack file needs the key 'easyconfigs', with a list of recipes");
        if (!list->is_sequence() || list->children.empty()) {
            throw wrong(*list, "'easyconfigs' must be a list of recipes")
                .with_suggestion("start each entry with '- ', as in '- zlib-1.3.1.eb'");
        }
        for (const Node& other : document_.root.children) {
            if (&other == list) continue;
            const bool is_known = other.key == "robot" || other.key == "easybuild_version";
            // Such a key may only be there for its anchor.
            const bool is_options = other.key == "options" || find_setting(other.key);
            add({is_known     ? Severity::note
                 : is_options ? Severity::error
                              : Severity::warning,
                 "unused-stack-key",
                 "'" + other.key + "' has no effect here, as in EasyBuild" +
                     (is_options ? "; give it on the command line, or in an entry's options" : ""),
                 document_.position_of_key(other)});
        }
        for (const Node& item : list->children) errors_.attempt([&] { stack_.entries.push_back(entry_of(item)); });
        return std::move(stack_);
    }

private:
    Error wrong(const Node& node, std::string message) const {
        return Error::input(std::move(message), document_.position_of_key(node));
    }
    void add(Finding finding) {
        stack_.findings.push_back(with_waivers(std::move(finding), settings_[setting::waive]));
    }

    StackEntry entry_of(const Node& item) {
        if (item.scalar.is_text() && item.scalar.truthy())
            return {item.scalar.as_text(), document_.position_of(item), settings_};
        if (!item.is_table() || item.children.empty()) throw wrong(item, "an entry must be the name of a recipe");
        const Node& named = item.children.front();
        if (item.children.size() > 1) {
            const Node& second = item.children[1];
            throw wrong(second, "an entry has one name, but '" + second.key + "' stands beside '" + named.key + "'")
                .with_suggestion(second.key == "options" ? "indent it further than the name" : "start it with '- '");
        }
        StackEntry entry{named.key, document_.position_of_key(named), settings_};
        if (is_none(named)) return entry;
        if (!named.is_table()) throw wrong(named, "only 'options:' can follow the name of an entry");
        for (const Node& part : named.children) {
            if (part.key != "options") {
                throw wrong(part, "unknown key '" + part.key + "' in an entry")
                    .with_suggestion("an entry has only 'options', and each option goes under that");
            }
            if (!part.is_table() && !is_none(part)) throw wrong(part, "'options' must be lines of 'name: value'");
            for (const Node& option : part.children)
                errors_.attempt([&] { entry.settings = with(option, entry.settings); });
        }
        check_own_waivers(entry);
        return entry;
    }

    void check_own_waivers(const StackEntry& entry) {
        if (entry.settings.value(setting::waive) == settings_.value(setting::waive)) return;
        for (Finding& finding : check_waivers(entry.settings, installation_, true)) {
            if (finding.severity == Severity::error) throw Error::input(finding.message, entry.position);
            finding.position = entry.position;
            stack_.findings.push_back(with_waivers(std::move(finding), entry.settings[setting::waive]));
        }
    }

    /// As they would be typed. An option without a value is a flag.
    Strings values_of(const Node& option) const {
        const SettingSpec* spec = find_setting(option.key);
        if (is_none(option) && spec && spec->kind != SettingSpec::Kind::flag)
            throw wrong(option, "the option '" + option.key + "' needs a value");
        if (option.shape == Node::Shape::scalar) return {is_none(option) ? "true" : to_display(option.scalar)};
        Strings items;
        for (const Node& item : option.children) {
            if (option.is_table() || item.scalar.is_none())
                throw wrong(option, "the option '" + option.key + "' must be a value or a list of values");
            items.push_back(to_display(item.scalar));
        }
        return spec && spec->kind == SettingSpec::Kind::repeated ? items : Strings{join(items, ",")};
    }

    Settings with(const Node& option, const Settings& before) {
        const Position position = document_.position_of_key(option);
        const std::string origin = entry_origin + position.text();
        Settings settings = before;
        for (const std::string& value : values_of(option)) {
            for (Finding& finding :
                 assign_easybuild_option(settings, installation_, option.key, value, origin, position))
                add(std::move(finding));
        }
        for (const SettingKey key : differences(before, settings)) {
            if (key->is(Trait::per_entry)) continue;
            throw wrong(option, "the option '" + option.key + "' applies to a whole run, and cannot differ by entry")
                .with_suggestion("give --" + key->name + " on the command line");
        }
        return settings;
    }

    Document document_;
    const Settings& settings_;
    const Installation& installation_;
    Errors& errors_;
    StackFile stack_;
};

}  // namespace

bool is_stack_file(std::string_view path) {
    const std::string name = to_lower(path);
    return name.ends_with(".yml") || name.ends_with(".yaml");
}

StackFile read_stack_file(const std::string& path, const Settings& settings, const Installation& installation,
                          Errors& errors) {
    return Reader(path, settings, installation, errors).read();
}

bool is_from_entry(const Settings& settings, std::string_view name) {
    return settings.origin(setting_named(name)).starts_with(entry_origin);
}

}  // namespace blocksmith::plan
