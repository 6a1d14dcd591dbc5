#include "engine/steps/module_plan.hpp"

#include "engine/job/site_policy.hpp"
#include "engine/steps/module_loading.hpp"
#include "engine/steps/threads.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

using action::Contents;

constexpr std::string_view headers_alias = "CPP_HEADERS";
constexpr const char* site_packages = "lib/python[0-9]*.[0-9]*/site-packages";

Strings header_variables(Unit& unit) {
    const std::string style = unit.parameter("module_search_path_headers")
                                  .text_or(unit.session.settings[setting::module_search_path_headers]);
    if (style == "include_paths") return {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"};
    if (style != "cpath") {
        unit.error("invalid-parameter", "module_search_path_headers must be cpath or include_paths",
                   "module_search_path_headers");
    }
    return {"CPATH"};
}

Action path_action(const std::string& name, const std::string& pattern, Contents needs = Contents::files,
                   std::optional<bool> guess = {}) {
    return {action::ModulePath{.name = name, .pattern = pattern, .needs = needs, .guess = guess}};
}

/// An entry of modextrapaths.
struct ExtraPaths {
    Value paths, prepend, delimiter, var_type;
    Dict unknown;
    BLOCKSMITH_FIELDS(paths, prepend, delimiter, var_type, rest(unknown))
};

/// An entry of modextravars.
struct ExtraVariable {
    Value value, pushenv, resolve_env_vars;
    Dict unknown;
    BLOCKSMITH_FIELDS(value, pushenv, resolve_env_vars, rest(unknown))
};

void add_extra_paths(Unit& unit, const Entry& entry, bool appends, Actions& actions) {
    const auto& [name, given] = entry;
    const ExtraPaths extra = given.is_dict() ? decode<ExtraPaths>(given) : ExtraPaths{given};
    if (!extra.unknown.empty() || extra.paths.is_none())
        throw Error::input("needs paths, and may have prepend, delimiter and var_type");
    const std::string type = extra.var_type.text_or();
    const Contents needs = type == "PATH"                  ? Contents::nothing
                           : type == "PATH_WITH_TOP_FILES" ? Contents::top_files
                                                           : Contents::files;
    for (const std::string& variable : name == headers_alias ? header_variables(unit) : Strings{name}) {
        for (const std::string& pattern : extra.paths.texts()) {
            const action::ModulePath path{variable, pattern, needs, appends || extra.prepend == false,
                                          extra.delimiter.text_or(":")};
            actions.push_back({.kind = path, .by = "recipe", .given = {{"append", false}}});
        }
    }
}

void add_extra_variable(const std::string& name, const Value& given, Actions& actions) {
    const ExtraVariable extra = given.is_dict() ? decode<ExtraVariable>(given) : ExtraVariable{given};
    const Value& value = extra.value;
    if (!extra.unknown.empty() || value.is_none() || value.is_list() || value.is_dict() || value.is_real())
        throw Error::input("must be text in quotes, or a table with value, pushenv and resolve_env_vars");
    const std::string text = !value.is_bool() ? to_display(value) : value.as_bool() ? "True" : "False";
    actions.push_back(
        {.kind = action::ModuleVariable{name, text, extra.pushenv.truthy(), extra.resolve_env_vars != false},
         .by = "recipe",
         .given = {{"push", false}, {"reads_variables", false}}});
}

void add_search_path(Unit& package, const action::ModulePath& wanted, const std::string& author, lmod::Module& module) {
    const std::optional<Strings> found =
        package.session.executor.ask(look::SearchPaths{{module.root, wanted.pattern}, wanted.needs});
    if (found && found->empty() && author == "recipe" && package.session.step == StepName::module) {
        package.report(
            Severity::warning, "empty-module-path",
            "the install has no files at '" + wanted.pattern + "', so the module does not add it to " + wanted.name,
            "modextrapaths");
    }
    if (!found && wanted.guess == false) return;
    for (const std::string& path : found.value_or(Strings{wanted.pattern}))
        add_once(module.paths, {wanted.name, path, wanted.append, wanted.delimiter.value_or(":"), !found});
}

void add_loads(Unit& unit, lmod::Module& module) {
    const resolve::Package& package = unit.session.package;
    for (const std::string& name : modules_to_load(package)) module.loads.push_back({name, {}});
    const resolve::Iteration& first = package.iterations.front();
    for (std::size_t index = 0; unit.parameter("multi_deps_load_default").truthy() && index < first.multi_count;
         ++index) {
        lmod::Load load{name_to_load(first.build_dependencies[index]), {}};
        for (std::size_t round = 1; round < package.iterations.size(); ++round)
            load.unless_loaded.push_back(name_to_load(package.iterations[round].build_dependencies.at(index)));
        if (!first.build_dependencies[index].filtered) module.loads.push_back(load);
    }
    module.module_paths = unit.parameter("moddependpaths").texts();
    resolve::Dependencies loaded = package.dependencies;
    std::copy_n(first.build_dependencies.begin(), first.multi_count, std::back_inserter(loaded));
    module.trees = trees_of_shadowed(unit.session, loaded);
    const Settings& settings = unit.session.settings;
    for (const std::string& level : package.placement.opened_levels)
        module.opened_paths.push_back(join_path(settings.all_modules_path(), level));
    if (settings.has(setting::subdir_user_modules)) {
        const std::string tree =
            join_path(settings[setting::subdir_user_modules], settings[setting::suffix_modules_path]);
        module.user_homes = settings[setting::envvars_user_modules];
        for (const std::string& level : package.placement.user_levels)
            module.user_paths.push_back(join_path(tree, level));
    }
    module.unloads_first = unit.parameter("moduleforceunload").truthy();
    module.keeps_dependencies = unit.parameter("module_depends_on") == false;
}

// Only the Python of a module reads EBPYTHONPREFIXES.
bool prefers_python_prefixes(const Unit& unit) {
    const Session& session = unit.session;
    const auto is_python = [](const resolve::Dependency& each) { return each.name == "Python" && !each.filtered; };
    if (session.settings[setting::prefer_python_search_path] != "EBPYTHONPREFIXES" ||
        std::ranges::none_of(session.package.dependencies, is_python))
        return false;
    const std::optional<Strings> found = session.executor.ask(look::Glob{session.install_dir, site_packages});
    return !found || !found->empty();
}

Strings message_of(Unit& unit, const char* parameter) {
    const Value message = unit.parameter(parameter);
    return message.truthy() ? message.texts() : Strings();
}

/// The module that the package's parameters and these module_* actions describe, given the files installed so far.
lmod::Module describe_module(Unit& package, const Actions& actions) {
    lmod::Module module;
    if (!package.parameter("moduleloadnoconflict").truthy())
        module.family = parent_path(package.session.package.short_name());
    add_module_help(package, module);
    add_loads(package, module);
    add_module_settings(package, actions, module);
    const Value aliases = package.parameter("modaliases");
    for (const auto& [name, value] : aliases.entries()) module.aliases.push_back({name, to_display(value)});
    module.load_messages = message_of(package, "modloadmsg");
    module.unload_messages = message_of(package, "modunloadmsg");

    std::optional<std::int64_t> thread_limit;
    const auto add = Overloaded{
        [&](const action::ModuleHelp& help) {
            module.help.push_back({help.title, help.text});
        },
        [&](const action::ModuleMessage& message) { module.load_messages.push_back(message.text); },
        [&](const action::ModuleLua& lua) { add_once(module.lua, lua.text); },
        [&](const action::ModuleThreadLimits& limits) {
            thread_limit = limits.threads.value_or(thread_limit.value_or(0));
        },
        // add_module_settings() and alias_among() take these.
        [](const OneOf<action::ModulePath, action::ModuleVariable, action::ModuleAlias> auto&) {},
        [](const action::NotOnlyIn<StepName::module> auto&) {},
    };
    for (const Action& action : actions) std::visit(add, action.kind);
    if (thread_limit) module.lua.push_back(thread_limits_lua(package.session, *thread_limit));
    const Settings& settings = package.session.settings;
    if (settings.has(setting::modules_header)) module.header = read_file(settings[setting::modules_header]);
    if (settings.has(setting::modules_footer)) module.lua.push_back(read_file(settings[setting::modules_footer]));
    append(module.lua, message_of(package, "modluafooter"));

    apply_site_policy(package.session.job, module);
    for (const auto& [name, problem] : lmod::unsafe_settings(module)) {
        const char* parameter = aliases[name].truthy()                                           ? "modaliases"
                                : recipe::core::modextrapaths(package.parameters)[name].truthy() ? "modextrapaths"
                                                                                                 : "modextravars";
        package.error("unsafe-module-value", problem.as_text(), parameter);
    }
    return module;
}

}  // namespace

