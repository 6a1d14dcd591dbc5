#include "engine/actions/actions.hpp"

#include "system/error.hpp"
#include "system/wording.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::engine {
namespace {

struct Kind {
    std::string_view name;
    std::string_view step;      ///< the only step that takes it; empty for every step that acts
    std::string_view required;  ///< fields that must be text
    std::string_view wording;   ///< {field} is filled in
    std::string_view optional;  ///< its other fields, beside those of every action and of every command
};

// clang-format off
constexpr Kind kinds[] = {
    {"run",                  "",            "command",                  "{command}"},
    {"test",                 "",            "command suite runner",     "{command}",
     "targets query_command exclusions gpus not_run allowances"},
    {"copy",                 "",            "from to",                  "copy {from} to {to}",
     "pattern rename keep_symlinks into_directory"},
    {"move",                 "",            "from to",                  "move {from} to {to}"},
    {"remove",               "",            "path",                     "remove {path}"},
    {"make_directory",       "",            "path",                     "create {path}"},
    {"symlink",              "",            "path target",              "link {path} to {target}",
     "if_needed"},
    {"make_executable",      "",            "path",                     "make {path} executable"},
    {"write",                "",            "path text",                "write {path}",
     "append executable"},
    {"edit",                 "",            "path pattern replacement", "in {path}, replace {pattern} by {replacement}"},
    {"fix_shebang",          "",            "path pattern language",    "make {pattern} in {path} start with a #! line for {language}",
     "starter"},
    {"fetch",                "fetch",       "name",                     "fetch {name}",
     "urls checksum download_filename git_config role alt_location extension instructions"},
    {"extract",              "",            "path to",                  "unpack {path} in {to}",
     "command strip_components"},
    {"patch",                "",            "path to",                  "apply {path} in {to}",
     "level options"},
    {"change_directory",     "",            "path",                     "go to {path}"},
    {"set_variable",         "",            "name value",               "set {name}={value}",
     "lifetime"},
    {"unset_variable",       "",            "name",                     "unset {name}",
     "value lifetime"},
    {"prepend_variable",     "",            "name value",               "put {value} first in {name}",
     "lifetime"},
    {"say",                  "",            "text",                     "say: {text}"},
    {"load_modules",         "",            "",                         "load {modules}",
     "modules module_paths"},
    {"wrap_compilers",       "prepare",     "path",                     "write RPATH wrappers for {commands} to {path}",
     "commands"},
    {"create_install_dir",   "",            "path",                     "start with an empty {path}",
     "create"},
    {"expect_file",          "sanitycheck", "",                         "expect the file {any}",
     "any"},
    {"expect_directory",     "sanitycheck", "",                         "expect files in {any}",
     "any"},
    {"expect_libraries",     "sanitycheck", "",                         "expect the binaries in {folders} to {demands}",
     "folders demands rpath found strict ignored banned required"},
    {"expect_no_secrets",    "sanitycheck", "",                         "expect no file to hold a secret of the build"},
    {"probe",                "probes",      "name command",             "{command}",
     "not_run"},
    {"set_parameter",        "amend",       "name",                     "set the parameter {name} to {value}",
     "value"},
    {"set_template",         "amend",       "name value",               "let %({name})s be {value}"},
    {"add_source",           "amend",       "",                         "add the source {value}",
     "value checksum"},
    {"add_patch",            "amend",       "",                         "add the patch {value}",
     "value checksum"},
    {"add_iteration",        "amend",       "",                         "add an iteration with {parameters}",
     "parameters"},
    {"add_component",        "amend",       "name",                     "add the component {name} {version}",
     "version parameters default_easyblock sanity_check"},
    {"add_extension",        "amend",       "name",                     "add the extension {name} {version}",
     "version parameters default_easyblock sanity_check"},
    {"module_variable",      "module",      "name value",               "set {name}={value}",
     "push reads_variables"},
    {"module_path",          "module",      "name pattern",             "add {pattern} to {name}",
     "append delimiter needs guess"},
    {"module_help",          "module",      "title text",               "add the help section {title}"},
    {"module_message",       "module",      "text",                     "say on loading: {text}"},
    {"module_lua",           "module",      "text",                     "add Lua"},
    {"module_alias",         "module",      "target",                   "let the module be another name for {target}"},
    {"module_thread_limits", "module",      "",                         "limit threads on loading",
     "threads"},
};
// clang-format on

const Kind* find_kind(std::string_view name) {
    for (const Kind& kind : kinds) {
        if (kind.name == name) return &kind;
    }
    return nullptr;
}

Strings fields_of(const Kind& kind, bool runs_command) {
    return split_words(
        join_words({"kind id by why may_fail edited_by always once", std::string(kind.required),
                    std::string(kind.optional), runs_command ? "directory env input jobs shares_jobs" : ""}));
}

std::string field_text(const Value& action, const std::string& field) {
    const Value& value = action[field];
    if (field == "from" && action["pattern"].is_text()) return join_path(value.as_text(), action["pattern"].as_text());
    if (!value.is_list()) return value.is_none() ? "" : to_display(value);
    Strings texts;
    for (const Value& item : value.as_list()) texts.push_back(to_display(item));
    // Such as a recipe's hundreds of crates. The JSON has them all.
    if (field == "value" && texts.size() > 20) texts = abridged(texts, 2);
    return join(texts, field == "any" ? " or " : field == "demands" ? " and " : ", ");
}

std::string iteration_of(const Value& step) {
    return step["iteration"].truthy() ? "(iteration " + std::to_string(step["iteration"].as_integer() + 1) + ")" : "";
}

}  // namespace

