#include "rules/facts.hpp"

#include "recipe/core.hpp"
#include "recipe/parameters.hpp"
#include "system/files.hpp"

namespace blocksmith::rules {
namespace {

/// A host gives 0 or empty text for what is not known, and that must not count as "less than".
Value if_known(Value value) {
    return value.truthy() ? std::move(value) : Value();
}

Value describe_gpu(const host::Gpu& gpu) {
    const bool is_amd = gpu.vendor == "amd";
    return Dict{{"vendor", gpu.vendor},
                {"name", if_known(gpu.name)},
                {is_amd ? "target" : "compute_capability", if_known(gpu.compute_capability)},
                {"memory_mib", if_known(gpu.memory_mib)},
                {"driver", if_known(gpu.driver)}};
}

Value describe_hardware(const host::Host& host) {
    const host::Cpu& cpu = host.cpu;
    Strings compatible = cpu.ancestors;
    compatible.insert(compatible.begin(), cpu.microarchitecture);
    List gpus;
    for (const host::Gpu& gpu : host.gpus) gpus.push_back(describe_gpu(gpu));
    return Dict{{"host", Dict{{"name", host.name}, {"cores", host.cores}, {"memory_mib", if_known(host.memory_mib)}}},
                {"os", Dict{{"name", if_known(host.os.name)}, {"version", if_known(host.os.version)}}},
                {"cpu", Dict{{"arch", cpu.arch},
                             {"vendor", if_known(cpu.vendor)},
                             {"model", if_known(cpu.model)},
                             {"microarchitecture", if_known(cpu.microarchitecture)},
                             {"compatible_with", compatible},
                             {"features", cpu.features}}},
                {"gpu", gpus}};
}

const Value& written_or_default(const Dict& parameters, const std::string& name) {
    const Value& value = recipe::value_or_default(parameters, name);
    return value.is_none() ? recipe::core::local_variables(parameters)[name] : value;
}

}  // namespace

std::vector<WrittenDependency> written_dependencies(const Dict& parameters) {
    std::vector<WrittenDependency> all;
    const auto add = [&](const recipe::Dependencies& dependencies, bool build_only) {
        for (const recipe::Dependency& item : dependencies) {
            const std::size_t slash = item.external ? item.name.find('/') : std::string::npos;
            all.push_back({item.name.substr(0, slash),
                           slash == std::string::npos ? item.version : item.name.substr(slash + 1), build_only,
                           item.external});
        }
    };
    add(recipe::dependencies_of(parameters), false);
    for (const recipe::Dependencies& round : recipe::build_dependencies_of(parameters)) add(round, true);
    return all;
}

const Value& SiteFacts::hardware() const {
    const std::lock_guard lock(mutex_);
    if (hardware_.is_none()) hardware_ = describe_hardware(context_.host());
    return hardware_;
}

Strings SiteFacts::easyblocks(const std::string& easyblock, const std::string& software,
                              const std::string& version) const {
    const std::lock_guard lock(mutex_);
    const Strings key{easyblock, easyblock.empty() ? software : "", version};
    if (const auto known = easyblocks_.find(key); known != easyblocks_.end()) return known->second;
    return easyblocks_[key] = context_.easyblocks(easyblock, software, version);
}

const recipe::Templates& Facts::templates() const {
    if (templates_) return *templates_;
    recipe::TemplateContext context = site_.context().templates;
    for (const WrittenDependency& item : written_dependencies(parameters_))
        context.dependencies.emplace_back(item.name, item.version);
    for (const resolve::Dependency& component : components_)
        context.dependencies.emplace_back(component.name, component.version);
    // A dependency's version may be a template itself.
    const recipe::Templates first = recipe::templates_of(parameters_, context);
    for (auto& [name, version] : context.dependencies) version = recipe::expand_text(version, first);
    return templates_.emplace(recipe::templates_of(parameters_, context));
}

std::string Facts::expanded(const Value& text) const {
    const std::string raw = text.text_or();
    return contains(raw, "%(") ? recipe::expand_text(raw, templates()) : raw;
}

Dict Facts::part_parameters() const {
    const Dict alone{{part_.list(), List{*part_.item}}};
    if (part_.is_extension)
        return recipe::extension_parameters(parameters_, templates(),
                                            recipe::extensions_of(alone, templates()).front());
    // The bundle acts on these itself, so a rule that adds to a component's must not copy them.
    Dict bundle = parameters_;
    for (const char* name : {"postinstallcmds", "postinstallmsgs", "sanity_check_commands", "sanity_check_paths"})
        bundle.erase(name);
    return recipe::component_parameters(bundle, recipe::components_of(alone, templates()).front());
}

Value Facts::parameter(const std::string& name) const {
    if (!in_place_of_package_) {
        Value written = written_or_default(parameters_, name);
        // The templates take a sixth of the time of resolving a recipe, and most values use none.
        const bool may_have_templates =
            written.is_text() ? contains(written.as_text(), "%") : written.is_list() || written.is_dict();
        return may_have_templates ? recipe::expand(written, templates()) : std::move(written);
    }
    const Dict own = part_parameters();
    return recipe::expand(written_or_default(own, name), recipe::child_templates(templates(), own));
}

List Facts::dependencies() const {
    List all;
    const auto add = [&](const std::string& raw_name, const std::string& version, bool build_only) {
        const std::string name = expanded(raw_name);
        all.emplace_back(Dict{{"name", name == "CUDAcore" ? Value(Strings{name, "CUDA"}) : Value(name)},
                              {"version", expanded(version)},
                              {"build_only", build_only}});
    };
    for (const WrittenDependency& item : written_dependencies(parameters_)) {
        if (item.external || !site_.filter().matches(expanded(item.name), expanded(item.version)))
            add(item.name, item.version, item.build_only);
    }
    const recipe::ToolchainName toolchain = recipe::toolchain_of(parameters_);
    if (!toolchain.is_system()) add(toolchain.name, toolchain.version, false);
    for (const resolve::Dependency& component : components_) {
        if (!component.filtered) add(component.name, component.version, false);
    }
    return all;
}

Value Facts::written_easyblock() const {
    if (!in_place_of_package_) return recipe::core::easyblock(parameters_);
    const Value own = parameter("easyblock");
    return own.is_text() || !part_.is_extension ? own : recipe::core::exts_classmap(parameters_)[get("name").as_text()];
}

Strings Facts::easyblocks() const {
    const std::string name = get("name").as_text();
    const std::string version = get("version").as_text();
    Strings names = site_.easyblocks(written_easyblock().text_or(), name, version);
    const Value& fallback = parameters_[part_.is_extension ? "exts_defaultclass" : "default_easyblock"];
    if (names.empty() && in_place_of_package_ && fallback.is_text()) {
        return site_.easyblocks(fallback.as_text(), name, version);
    }
    return names;
}

Value Facts::get(const std::string& key, const std::string& detail) const {
    const Context& context = site_.context();
    if (key == "name" || key == "version")
        return expanded(in_place_of_package_ ? (*part_.item)[key] : parameters_[key]);
    if (key == "versionsuffix") return expanded(parameters_[key]);
    if (key == "parameter") return parameter(detail);
    if (key == "dependency") return dependencies();
    if (key == "easyblock") return easyblocks();
    if (key == "setting") return context.settings.value(setting_named(detail));
    if (key == "installpath") return context.settings.install_path();
    if (key == "environment") {
        const auto found = context.environment.find(detail);
        return found == context.environment.end() ? Value() : Value(found->second);
    }
    if (key == "toolchain") {
        const recipe::ToolchainName toolchain = recipe::toolchain_of(parameters_);
        return Dict{{"name", toolchain.name}, {"version", expanded(toolchain.version)}};
    }
    if (key == "extension" || key == "component") {
        if (!part_.item || key != part_.kind()) return {};
        return Dict{{"name", expanded(recipe::core::name(*part_.item))},
                    {"version", expanded(recipe::core::version(*part_.item))}};
    }
    const Value& part = site_.hardware()[key];
    return detail.empty() ? part : part[detail];
}

}  // namespace blocksmith::rules
