#include "rules/rules.hpp"

#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "plugins/registry.hpp"
#include "rules/facts.hpp"
#include "rules/keys.hpp"
#include "rules/rule.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace blocksmith::rules {
namespace {

std::string read_id(const Field& field) {
    static const Pattern allowed(R"(\A[A-Za-z0-9][A-Za-z0-9._+-]*\z)");
    if (!allowed.found_in(field.text())) throw field.error("must be made of letters, digits and . _ + -");
    if (field.text() == "recipe") throw field.error("cannot be 'recipe', which reports use for the recipe itself");
    return field.text();
}

void find_part_names(Rule& rule, const Field& when) {
    const auto add_names = [&](const char* key) {
        for (const Condition* test : rule.when.tests_of(key)) append(rule.names, test->expected.names());
    };
    add_names("extension");
    add_names("component");
    rule.picks_parts = !rule.names.empty();
    if (rule.picks_parts) return;
    for (const Part part : {Part{.is_extension = true}, Part{}}) {
        if (rule.when.tests_of(part.kind(), true).size() == rule.when.tests_of(part.kind()).size()) continue;
        throw when.error(fmt::format("has '{}' only under 'not', where it would always match", part.kind()))
            .with_suggestion(
                fmt::format("add {0} = true for all other {0}s, or write not.parameter.{1}", part.kind(), part.list()));
    }
    add_names("name");
    std::erase(rule.names, "*");
}

Rule read_rule(const Field& entry, bool is_script, const std::string& configs) {
    entry.allow_keys(names_of(entry_keys, is_script ? Keys(script_keys) : Keys(rule_keys)));
    const std::string folder = parent_path(absolute_path(entry.position().file));
    Rule rule{.id = read_id(entry.require("id")),
              .why = std::string(trim(entry.require("why").text())),
              .link = entry.text_or("link"),
              .position = entry.require("id").position()};
    if (rule.why.empty()) throw entry.require("why").error("cannot be empty: reports give it as the reason");
    if (const auto when = entry.find("when")) {
        rule.when = read_condition(*when, configs);
        find_part_names(rule, *when);
    }
    rule.then = is_script ? read_script(entry, folder) : read_consequences(entry.require("then"), folder);

    rule.content = to_json(to_value(entry.node()));
    for (const std::string& file : rule.then.files) rule.content += digest_of_file(file);
    return rule;
}

bool is_rules_file(std::string_view path) {
    return to_lower(path).ends_with(".toml");
}

Error python_hooks_error(const std::string& file) {
    return Error::input("these look like EasyBuild's Python hooks, and nothing would call them", {file})
        .with_suggestion("name the file itself in --hooks, with the extension .py");
}

bool looks_like_python_hooks(const std::string& file) {
    static const Pattern function(R"(^def\s+\w+_hook\s*\()");
    return base_name(file) == "hooks.py" || function.found_in(try_read_file(file).value_or(""));
}

class Loader {
public:
    Loader(std::string configs, Snapshot earlier) : configs_(std::move(configs)), snapshot_(std::move(earlier)) {}

    const Snapshot& snapshot() const { return snapshot_; }

    void add_folder(const std::string& folder, bool is_shipped) {
        for (const std::string& name : list_directory(folder)) {
            const std::string file = join_path(folder, name);
            if (name.starts_with('.') || is_directory(file)) continue;
            if (is_rules_file(name)) add_file(file, is_shipped);
            if (name.ends_with(".py")) python_files_.push_back(file);
        }
    }

