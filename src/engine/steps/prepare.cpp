#include "engine/steps/prepare.hpp"

#include "engine/steps/module_loading.hpp"
#include "lmod/modulefile.hpp"
#include "system/files.hpp"
#include "toolchain/rpath.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::engine {
namespace {

Action variable(const std::string& name, const std::string& value, const std::string& why, const char* by = "engine") {
    return {.kind = action::SetVariable{{name, value, action::Lifetime::package}}, .why = why, .by = by};
}

std::vector<toolchain::Software> software_of(const Session& session,
                                             std::initializer_list<const resolve::Dependencies*> groups) {
    std::vector<toolchain::Software> software;
    for (const resolve::Dependencies* group : groups) {
        for (const resolve::Dependency& dependency : *group) {
            if (dependency.filtered) continue;
            software.push_back({dependency.name, dependency.version,
                                root_of(dependency, session.job.settings, session.variables.base())});
        }
    }
    return software;
}

// Such software has no module of ours to say where it is.
void announce_foreign_software(Unit& unit, Actions& actions) {
    const Session& session = unit.session;
    const auto announce = [&](const std::string& name, const std::string& root, const std::string& version,
                              const char* why) {
        if (!root.empty()) actions.push_back(variable("EBROOT" + lmod::variable_suffix(name), root, why));
        if (!version.empty()) actions.push_back(variable("EBVERSION" + lmod::variable_suffix(name), version, why));
    };
    for (const auto* group : {&session.round().build_dependencies, &session.job.package.dependencies}) {
        for (const resolve::Dependency& dependency : *group) {
            const resolve::ExternalMetadata& metadata = dependency.metadata;
            for (std::size_t index = 0; index < metadata.names.size(); ++index) {
                announce(metadata.names[index], root_of(dependency, session.job.settings, session.variables.base()),
                         index < metadata.versions.size() ? metadata.versions[index] : "",
                         "the external module's metadata");
            }
        }
    }
    const Value allowed = unit.parameter("allow_system_deps");
    for (const Value& dependency : allowed.items()) {
        const Strings fields = dependency.is_dict() ? Strings{recipe::core::name(dependency).as_text(),
                                                              recipe::core::version(dependency).text_or()}
                                                    : dependency.texts();
        announce(fields.at(0), fields.at(0), fields.size() > 1 ? fields[1] : "", "allow_system_deps");
    }
}

void add_toolchain_variables(Unit& unit, Actions& actions) {
    const Value only_module = unit.parameter("onlytcmod");
    if (only_module == true) return;
    const Strings left_out = only_module.truthy() ? split(join(only_module.texts(), ","), ',') : Strings();
    for (const auto& [name, value, why] : unit.session.toolchain.variables) {
        if (contains(left_out, name)) continue;
        actions.push_back(variable(name, value, why, "toolchain"));
        // EasyBuild keeps these copies for makefiles that overwrite the original. A plan does not list them twice.
        if (!unit.session.job.package.toolchain.is_system()) unit.session.variables.base()["EBVAR" + name] = value;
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
    session.transcript.decide("%(cudaver)s", version, "the toolchain's module sets " + name, "", "engine");
}

void add_rpath_wrappers(Unit& unit, Actions& actions) {
    Session& session = unit.session;
    if (!session.toolchain.rpath) return;
    const Layout& layout = session.layout;
    const std::string temporary = value_of(session.clean, "TMPDIR");
    toolchain::RpathOptions options{join_path(layout.work_dir, "rpath"),
                                    layout.place.install_dir,
                                    {},
                                    session.job.settings[setting::rpath_filter],
                                    session.job.settings[setting::rpath_override_dirs],
                                    {}};
    if (layout.build_dir != layout.place.install_dir) options.temporary_paths.push_back(layout.build_dir);
    if (!temporary.empty() && !is_within(layout.place.install_dir, temporary))
        options.temporary_paths.push_back(temporary);
    options.find_program = [&](const std::string& command) -> std::optional<std::string> {
        const std::string path = session.executor.ask(look::Which{command}, session.variables.base()).value_or(command);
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
    const resolve::Package& package = session.job.package;
    const host::Cpu& cpu = session.job.host.cpu;
    toolchain::Inputs inputs{
        .toolchain = {package.toolchain.name, package.toolchain.version, ""},
        .components = software_of(session, {&package.components}),
        .dependencies = software_of(session, {&session.round().build_dependencies, &package.dependencies}),
        .loaded = session.variables.base(),
        .toolchainopts = unit.parameter("toolchainopts").entries(),
        .arch = cpu.arch,
        .cpu_vendor = cpu.vendor,
        .microarchitecture = cpu.microarchitecture,
        .settings = &session.job.settings};
    if (package.toolchain_module)
        inputs.toolchain.root = root_of(*package.toolchain_module, session.job.settings, inputs.loaded);
    // What is not installed yet is taken to have the usual folders.
    inputs.exists = [&](const std::string& path) {
        const std::optional<look::PathType> type = session.executor.ask(look::FileType{{path}});
        return type ? type != look::PathType::none : !path.ends_with("64");
    };
    session.toolchain = toolchain::build_environment(session.resources.definitions().require(package.toolchain.name),
                                                     session.resources.parts(), inputs);
    for (const Finding& finding : session.toolchain.findings)
        unit.report(finding.severity, finding.id, finding.message, "toolchainopts");
    unit.refresh_templates();
}

void prepare_environment(Runner& runner, Unit& package) {
    runner.perform(package, load_dependencies(package));
    check_loaded(package);
    settle_toolchain(package);
    set_bundled_cuda_templates(package);
    Actions actions;
    for (const std::string& name : package.parameter("unwanted_env_vars").texts()) {
        actions.push_back({.kind = action::UnsetVariable{{name, "", action::Lifetime::package}}, .by = "recipe"});
    }
    announce_foreign_software(package, actions);
    add_toolchain_variables(package, actions);
    add_rpath_wrappers(package, actions);
    runner.perform(package, std::move(actions));
}

Actions rule_variables(Unit& unit) {
    Actions actions;
    for (const resolve::Effect* effect : unit.own_effects()) {
        for (const auto& [name, value] : effect->build.environment) {
            const action::OnVariable change{name, value ? unit.expand(*value).as_text() : "",
                                            unit.parent ? action::Lifetime::unit : action::Lifetime::package};
            actions.push_back(
                {.kind = value ? action::Kind(action::SetVariable{change}) : action::UnsetVariable{change},
                 .why = effect->why,
                 .by = effect->author(),
                 .given = {{"name", {}}, {"value", {}}}});
        }
    }
    return actions;
}

}  // namespace blocksmith::engine
