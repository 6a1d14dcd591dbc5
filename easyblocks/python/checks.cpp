#include "checks.hpp"

#include "interpreter.hpp"

namespace blocksmith::python {
namespace {

// As in the names of .dist-info folders.
std::string normalized(std::string_view name) {
    return replace_all(replace_all(to_lower(name), "-", "_"), ".", "_");
}

// A build that cannot work out its version calls it 0.0.0, which then satisfies no other package.
void refuse_missing_versions(Step& step, const std::string& site_packages) {
    Strings allowed = step.texts("unversioned_packages");
    const Value extensions = step.raw_parameter("exts_list");
    for (const Value& extension : extensions.items()) {
        for (const std::string& name : extension["unversioned_packages"].texts()) allowed.push_back(name);
    }
    for (std::string& name : allowed) name = normalized(name);
    for (const std::string& path : step.glob(site_packages, "*-0.0.0[.-]*").value_or({})) {
        const std::string file = path.substr(path.rfind('/') + 1), name = file.substr(0, file.find("-0.0.0"));
        if (contains(allowed, normalized(name))) continue;
        step.error("unversioned-package",
                   name +
                       " was installed as version 0.0.0; add the build dependency that finds its version, such as "
                       "setuptools_scm, or list it in unversioned_packages");
    }
}

std::string pip_check(Context& context) {
    if (!uses_system_python(context)) return interpreter(context) + " -m pip check";
    return join_words({shell_quote(join_path(context.unit("data_dir").as_text(), "scripts/pip-check")),
                       interpreter(context), shell_quote(context.install_dir())});
}

Strings completed_programs(Step& step) {
    Strings programs;
    for (const std::string& name : step.texts("click_autocomplete_bins")) {
        // The name goes into Lua, and from there into the user's shell.
        if (!name.empty() &&
            normalized(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos) {
            programs.push_back(name);
        } else {
            step.error("invalid-parameter", "'" + name + "' is not a program's name", "click_autocomplete_bins");
        }
    }
    return programs;
}

std::string completion_variable(const std::string& program) {
    return "_" + to_upper(normalized(program)) + "_COMPLETE";
}

}  // namespace

Value module_names(Context& context) {
    for (const Value& given : {context.parameter("modulename"), context.parameter("options")["modulename"]}) {
        if (!given.is_none() && given != true) return given;
    }
    return replace_all(to_lower(context.name()), "-", "_");
}

void check_prefix(Step& step) {
    isolate(step);
    const std::string site_packages = step.decide("site_packages").as_text();
    if (!step.is_extension()) step.expect_directory({site_packages}).id("site_packages");
    if (!step.flag("sanity_pip_check")) return;
    step.run(pip_check(step))
        .id("pip check")
        .with("always", true)
        .with("once", true)
        .because("pip installs with --no-deps, so nothing else notices a missing requirement");
    refuse_missing_versions(step, join_path(step.install_dir(), site_packages));
}

void check_package(Step& step) {
    // The engine imports an extension, through exts_filter.
    if (const Value names = module_names(step); !step.is_extension() && !names.is_bool()) {
        for (const std::string& name : names.texts())
            step.run(interpreter(step) + " -c " + shell_quote("import " + name))
                .id("import " + name)
                .with("always", true);
    }
    for (const std::string& program : completed_programs(step))
        step.run(completion_variable(program) + "=bash_source " + program + " | grep _completion");
}

void add_completion(Step& step) {
    constexpr std::string_view code = R"lua(do
    local commands = ({
        bash = {'eval "$(@variable@=bash_source @program@)"', "complete -r @program@ 2>/dev/null || true"},
        zsh = {'eval "$(@variable@=zsh_source @program@)"', "unset '_comps[@program@]'"},
        fish = {"env @variable@=fish_source @program@ | source", "complete -e -c @program@"},
    })[myShellName()]
    if commands then
        execute{cmd = commands[1], modeA = {"load"}}
        execute{cmd = commands[2], modeA = {"unload"}}
    end
end)lua";
    for (const std::string& program : completed_programs(step)) {
        step.module_lua(
                replace_all(replace_all(code, "@program@", program), "@variable@", completion_variable(program)))
            .because("click_autocomplete_bins names " + program);
    }
}

}  // namespace blocksmith::python