Actions base_module_actions(Unit& unit) {
    if (unit.parent) return {};
    Actions actions{path_action("ACLOCAL_PATH", "share/aclocal"),
                    path_action("CLASSPATH", "*.jar"),
                    path_action("CMAKE_PREFIX_PATH", ""),
                    path_action("MANPATH", "man"),
                    path_action("MANPATH", "share/man"),
                    path_action("PATH", "bin", Contents::top_files),
                    path_action("PATH", "sbin", Contents::top_files)};
    // A plan leaves these out, since lib64 is nearly always a link to lib.
    actions.push_back(path_action("CMAKE_LIBRARY_PATH", "lib64", Contents::own_files, false));
    for (const std::string folder : {"lib", "lib64"}) {
        const bool guess = folder == "lib";
        actions.push_back(path_action("GI_TYPELIB_PATH", folder + "/girepository-*", Contents::files, guess));
        actions.push_back(path_action("LD_LIBRARY_PATH", folder, Contents::top_files, guess));
        actions.push_back(path_action("LIBRARY_PATH", folder, Contents::files, guess));
        actions.push_back(path_action("PKG_CONFIG_PATH", folder + "/pkgconfig", Contents::files, guess));
    }
    actions.insert(actions.end(),
                   {path_action("PKG_CONFIG_PATH", "share/pkgconfig"), path_action("XDG_DATA_DIRS", "share")});
    for (const std::string& variable : header_variables(unit)) actions.push_back(path_action(variable, "include"));

    const std::string& root = unit.session.install_dir;
    // An interpreter finds its own packages, and must not force them on other interpreters.
    const bool has_python = unit.session.executor.ask(look::FileType{{root + "/bin/python"}}) > look::PathType::none;
    if (!has_python && unit.name != "Python") {
        if (recipe::core::multi_deps(unit.parameters).entries().contains("Python") || prefers_python_prefixes(unit)) {
            actions.push_back(path_action("EBPYTHONPREFIXES", ""));
        } else {
            actions.push_back(path_action("PYTHONPATH", site_packages, Contents::nothing));
        }
    }
    const std::string suffix = lmod::variable_suffix(unit.name);
    actions.push_back({action::ModuleVariable{"EBROOT" + suffix, root}, "root"});
    actions.push_back({action::ModuleVariable{"EBVERSION" + suffix, unit.version}, "version"});
    return actions;
}

