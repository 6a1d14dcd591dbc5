#include "engine/steps/sanity.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include "engine/job/redaction.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

namespace blocksmith::engine {
namespace {

/// The parameter sanity_check_paths.
struct SanityPaths {
    List files, dirs;
    BLOCKSMITH_FIELDS(files, dirs)
};

// As in EasyBuild, a pair is a program and its options, and what is missing means "NAME -h".
std::string command_of(const std::string& name, const Value& given) {
    if (given.is_text()) return given.as_text();
    List pair = given.is_list() ? given.as_list() : List();
    pair.resize(2);
    return join_words({pair[0].text_or(to_lower(name)), pair[1].text_or("-h")});
}

// exts_filter is a command and its input, which show that an extension can be loaded.
void add_extension_check(Unit& unit, Actions& actions) {
    const Value& own = recipe::core::exts_filter(unit.parameters);
    const Value filter = own.is_none() ? unit.declaration("exts_filter")->default_ : own;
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

/// With `libraries`, those must be found, with or without an RPATH.
enum class RpathCheck { full, libraries, none };
BLOCKSMITH_ENUM(RpathCheck, full, libraries, none)

RpathCheck rpath_check_of(Unit& package) {
    RpathCheck depth = RpathCheck::full;
    const auto decides = [](const plugins::Block* block) { return contains(block->decisions, "rpath_check"); };
    if (std::ranges::any_of(package.chain.lineage(), decides)) {
        const Value query = Dict{{"ask", "decide"}, {"name", "rpath_check"}};
        const Value decided = decode<Decision>(parse_json(package.chain.answer(query, "engine"))).value;
        if (catch_error([&] { decode_into(decided, depth); }))
            throw Error::failure("the decision rpath_check must be full, libraries or none, not '" + decided.as_text() +
                                 "'");
    }
    const bool needs_rpath = package.session.toolchain.rpath && package.parameter("check_readelf_rpath") != false;
    return depth == RpathCheck::full && !needs_rpath ? RpathCheck::libraries : depth;
}

// What links to a backend can no longer be switched to another.
Strings flexiblas_backends(const Unit& package) {
    const Session& session = package.session;
    if (session.toolchain.facts.families.blas != "FlexiBLAS") return {};
    const std::string listed =
        session.executor.ask(look::Output{"flexiblas list"}, session.variables.base()).value_or("");
    Strings backends;
    for (const Match& match : Pattern(R"(library = libflexiblas_(\S+\.so))").search_all(listed))
        backends.push_back("lib" + match[1]);
    return backends;
}

Strings setting_and_parameter(Unit& package, SettingKey key) {
    Strings names = package.session.settings.value(key).texts();
    append(names, package.parameter(replace_all(key->name, "-", "_")).texts());
    return names;
}

/// From the settings, the recipe, the toolchain and the easyblock's decision `rpath_check`. `checks` are the others.
Action library_check(Unit& package, const Actions& checks) {
    const Session& session = package.session;
    const Settings& settings = session.settings;
    const RpathCheck depth = rpath_check_of(package);
    action::ExpectLibraries check{package.parameter("bin_lib_subdirs").texts()};
    if (check.folders.empty()) check.folders = {"bin", "lib", "lib64"};
    check.rpath = depth == RpathCheck::full;
    check.found = depth != RpathCheck::none;
    check.strict = check.found && session.toolchain.rpath && settings[setting::strict_rpath_sanity_check];
    check.ignored = settings[setting::filter_rpath_sanity_libs];
    check.banned = setting_and_parameter(package, setting::banned_linked_shared_libs);
    append(check.banned, flexiblas_backends(package));
    check.required_ = setting_and_parameter(package, setting::required_linked_shared_libs);

    if (check.rpath) check.demands.emplace_back("have an RPATH");
    check.demands.emplace_back(check.strict ? "find their libraries without LD_LIBRARY_PATH" : "find their libraries");
    if (!check.banned.empty()) check.demands.push_back("link none of " + join(check.banned, " "));
    if (!check.required_.empty()) check.demands.push_back("link " + join(check.required_, " "));

    for (const Action& other : checks) {
        if (const auto* file = other.as<action::ExpectFile>()) append(check._expected, file->any);
    }
    check._temporary = {session.layout.work_dir};
    if (session.layout.build_dir != session.install_dir) check._temporary.push_back(session.layout.build_dir);
    // Not the toolchain's parts, whose runtime libraries the system has too.
    for (const resolve::Dependency& dependency : session.package.dependencies) {
        if (!dependency.filtered) check._dependencies[dependency.name] = session.root_of(dependency);
    }
    check._overrides = settings[setting::rpath_override_dirs];
    return {.kind = std::move(check), .always = true};
}

void add_fortran_module_check(Unit& package, Actions& actions) {
    const Session& session = package.session;
    if (!session.settings[setting::fail_on_mod_files_gcccore] || session.package.toolchain.name != "GCCcore" ||
        package.parameter("skip_mod_files_sanity_check").truthy())
        return;
    const std::string command =
        "! find " + shell_quote(session.install_dir) + " -name '*.mod' ! -name go.mod ! -type d | grep .";
    actions.push_back({.kind = action::Run{{command}},
                       .why = "other compilers load GCCcore's modules too, and cannot read its Fortran .mod files",
                       .always = true});
}

}  // namespace

bool installs_prebuilt_files(Unit& package) {
    return rpath_check_of(package) == RpathCheck::none;
}

Strings alternatives_in(const Value& item) {
    return item.is_dict() ? decode<action::ExpectPath>(item).any : item.texts();
}

Actions declared_checks(const std::string& name, const Value& paths, const Value& commands) {
    Actions actions;
    const SanityPaths expected = paths.is_dict() ? decode<SanityPaths>(paths) : SanityPaths();
    for (const Value& path : expected.files) {
        if (!path.is_none()) actions.push_back({.kind = action::ExpectFile{{alternatives_in(path)}}, .by = "recipe"});
    }
    for (const Value& path : expected.dirs) {
        if (!path.is_none())
            actions.push_back({.kind = action::ExpectDirectory{{alternatives_in(path)}}, .by = "recipe"});
    }
    for (const Value& command : commands.items())
        actions.push_back({.kind = action::Run{{command_of(name, command)}}, .by = "recipe"});
    return actions;
}

void add_recipe_checks(Unit& unit, Actions& actions) {
    const Value paths = unit.own("sanity_check_paths"), commands = unit.own("sanity_check_commands");
    const bool enhances = unit.parameter("enhance_sanity_check").truthy();
    std::erase_if(actions, [&](const Action& action) {
        return !enhances && !action.always &&
               ((paths.truthy() && action.is_expectation()) || (commands.truthy() && action.is<action::Run>()));
    });
    append(actions, declared_checks(unit.name, paths, commands));
    if (unit.kind == UnitKind::extension) add_extension_check(unit, actions);
    if (unit.parent) return;
    actions.push_back(library_check(unit, actions));
    add_fortran_module_check(unit, actions);
    // Many packages keep the options of configure, or the environment, in what they install.
    const Strings secrets = secrets_banned_from_install(unit.session.job, unit.session.resources.environment);
    if (!secrets.empty()) actions.push_back({.kind = action::ExpectNoSecrets{secrets}, .always = true});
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
