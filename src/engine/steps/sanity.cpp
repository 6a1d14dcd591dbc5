#include "engine/steps/sanity.hpp"

#include "engine/job/redaction.hpp"
#include "engine/steps/library_check.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {
namespace {

struct Alternatives {
    Strings any;
    BLOCKSMITH_FIELDS(any)
};

/// The parameter sanity_check_paths.
struct SanityPaths {
    List files, dirs;
    BLOCKSMITH_FIELDS(files, dirs)
};

// As in EasyBuild, a pair is a program and its options, and what is missing means "NAME -h".
std::string command_of(const Unit& unit, const Value& given) {
    if (given.is_text()) return given.as_text();
    List pair = given.is_list() ? given.as_list() : List();
    pair.resize(2);
    return join_words({pair[0].text_or(to_lower(unit.name)), pair[1].text_or("-h")});
}

// exts_filter is a command and its input, which show that an extension can be loaded.
void add_extension_check(Unit& unit, Actions& actions) {
    const Value filter = recipe::core::exts_filter(unit.parameters).is_none()
                             ? unit.declaration("exts_filter")->default_
                             : recipe::core::exts_filter(unit.parameters);
    const Value module_name = unit.chain.find_parameter("modulename")
                                  ? unit.parameter("modulename")
                                  : unit.expand(recipe::core::modulename(unit.parameters));
    if (!filter.is_list() || filter.as_list().empty() || module_name == false) return;
    for (const std::string& name :
         module_name.is_text() || module_name.is_list() ? module_name.texts() : Strings{unit.name}) {
        recipe::Templates templates = unit.templates;
        templates.update({{"ext_name", name},
                          {"ext_version", unit.version},
                          {"src", unit.sources.empty() ? "" : unit.sources.front().path}});
        const List parts = recipe::expand(filter, templates).as_list();
        const std::string input = parts.size() > 1 && parts[1].truthy() ? parts[1].as_text() : "";
        actions.push_back({action::Run{{.command = parts[0].as_text(), .input = input}}, "exts_filter", "exts_filter"});
    }
}

// Many packages keep the options of configure, or the environment, in what they install.
void add_secrets_check(const Session& session, Actions& actions) {
    const Strings secrets = secrets_banned_from_install(session.job, session.resources.environment());
    if (!secrets.empty()) actions.push_back({.kind = action::ExpectNoSecrets{secrets}, .always = true});
}

}  // namespace

Strings alternatives_in(const Value& item) {
    return item.is_dict() ? decode<Alternatives>(item).any : item.texts();
}

void add_recipe_checks(Unit& unit, Actions& actions) {
    const auto own = [&](const char* name) { return unit.is_own(name) ? unit.parameter(name) : Value(); };
    const Value paths = own("sanity_check_paths"), commands = own("sanity_check_commands");
    const bool enhances = unit.parameter("enhance_sanity_check").truthy();
    std::erase_if(actions, [&](const Action& action) {
        return !enhances && !action.always &&
               ((paths.truthy() && action.is_expectation()) || (commands.truthy() && action.is<action::Run>()));
    });
    const SanityPaths expected = paths.is_dict() ? decode<SanityPaths>(paths) : SanityPaths();
    for (const Value& path : expected.files) {
        if (!path.is_none()) actions.push_back({.kind = action::ExpectFile{{alternatives_in(path)}}, .by = "recipe"});
    }
    for (const Value& path : expected.dirs) {
        if (!path.is_none())
            actions.push_back({.kind = action::ExpectDirectory{{alternatives_in(path)}}, .by = "recipe"});
    }
    for (const Value& command : commands.items())
        actions.push_back({.kind = action::Run{{command_of(unit, command)}}, .by = "recipe"});
    if (unit.kind == UnitKind::extension) add_extension_check(unit, actions);
    if (unit.parent) return;
    actions.push_back(library_check(unit, actions));
    add_secrets_check(unit.session, actions);
}

Actions test_scripts(Unit& package, const std::string& why_not_run) {
    const Job& job = package.session.job;
    Actions actions;
    for (const std::string& name : package.parameter("tests").texts()) {
        std::string script = join_path(parent_path(job.package.recipe.file), name);
        for (const std::string& folder : job.settings.source_paths()) {
            if (!is_file(script)) script = join_path(join_path(folder, package.name), name);
        }
        action::Test test{base_name(name), "plain", {shell_quote(absolute_path(script))}};
        if (!why_not_run.empty()) test.not_run = why_not_run;
        actions.push_back({.kind = std::move(test), .by = "recipe"});
    }
    return actions;
}

}  // namespace blocksmith::engine