Value make_action(std::string_view kind, const Dict& fields) {
    Dict action{{"kind", kind}};
    action.update(fields);
    return action;
}

void check_action(const Value& action, const std::string& step) {
    const std::string& name = action["kind"].as_text();
    const auto wrong = [&](const std::string& problem) {
        const Strings editors = action["edited_by"].texts();
        return Error::failure((editors.empty() ? action["by"].text_or("an easyblock") : editors.back()) +
                              " returned an action of kind '" + name + "' in the step " + step + ", " + problem);
    };
    const Kind* kind = find_kind(name);
    if (!kind) throw wrong("which this release of Blocksmith does not know");
    const bool only_declares = step == "amend" || step == "check" || step == "module";
    if (kind->step.empty() ? only_declares : kind->step != step) {
        throw wrong(kind->step.empty() ? "which changes nothing" : "but it belongs in " + std::string(kind->step));
    }
    for (const std::string& field : split_words(kind->required)) {
        if (!action[field].is_text()) throw wrong("without text in '" + field + "'");
    }
    const Strings known = fields_of(*kind, action["command"].is_text());
    for (const Entry& field : action.entries()) {
        // Those with an underscore are the engine's own.
        if (!field.key.starts_with('_') && !contains(known, field.key))
            throw wrong("with the unknown field '" + field.key + "'").with_suggestion(did_you_mean(field.key, known));
    }
}

void resolve_paths(Value& action, const std::string& working_dir) {
    for (const char* field : {"path", "from", "to", "directory"}) {
        if (action[field].is_text()) action.set(field, join_path(working_dir, action[field].as_text()));
    }
    if (action["command"].is_text() && action["directory"].is_none()) action.set("directory", working_dir);
}

std::string describe_action(const Value& action) {
    const Kind* kind = find_kind(action["kind"].as_text());
    if (!kind) return to_json(action);
    std::string text;
    for (std::string_view rest = kind->wording; !rest.empty();) {
        const std::size_t open = rest.find('{'), close = rest.find('}');
        text += rest.substr(0, open);
        if (open == std::string_view::npos) break;
        text += field_text(action, std::string(rest.substr(open + 1, close - open - 1)));
        rest.remove_prefix(close + 1);
    }
    return text;
}

std::string step_label(const Value& step) {
    return join_words(
        {step["name"].as_text(), step["extension"].text_or(step["component"].text_or()), iteration_of(step)});
}

std::string step_heading(const std::string& name, const Value& place) {
    const char* kind = place["extension"].truthy() ? "extension" : "component";
    const std::string child = place[kind].truthy() ? join_words({"of", kind, place[kind].as_text()}) : "";
    return join_words({name, child, iteration_of(place)});
}

suites::Exclusions exclusions_in(const Value& list) {
    suites::Exclusions exclusions;
    for (const Value& item : list.items())
        exclusions.push_back({item["test"].as_text(), item["why"].text_or(), item["rule"].text_or()});
    return exclusions;
}

}  // namespace blocksmith::engine
