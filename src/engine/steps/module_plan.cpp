#include "engine/steps/module_plan.hpp"

#include "engine/actions/actions.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/steps/module_help.hpp"
#include "engine/steps/module_loading.hpp"
#include "engine/steps/threads.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr std::string_view headers_alias = "CPP_HEADERS";

Strings header_variables(Unit& unit) {
    const std::string style = unit.parameter("module_search_path_headers").text_or("cpath");
    if (style == "include_paths") return {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"};
    if (style != "cpath") {
        unit.report(Severity::error, "invalid-parameter", "module_search_path_headers must be cpath or include_paths",
                    "module_search_path_headers");
    }
    return {"CPATH"};
}

Value path_action(const std::string& name, const std::string& pattern, const char* needs = "files") {
    return make_action("module_path", {{"name", name}, {"pattern", pattern}, {"needs", needs}});
}

bool has_only_keys(const Value& table, const Strings& keys) {
    const Dict& entries = table.entries();
    return std::all_of(entries.begin(), entries.end(), [&](const Entry& entry) { return contains(keys, entry.key); });
}

void add_extra_paths(Unit& unit, const Entry& entry, bool appends, List& actions) {
    const auto& [name, given] = entry;
    const Value options = given.is_dict() ? given : Dict{{"paths", given}};
    if (!has_only_keys(options, {"paths", "prepend", "delimiter", "var_type"}) || options["paths"].is_none()) {
        throw Error::input("needs paths, and may have prepend, delimiter and var_type");
    }
    const std::string type = options["var_type"].text_or();
    const char* needs = type == "PATH" ? "nothing" : type == "PATH_WITH_TOP_FILES" ? "top_files" : "files";
    for (const std::string& variable : name == headers_alias ? header_variables(unit) : Strings{name}) {
        for (const std::string& pattern : options["paths"].texts()) {
            actions.emplace_back(path_action(variable, pattern, needs))
                .as_dict()
                .update({{"append", appends || options["prepend"] == false},
                         {"delimiter", options["delimiter"].text_or(":")},
                         {"by", "recipe"}});
        }
    }
}

void add_extra_variable(const std::string& name, const Value& given, List& actions) {
    const Value options = given.is_dict() ? given : Dict{{"value", given}};
    const Value& value = options["value"];
    if (!has_only_keys(options, {"value", "pushenv", "resolve_env_vars"}) || value.is_none() || value.is_list() ||
        value.is_dict() || value.is_real()) {
        throw Error::input("must be text in quotes, or a table with value, pushenv and resolve_env_vars");
    }
    const std::string text = !value.is_bool() ? to_display(value) : value.as_bool() ? "True" : "False";
    actions.push_back(make_action("module_variable", {{"name", name},
                                                      {"value", text},
                                                      {"push", options["pushenv"].truthy()},
                                                      {"reads_variables", options["resolve_env_vars"] != false},
                                                      {"by", "recipe"}}));
}

void add_search_path(Unit& package, const Value& action, lmod::Module& module) {
    Value query = action;
    query.as_dict().update({{"ask", "search_paths"}, {"path", module.root}});
    const std::optional<Value> found = package.session.executor.look(query, {});
    if (found && !found->truthy() && action["by"] == "recipe" && package.session.step == "module") {
        package.report(Severity::warning, "empty-module-path",
                       "the install has no files at '" + action["pattern"].as_text() +
                           "', so the module does not add it to " + action["name"].as_text(),
                       "modextrapaths");
    }
    if (!found && action["guess"] == false) return;
    for (const std::string& path : found ? found->texts() : Strings{action["pattern"].as_text()}) {
        const lmod::SearchPath entry{action["name"].as_text(), path, action["append"].truthy(),
                                     action["delimiter"].text_or(":"), !found};
        if (std::find(module.paths.begin(), module.paths.end(), entry) == module.paths.end())
            module.paths.push_back(entry);
    }
}

void add_loads(Unit& unit, lmod::Module& module) {
    const resolve::Package& package = unit.session.job.package;
    for (const std::string& name : modules_to_load(package)) module.loads.push_back({name, {}});
    const resolve::Iteration& first = package.iterations.front();
    for (std::size_t index = 0; unit.parameter("multi_deps_load_default").truthy() && index < first.multi_count;
         ++index) {
        lmod::Load load{name_to_load(first.build_dependencies[index]), {}};
        for (std::size_t round = 1; round < package.iterations.size(); ++round) {
            load.unless_loaded.push_back(name_to_load(package.iterations[round].build_dependencies.at(index)));
        }
        if (!first.build_dependencies[index].filtered) module.loads.push_back(load);
    }
    module.module_paths = unit.parameter("moddependpaths").texts();
    resolve::Dependencies loaded = package.dependencies;
    std::copy_n(first.build_dependencies.begin(), first.multi_count, std::back_inserter(loaded));
    module.trees = trees_of_shadowed(unit.session, loaded);
    if (!package.opened_level.empty())
        module.opened_paths = {join_path(unit.session.job.settings.all_modules_path(), package.opened_level)};
    module.unloads_first = unit.parameter("moduleforceunload").truthy();
    module.keeps_dependencies = unit.parameter("module_depends_on") == false;
}

Strings message_of(Unit& unit, const char* parameter) {
    const Value message = unit.parameter(parameter);
    return message.truthy() ? message.texts() : Strings();
}

/// The module that the package's parameters and these module_* actions describe, given the files installed so far.
lmod::Module describe_module(Unit& package, const List& actions) {
    lmod::Module module;
    if (!package.parameter("moduleloadnoconflict").truthy())
        module.family = parent_path(resolve::short_name(package.session.job.package.module));
    add_module_help(package, module);
    add_loads(package, module);
    add_module_settings(package, actions, module);
    const Value aliases = package.parameter("modaliases");
    for (const auto& [name, value] : aliases.entries()) module.aliases.push_back({name, to_display(value)});
    module.load_messages = message_of(package, "modloadmsg");
    module.unload_messages = message_of(package, "modunloadmsg");

    std::optional<std::int64_t> thread_limit;
    for (const Value& action : actions) {
        if (action["kind"] == "module_help")
            module.help.push_back({action["title"].as_text(), action["text"].as_text()});
        if (action["kind"] == "module_message") module.load_messages.push_back(action["text"].as_text());
        if (action["kind"] == "module_lua") module.lua.push_back(action["text"].as_text());
        if (action["kind"] == "module_thread_limits")
            thread_limit = action["threads"].integer_or(thread_limit.value_or(0));
    }
    if (thread_limit) module.lua.push_back(thread_limits_lua(package.session.resources, *thread_limit));
    for (const std::string& footer : message_of(package, "modluafooter")) module.lua.push_back(footer);

    apply_site_policy(package.session.job, module);
    for (const auto& [name, problem] : lmod::unsafe_settings(module)) {
        const char* parameter = aliases[name].truthy()                               ? "modaliases"
                                : package.parameters["modextrapaths"][name].truthy() ? "modextrapaths"
                                                                                     : "modextravars";
        package.report(Severity::error, "unsafe-module-value", problem.as_text(), parameter);
    }
    return module;
}

}  // namespace

