#include "engine/steps/sanity.hpp"

#include "engine/actions/actions.hpp"
#include "engine/job/redaction.hpp"
#include "engine/steps/library_check.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {
namespace {

// As in EasyBuild, a pair is a program and its options, and what is missing means "NAME -h".
std::string command_of(const Unit& unit, const Value& given) {
    if (given.is_text()) return given.as_text();
    List pair = given.is_list() ? given.as_list() : List();
    pair.resize(2);
    return join_words({pair[0].text_or(to_lower(unit.name)), pair[1].text_or("-h")});
}

// exts_filter is a command and its input, which show that an extension can be loaded.
void add_extension_check(Unit& unit, List& actions) {
    const Value filter = unit.parameters["exts_filter"].is_none() ? unit.declaration("exts_filter")["default"]
                                                                  : unit.parameters["exts_filter"];
    const Value module_name = unit.chain.declaration("modulename") ? unit.parameter("modulename")
                                                                   : unit.expand(unit.parameters["modulename"]);
    if (!filter.is_list() || filter.as_list().empty() || module_name == false) return;
    for (const std::string& name :
         module_name.is_text() || module_name.is_list() ? module_name.texts() : Strings{unit.name}) {
        recipe::Templates templates = unit.templates;
        templates.update({{"ext_name", name},
                          {"ext_version", unit.version},
                          {"src", unit.sources.empty() ? "" : unit.sources.front().path}});
        const List parts = recipe::expand(filter, templates).as_list();
        Value& action = actions.emplace_back(
            make_action("run", {{"id", "exts_filter"}, {"command", parts[0]}, {"why", "exts_filter"}}));
        if (parts.size() > 1 && parts[1].truthy()) action.set("input", parts[1]);
    }
}

// Many packages keep the options of configure, or the environment, in what they install.
void add_secrets_check(const Session& session, List& actions) {
    const Strings secrets = secrets_banned_from_install(session.job, session.resources.environment());
    if (!secrets.empty())
        actions.push_back(make_action("expect_no_secrets", {{"_secrets", secrets}, {"always", true}}));
}

}  // namespace

void add_recipe_checks(Unit& unit, List& actions) {
    const auto own = [&](const char* name) { return unit.is_own(name) ? unit.parameter(name) : Value(); };
    const Value paths = own("sanity_check_paths"), commands = own("sanity_check_commands");
    const bool enhances = unit.parameter("enhance_sanity_check").truthy();
    std::erase_if(actions, [&](const Value& action) {
        const std::string& kind = action["kind"].as_text();
        return !enhances && !action["always"].truthy() &&
               ((paths.truthy() && kind.starts_with("expect_")) || (commands.truthy() && kind == "run"));
    });
    for (const auto& [key, kind] : {std::pair{"files", "expect_file"}, {"dirs", "expect_directory"}}) {
        for (const Value& path : paths[key].items()) {
            if (!path.is_none())
                actions.push_back(
                    make_action(kind, {{"any", (path.is_dict() ? path["any"] : path).texts()}, {"by", "recipe"}}));
        }
    }
    for (const Value& command : commands.items())
        actions.push_back(make_action("run", {{"command", command_of(unit, command)}, {"by", "recipe"}}));
    if (unit.kind == Unit::Kind::extension) add_extension_check(unit, actions);
    if (unit.parent) return;
    actions.push_back(library_check(unit, actions));
    add_secrets_check(unit.session, actions);
}

List test_scripts(Unit& package) {
    const Job& job = package.session.job;
    List actions;
    for (const std::string& name : package.parameter("tests").texts()) {
        std::string script = join_path(parent_path(job.package.recipe.file), name);
        for (const std::string& folder : job.settings.source_paths()) {
            if (!is_file(script)) script = join_path(join_path(folder, package.name), name);
        }
        actions.push_back(make_action("test", {{"suite", base_name(name)},
                                               {"runner", "plain"},
                                               {"command", shell_quote(absolute_path(script))},
                                               {"by", "recipe"}}));
    }
    return actions;
}

}  // namespace blocksmith::engine
