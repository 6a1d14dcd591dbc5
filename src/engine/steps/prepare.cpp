#include "engine/steps/prepare.hpp"

#include "engine/steps/module_loading.hpp"
#include "engine/steps/site_environment.hpp"
#include "lmod/modulefile.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "toolchain/rpath.hpp"

#include <utility>

namespace blocksmith::engine {
namespace {

Action variable(const std::string& name, const std::string& value, const std::string& why, const char* by = "engine") {
    return {.kind = action::SetVariable{{name, value, action::Lifetime::package}}, .why = why, .by = by};
}

std::vector<toolchain::Software> software_of(const Session& session, const resolve::Dependencies& dependencies) {
    std::vector<toolchain::Software> software;
    for (const resolve::Dependency& dependency : dependencies) {
        if (!dependency.filtered)
            software.push_back({dependency.name, dependency.version, session.root_of(dependency)});
    }
    return software;
}

// Such software has no module of ours to say where it is.
void announce_foreign_software(Unit& unit, Actions& actions) {
    const auto announce = [&](const std::string& name, const std::string& value, const char* why) {
        if (!value.empty()) actions.push_back(variable(name, value, why));
    };
    for (const resolve::Dependency& dependency : unit.session.listed_dependencies()) {
        if (dependency.metadata.names.empty()) continue;
        for (const auto& [name, value] : unit.session.facts_of(dependency).external_variables)
            announce(name, value, "the external module's metadata");
    }
    const Value allowed = unit.parameter("allow_system_deps");
    for (const Value& dependency : allowed.items()) {
        const Strings fields = dependency.is_dict() ? Strings{recipe::core::name(dependency).as_text(),
                                                              recipe::core::version(dependency).text_or()}
                                                    : dependency.texts();
        announce("EBROOT" + lmod::variable_suffix(fields.at(0)), fields[0], "allow_system_deps");
        if (fields.size() > 1) announce("EBVERSION" + lmod::variable_suffix(fields[0]), fields[1], "allow_system_deps");
    }
}

bool is_left_out(Unit& package, const std::string& toolchain_variable) {
    const Value only_module = package.parameter("onlytcmod");
    if (!only_module.truthy()) return false;
    return only_module == true || contains(split(join(only_module.texts(), ","), ','), toolchain_variable);
}

void add_toolchain_variables(Unit& unit, Actions& actions) {
    for (const auto& [name, value, why] : unit.session.toolchain.variables) {
        if (is_left_out(unit, name)) continue;
        actions.push_back(variable(name, value, why, "toolchain"));
        // EasyBuild keeps these copies for makefiles that overwrite the original. A plan does not list them twice.
        if (!unit.session.package.toolchain.is_system()) unit.session.variables.base()["EBVAR" + name] = value;
    }
}

// NVIDIA's compilers bring a CUDA of their own, whose version only their module knows.
void set_bundled_cuda_templates(Unit& package) {
    Session& session = package.session;
    if (session.toolchain.facts.families.compiler != "NVHPC" || package.templates.contains("cudaver")) return;
    const std::string name = "EBNVHPCCUDAVER";
    const std::string version = session.variables.is_known(name, &package) ? value_of(session.variables.base(), name)
                                                                           : "<cudamajver>.<cudaminver>";
    if (version.empty()) return;
    const recipe::Templates found =
        recipe::templates_of({{"name", "a"}, {"version", "0"}}, {.dependencies = {{"CUDA", version}}});
    for (const char* key : {"cudaver", "cudamajver", "cudaminver", "cudashortver"})
        package.extra_templates.set(key, found[key]);
    package.refresh_templates();
    session.transcript.decide("%(cudaver)s", version, "the toolchain's module sets " + name);
}

void add_rpath_wrappers(Unit& unit, Actions& actions) {
    Session& session = unit.session;
    if (!session.toolchain.rpath) return;
    const std::string &prefix = session.install_dir, temporary = value_of(session.clean, "TMPDIR");
    const std::string folder = join_path(session.layout.work_dir, "rpath");
    const Settings& settings = session.settings;
    toolchain::RpathOptions options{
        folder, prefix, {}, settings[setting::rpath_filter], settings[setting::rpath_override_dirs]};
    if (session.layout.build_dir != prefix) options.temporary_paths.push_back(session.layout.build_dir);
    if (!temporary.empty() && !is_within(prefix, temporary)) options.temporary_paths.push_back(temporary);
    options.notes = session.layout.compilations();
    const Environment environment = session.variables.for_unit(nullptr);
    options.find_program = [&](const std::string& command) -> std::optional<std::string> {
        const std::string path = session.executor.ask(look::Which{command}, environment).value_or(command);
        return path.empty() ? std::nullopt : std::optional(path);
    };
    const toolchain::RpathWrappers wrappers = toolchain::rpath_wrappers(session.toolchain, options);
    if (wrappers.files.empty()) return;
    action::WrapCompilers wrap{options.folder};
    for (const toolchain::Wrapper& wrapper : wrappers.files) {
        wrap.commands.push_back(base_name(wrapper.path));
        wrap._files[wrapper.path] = wrapper.text;
    }
    const char* why = "programs must find their libraries without LD_LIBRARY_PATH; --disable-rpath turns this off";
    actions.push_back({.kind = std::move(wrap), .why = why});
    actions.push_back({action::PrependVariable{{"PATH", wrappers.path_entry, action::Lifetime::package}}});
}

}  // namespace

void settle_toolchain(Unit& unit) {
    Session& session = unit.session;
    const resolve::Package& package = session.package;
    const host::Cpu& cpu = session.job.host.cpu;
    toolchain::Inputs inputs{.toolchain = {package.toolchain.name, package.toolchain.version, ""},
                             .components = software_of(session, package.components),
                             .dependencies = software_of(session, session.listed_dependencies()),
                             .loaded = session.variables.base(),
                             .toolchainopts = unit.parameter("toolchainopts").entries(),
                             .arch = cpu.arch,
                             .cpu_vendor = cpu.vendor,
                             .microarchitecture = cpu.microarchitecture,
                             .settings = &session.settings};
    if (package.toolchain_module) inputs.toolchain.root = session.root_of(*package.toolchain_module);
    // What is not installed yet is taken to have the usual folders.
    inputs.exists = [&](const std::string& path) {
        const std::optional<look::PathType> type = session.executor.ask(look::FileType{{path}});
        return type ? type != look::PathType::none : !path.ends_with("64");
    };
    session.toolchain = toolchain::build_environment(session.resources.definitions.require(package.toolchain.name),
                                                     session.resources.parts, inputs);
    for (const Finding& finding : session.toolchain.findings)
        unit.report(finding.severity, finding.id, finding.message, "toolchainopts");
    unit.refresh_templates();
}

Actions resettle_toolchain(Unit& package, const std::string& author) {
    const toolchain::BuildEnvironment earlier = package.session.toolchain;
    settle_toolchain(package);
    Actions actions;
    for (const auto& [name, value, why] : package.session.toolchain.variables) {
        if (earlier.value_of(name) != value && !is_left_out(package, name))
            actions.push_back(
                {.kind = action::SetVariable{{name, value, action::Lifetime::unit}}, .why = why, .by = author});
    }
    return actions;
}

void take_settings(Unit& unit) {
    for (const resolve::Effect* effect : unit.own_effects()) {
        for (const auto& [name, text] : effect->build.settings) {
            const SettingKey key = setting_named(name);
            Settings changed = unit.session.settings;
            changed.reset(key);
            if (text) changed.assign(key, *text, effect->author());
            (unit.parent ? *unit.parent : unit).set_setting(key, changed.value(key));
        }
    }
}

void with_own_settings(Unit& child, const std::function<void(const Actions&)>& work) {
    Unit& package = *child.parent;
    std::string author;
    std::vector<std::pair<SettingKey, Value>> earlier;
    for (const resolve::Effect* effect : child.own_effects()) {
        for (const auto& given : effect->build.settings) {
            const SettingKey key = setting_named(given.first);
            earlier.emplace_back(key, child.session.settings.value(key));
            author = effect->author();
        }
    }
    if (earlier.empty()) return work({});
    settle_toolchain(package);  // so that what earlier children installed makes no difference
    take_settings(child);
    work(resettle_toolchain(package, author));
    for (const auto& [key, value] : earlier) package.set_setting(key, value);
    settle_toolchain(package);
}

void prepare_environment(Runner& runner, Unit& package) {
    runner.perform(package, load_dependencies(package));
    check_loaded(package);
    settle_toolchain(package);
    set_bundled_cuda_templates(package);
    Actions actions;
    for (const std::string& name : package.parameter("unwanted_env_vars").texts())
        actions.push_back({.kind = action::UnsetVariable{{name, "", action::Lifetime::package}}, .by = "recipe"});
    announce_foreign_software(package, actions);
    add_toolchain_variables(package, actions);
    append(actions, site_environment(package));
    // The wrappers call the compilers that are on the PATH by then, which may be ccache.
    if (package.session.settings.has(setting::use_ccache)) runner.perform(package, std::exchange(actions, {}));
    add_rpath_wrappers(package, actions);
    runner.perform(package, std::move(actions));
}

Actions rule_variables(Unit& unit) {
    Actions actions;
    for (const resolve::Effect* effect : unit.own_effects()) {
        for (const auto& [name, value] : effect->build.environment) {
            const action::OnVariable change{name, value ? unit.expand(*value).as_text() : "",
                                            unit.parent ? action::Lifetime::unit : action::Lifetime::package};
            const action::Kind kind = value ? action::Kind(action::SetVariable{change}) : action::UnsetVariable{change};
            actions.push_back({.kind = kind, .why = effect->why, .by = effect->author(), .given = {{"value", {}}}});
        }
    }
    return actions;
}

}  // namespace blocksmith::engine