List base_module_actions(Unit& unit) {
    if (unit.parent) return {};
    List actions{path_action("ACLOCAL_PATH", "share/aclocal"), path_action("CLASSPATH", "*.jar"),
                 path_action("CMAKE_PREFIX_PATH", ""),         path_action("MANPATH", "man"),
                 path_action("MANPATH", "share/man"),          path_action("PATH", "bin", "top_files"),
                 path_action("PATH", "sbin", "top_files")};
    // A plan leaves these out, since lib64 is nearly always a link to lib.
    actions.emplace_back(path_action("CMAKE_LIBRARY_PATH", "lib64", "own_files")).set("guess", false);
    for (const std::string folder : {"lib", "lib64"}) {
        for (Value action : {path_action("GI_TYPELIB_PATH", folder + "/girepository-*"),
                             path_action("LD_LIBRARY_PATH", folder, "top_files"), path_action("LIBRARY_PATH", folder),
                             path_action("PKG_CONFIG_PATH", folder + "/pkgconfig")}) {
            action.set("guess", folder == "lib");
            actions.push_back(std::move(action));
        }
    }
    actions.insert(actions.end(),
                   {path_action("PKG_CONFIG_PATH", "share/pkgconfig"), path_action("XDG_DATA_DIRS", "share")});
    for (const std::string& variable : header_variables(unit)) actions.push_back(path_action(variable, "include"));

    const Session& session = unit.session;
    const std::string& root = session.layout.place.install_dir;
    // An interpreter finds its own packages, and must not force them on other interpreters.
    const Value query = Dict{{"ask", "file_type"}, {"path", root + "/bin/python"}};
    const bool has_python = session.executor.look(query, {}).value_or("").truthy();
    if (!has_python && unit.name != "Python") {
        if (unit.parameters["multi_deps"]["Python"].truthy()) {
            actions.push_back(path_action("EBPYTHONPREFIXES", ""));
        } else {
            actions.push_back(path_action("PYTHONPATH", "lib/python[0-9]*.[0-9]*/site-packages", "nothing"));
        }
    }
    const std::string suffix = lmod::variable_suffix(unit.name);
    actions.push_back(make_action("module_variable", {{"id", "root"}, {"name", "EBROOT" + suffix}, {"value", root}}));
    actions.push_back(
        make_action("module_variable", {{"id", "version"}, {"name", "EBVERSION" + suffix}, {"value", unit.version}}));
    return actions;
}