Actions recipe_module_actions(Unit& unit) {
    Actions actions;
    for (const std::string parameter : {"modextrapaths", "modextrapaths_append", "modextravars"}) {
        const Value table = unit.own(parameter);
        for (const Entry& entry : table.entries()) {
            const auto problem = catch_error([&] {
                parameter == "modextravars" ? add_extra_variable(entry.key, entry.value, actions)
                                            : add_extra_paths(unit, entry, parameter != "modextrapaths", actions);
            });
            if (problem)
                unit.error("invalid-parameter", join_words({entry.key, "in", parameter + ":", problem->message}),
                           parameter);
        }
    }
    if (const Value limits = unit.parameter("module_thread_limits"); limits.truthy()) {
        const auto threads = limits.is_integer() ? std::optional(limits.as_integer()) : std::nullopt;
        actions.push_back({.kind = action::ModuleThreadLimits{threads}, .by = "recipe", .given = {{"threads", {}}}});
    }
    return actions;
}

void add_module_settings(Unit& package, const Actions& actions, lmod::Module& module) {
    module.root = package.session.install_dir;
    for (const Action& action : actions) {
        if (const auto* path = action.as<action::ModulePath>()) add_search_path(package, *path, action.by, module);
        const auto* variable = action.as<action::ModuleVariable>();
        if (!variable) continue;
        std::erase_if(module.variables, [&](const lmod::Variable& earlier) { return variable->name == earlier.name; });
        module.variables.push_back({variable->name, variable->value, variable->push, variable->reads_variables});
    }
    std::ranges::stable_sort(module.paths, {}, &lmod::SearchPath::name);
}

std::string alias_among(const Unit& package, const Actions& actions) {
    const std::string& own = package.session.package.module;
    for (const Action& action : actions) {
        if (!action.is<action::ModuleAlias>()) continue;
        const std::string& target = action.as<action::ModuleAlias>()->target;
        if (parent_path(target) != parent_path(own) || target == own) {
            package.error(
                "invalid-alias",
                join_words({own, "can only stand for another version in", parent_path(own) + ", not for", target}),
                "dependencies");
        }
        return join_path(parent_path(package.session.package.short_name()), base_name(target));
    }
    return {};
}

std::string module_text(Unit& package, const Actions& actions, const std::string& alias) {
    if (!alias.empty()) return lmod::alias_statement(package.session.package.module, alias);
    return to_lua(describe_module(package, actions)) + "\n-- Built with Blocksmith " + Installation::version() + "\n";
}

}  // namespace blocksmith::engine
