#include "lmod/load.hpp"

#include "lmod/kept_bytecode.hpp"
#include "lmod/modulefile.hpp"
#include "lmod/quick_base64.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>
#include <random>

namespace blocksmith::lmod {
namespace {

// No cache may hide a module that was installed a moment ago, and no near match may stand in for the one named.
// The width spares Lmod four processes that ask the terminal.
const Environment& lmod_settings() {
    static const Environment settings = {{"LMOD_IGNORE_CACHE", "1"}, {"LMOD_EXTENDED_DEFAULT", "no"},
                                         {"LMOD_REDIRECT", "no"},    {"LMOD_QUIET", "1"},
                                         {"LMOD_COLORIZE", "no"},    {"LMOD_TERM_WIDTH", "100"}};
    return settings;
}

/// Nothing unless it is older than the oldest that passes our tests.
std::string advice_on_version(const std::string& lmod, const Environment& environment) {
    static const Pattern named(R"(Version (\d[\d.]*))");
    const std::string said = capture_command({{lmod, "--version"}, environment, "/"}, std::size_t{1} << 20).errors;
    const auto version = named.search(said);
    if (!version || VersionRange(">=8.2").contains((*version)[1])) return {};
    return "this is Lmod " + (*version)[1] + ", and Blocksmith needs 8.2 or later";
}

std::string lua_init(const std::string& bytecode) {
    // Lmod keeps most of what it allocates, so looking for garbage finds little.
    std::string lua = std::string("pcall(collectgarbage, 'setpause', 500)") + quick_base64;
    if (bytecode.empty()) return lua;
    // This fails under Lua 5.1, which has no searchers.
    const std::string unique = std::to_string(std::random_device()());
    return lua + "pcall(" + join({kept_bytecode, lua_quote(bytecode), unique}, ", ") + ")";
}

Environment run_lmod(const std::string& lmod, const Strings& arguments, const Environment& environment,
                     const std::string& doing, const std::string& bytecode = {}) {
    // A script that a module sources sees the arguments, which must be those of the `module` command.
    constexpr const char* script =
        R"(code=$(LUA_INIT=${LUA_INIT-$1} "$0" bash "${@:2}") || exit; shift; eval "$code" >&2; exec /usr/bin/env -0)";
    Command command{{"/bin/bash", "--norc", "-c", script, lmod, lua_init(bytecode)}, environment, "/"};
    append(command.arguments, arguments);
    for (const auto& [name, value] : lmod_settings()) command.environment[name] = value;
    const Captured result = capture_command(command, std::size_t{64} << 20);
    if (!result.exit.ok()) {
        throw Error::failure("Lmod cannot " + doing)
            .with_context(std::string(trim(result.errors)))
            .with_suggestion(advice_on_version(lmod, environment));
    }

    Environment after;
    for (const std::string& entry : split(result.output, '\0')) {
        const std::size_t equals = entry.find('=');
        if (equals != std::string::npos) after[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
    for (const char* name : {"_", "SHLVL", "PWD", "OLDPWD"}) after.erase(name);
    for (const auto& setting : lmod_settings()) after.erase(setting.first);
    return after;
}

}  // namespace

std::string find_lmod(const Environment& environment) {
    for (const std::string& candidate :
         {value_of(environment, "LMOD_CMD"), std::string("lmod"), std::string("/usr/share/lmod/lmod/libexec/lmod"),
          std::string("/opt/apps/lmod/lmod/libexec/lmod")}) {
        if (const auto path = find_program(candidate, environment)) return absolute_path(*path);
    }
    throw Error::failure("cannot find Lmod").with_suggestion("install it, or set LMOD_CMD to its libexec/lmod");
}

Environment with_module_command(Environment environment, const Environment& user) {
    std::string program;
    if (catch_error([&] { program = find_lmod(user); })) return environment;
    Strings settings;
    for (const auto& [name, value] : lmod_settings()) settings.push_back(join({name, value}, "="));
    // What Lmod prints has to be evaluated even if it fails, and its status must not be lost in doing so.
    const auto function = [&](const std::string& command) {
        return "() { local _code _status=0; _code=$(" + join(settings, " ") + " " + command +
               R"( "$@") || _status=$?; eval "$_code" || return; return $_status; })";
    };
    environment.emplace("LMOD_CMD", program);
    environment.emplace("BASH_FUNC_module%%", function(shell_quote(program) + " bash"));
    environment.emplace("BASH_FUNC_ml%%", function(shell_quote(parent_path(real_path(program)) + "/ml_cmd")));
    return environment;
}

std::string unloading(const std::string& family) {
    return "-" + family;
}

Environment load(const std::string& lmod, const Strings& modules, const Environment& environment,
                 const std::string& bytecode) {
    const auto is_unloading = [](const std::string& module) { return module.starts_with('-'); };
    if (const auto unload = std::ranges::find_if(modules, is_unloading); unload != modules.end()) {
        const std::string family = unload->substr(1);
        const Environment before =
            unload == modules.begin() ? environment : load(lmod, {modules.begin(), unload}, environment, bytecode);
        const Environment without = run_lmod(lmod, {"unload", family}, before, "unload " + family, bytecode);
        return load(lmod, {unload + 1, modules.end()}, without, bytecode);
    }
    Strings arguments{"load"};
    append(arguments, modules);
    return run_lmod(lmod, arguments, environment, "load " + join(modules, ", "), bytecode);
}

Environment purge(const std::string& lmod, const Environment& environment) {
    return run_lmod(lmod, {"purge"}, environment, "unload the modules of this shell");
}

Environment unload_all(const std::string& lmod, const Environment& environment) {
    return run_lmod(lmod, {"--force", "purge"}, environment, "unload the modules of this shell");
}

}  // namespace blocksmith::lmod