List recipe_module_actions(Unit& unit) {
    List actions;
    for (const std::string parameter : {"modextrapaths", "modextrapaths_append", "modextravars"}) {
        const Value table = unit.is_own(parameter) ? unit.parameter(parameter) : Value();
        for (const Entry& entry : table.entries()) {
            const auto problem = catch_error([&] {
                parameter == "modextravars" ? add_extra_variable(entry.key, entry.value, actions)
                                            : add_extra_paths(unit, entry, parameter != "modextrapaths", actions);
            });
            if (problem)
                unit.report(Severity::error, "invalid-parameter",
                            join_words({entry.key, "in", parameter + ":", problem->message}), parameter);
        }
    }
    if (const Value limits = unit.parameter("module_thread_limits"); limits.truthy()) {
        actions.push_back(make_action("module_thread_limits",
                                      {{"threads", limits.is_integer() ? limits : Value()}, {"by", "recipe"}}));
    }
    return actions;
}

void add_module_settings(Unit& package, const List& actions, lmod::Module& module) {
    module.root = package.session.layout.place.install_dir;
    for (const Value& action : actions) {
        if (action["kind"] == "module_path") add_search_path(package, action, module);
        if (action["kind"] != "module_variable") continue;
        std::erase_if(module.variables, [&](const lmod::Variable& earlier) { return action["name"] == earlier.name; });
        module.variables.push_back({action["name"].as_text(), action["value"].as_text(), action["push"].truthy(),
                                    action["reads_variables"].truthy()});
    }
    std::stable_sort(module.paths.begin(), module.paths.end(),
                     [](const auto& left, const auto& right) { return left.name < right.name; });
}

std::string alias_among(const Unit& package, const List& actions) {
    const std::string& own = package.session.job.package.module;
    for (const Value& action : actions) {
        if (action["kind"] != "module_alias") continue;
        const std::string& target = action["target"].as_text();
        if (parent_path(target) != parent_path(own) || target == own) {
            package.report(
                Severity::error, "invalid-alias",
                join_words({own, "can only stand for another version in", parent_path(own) + ", not for", target}),
                "dependencies");
        }
        return resolve::short_name(target);
    }
    return {};
}

std::string module_text(Unit& package, const List& actions, const std::string& alias) {
    if (!alias.empty()) return lmod::alias_statement(package.session.job.package.module, alias);
    return to_lua(describe_module(package, actions)) + "\n-- Built with Blocksmith " + Installation::version() + "\n";
}

}  // namespace blocksmith::engine