    void add_site(const std::string& place) {
        if (snapshot_.texts.contains(place)) return add_file(place, false);
        if (contains(snapshot_.folders, place)) {
            for (const auto& kept : snapshot_.texts) {
                if (parent_path(kept.first) == place) add_file(kept.first, false);
            }
            return;
        }
        if (is_directory(place)) {
            snapshot_.folders.push_back(place);
            return add_folder(place, false);
        }
        if (!path_exists(place)) throw Error::input("--hooks names " + place + ", which does not exist");
        if (place.ends_with(".py")) return named_python_files_.push_back(place);
        if (is_rules_file(place)) return add_file(place, false);
        if (plugins::is_plugin_file(place)) return;  // the worker loads it
        if (looks_like_python_hooks(place)) throw python_hooks_error(place);
        throw Error::input(
            "--hooks takes rules (.toml), C++ hooks (.cpp, .cc, .so), directories of them, and a .py file", {place})
            .with_suggestion("a script needs a [[script]] entry in a rules file; see docs/rules.md");
    }

    std::vector<Rule> finish(const Strings& also_disabled) {
        for (const std::string& id : also_disabled) disabled_.emplace_back(id, Position());
        for (const std::string& file : python_files_) {
            const auto uses = [&](const Rule& rule) { return contains(rule.then.files, file); };
            if (!contains(named_python_files_, file) && std::ranges::none_of(rules_, uses) &&
                looks_like_python_hooks(file))
                throw python_hooks_error(file);
        }
        Strings ids;
        for (const Rule& rule : rules_) ids.push_back(rule.id);
        for (const auto& entry : disabled_) {
            const std::string& id = entry.first;
            if (!contains(ids, id)) {
                throw Error::input("cannot disable '" + id + "': no rule has this id", entry.second)
                    .with_suggestion(did_you_mean(id, ids));
            }
            std::erase_if(rules_, [&](const Rule& rule) { return rule.id == id; });
        }
        return std::move(rules_);
    }

private:
    void add_file(const std::string& file, bool is_shipped) {
        if (!is_shipped && !snapshot_.texts.contains(file)) snapshot_.texts.emplace(file, read_text_file(file));
        if (contains(read_, real_path(file))) return;
        read_.push_back(real_path(file));
        const Document document = is_shipped ? read_toml(file) : parse_toml(snapshot_.texts.at(file), file);
        const Field root(document);
        root.allow_keys(names_of(file_keys));
        for (const Field& section : root.entries()) {
            const bool is_list = section.node().is_sequence();
            if (section.key() == "disable") {
                for (const Field& id : is_list ? section.items() : std::vector{section})
                    disabled_.emplace_back(id.text(), id.position());
                continue;
            }
            if (!is_list) throw section.error("must be written with two brackets: [[" + section.key() + "]]");
            for (const Field& entry : section.items())
                add(read_rule(entry, section.key() == "script", configs_), is_shipped);
        }
    }

    void add(Rule rule, bool is_shipped) {
        rule.is_shipped = is_shipped;
        if (!ids_.insert(rule.id).second) {
            const auto other = std::ranges::find(rules_, rule.id, &Rule::id);
            if (is_shipped || !other->is_shipped) {
                throw Error::input("the id '" + rule.id + "' is taken", rule.position)
                    .with_context("the other rule is at " + other->position.text());
            }
            rules_.erase(other);
        }
        rules_.push_back(std::move(rule));
    }

    std::string configs_;
    Snapshot snapshot_;
    std::vector<Rule> rules_;
    std::set<std::string> ids_;
    Strings read_;
    Strings python_files_;  ///< in folders
    Strings named_python_files_;
    std::vector<std::pair<std::string, Position>> disabled_;
};

}  // namespace

Rules Rules::load(const Settings& settings, const Installation& installation, const Snapshot& earlier) {
    Loader loader(installation.data("configs"), earlier);
    loader.add_folder(installation.data("hooks"), true);
    for (const std::string& place : settings[setting::hooks]) loader.add_site(place);
    Rules rules;
    rules.rules_ = std::make_shared<const std::vector<Rule>>(loader.finish(settings[setting::disable_rules]));
    rules.snapshot_ = std::make_shared<const Snapshot>(loader.snapshot());
    return rules;
}

}  // namespace blocksmith::rules
