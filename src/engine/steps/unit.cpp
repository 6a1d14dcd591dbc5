#include "engine/steps/unit.hpp"

#include "engine/steps/base_steps.hpp"
#include "engine/steps/shell_templates.hpp"
#include "recipe/parameters.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <unordered_map>

namespace blocksmith::engine {
namespace {

plugins::Lineage lineage_of(const Unit& unit, const std::string& fallback) {
    const plugins::Catalog& catalog = unit.session.resources.registry.catalog;
    const std::string named = recipe::core::easyblock(unit.parameters).text_or();
    const plugins::Block* block =
        named.empty() ? catalog.for_software(unit.name, unit.version) : &catalog.named(named, unit.version);
    if (!block && fallback.empty()) {
        throw Error::input("there is no easyblock for " + unit.name + ", and the recipe names none")
            .with_suggestion(R"(set easyblock = "ConfigureMake" or another one that 'blocksmith easyblocks' lists)");
    }
    return catalog.lineage(block ? *block : catalog.named(fallback, unit.version), unit.version);
}

bool is_core_command(std::string_view name) {
    static const Strings others = {"pretestopts", "testopts", "runtest", "postinstallcmds", "sanity_check_commands"};
    return contains(iterated_parameters(), name) || contains(others, name);
}

Dict gpu_templates(const recipe::TemplateContext& context) {
    Dict templates;
    for (const auto& [name, value] : recipe::templates_of({{"name", "gpu"}, {"version", "0"}}, context)) {
        if (name.starts_with("cuda_") || name.starts_with("amdgcn_")) templates.append(name, value);
    }
    return templates;
}

// A component or extension may have lists of its own. The command line wins over them too.
Dict own_gpu_templates(const Unit& unit) {
    const auto own = [&](std::string_view name, SettingKey option) {
        return unit.is_own(name) && !unit.session.settings.has(option) ? unit.parameters[name].texts() : Strings();
    };
    const recipe::TemplateContext context{
        .cuda_compute_capabilities = own("cuda_compute_capabilities", setting::cuda_compute_capabilities),
        .amdgcn_capabilities = own("amdgcn_capabilities", setting::amdgcn_capabilities)};
    return context.cuda_compute_capabilities.empty() && context.amdgcn_capabilities.empty() ? Dict()
                                                                                            : gpu_templates(context);
}

// Without a list from the command line or the recipe, a build is for the GPUs of its host.
Dict host_gpu_templates(const Session& session) {
    recipe::TemplateContext context;
    for (const host::Gpu& gpu : session.job.host.gpus) {
        Strings& capabilities =
            gpu.vendor == "nvidia" ? context.cuda_compute_capabilities : context.amdgcn_capabilities;
        if (!gpu.compute_capability.empty()) add_once(capabilities, gpu.compute_capability);
    }
    return gpu_templates(context);
}

// A recipe's leftovers do no harm, but a site's rule is there to change something.
std::string rule_behind(const Unit& unit, const std::string& id, std::string_view parameter) {
    static const Strings no_effect{"unused-parameter", "ignored-parameter", "unknown-parameter",
                                   "ignored-toolchainopt"};
    if (!contains(no_effect, id)) return {};
    for (const resolve::Effect* effect : unit.own_effects()) {
        if (!effect->shipped && contains(effect->changed, parameter)) return effect->rule;
    }
    return {};
}

}  // namespace

const Strings& iterated_parameters() {
    static const Strings names = {"preconfigopts", "configopts",     "prebuildopts",
                                  "buildopts",     "preinstallopts", "installopts"};
    return names;
}

Unit::Unit(Session& session, Dict parameters, UnitKind kind, Unit* parent, const std::string& default_easyblock)
    : session(session),
      kind(kind),
      parent(parent),
      parameters(std::move(parameters)),
      name(parent ? recipe::core::name(this->parameters).as_text() : session.package.name),
      version(parent ? recipe::core::version(this->parameters).text_or() : session.package.version),
      chain(session.resources.registry, lineage_of(*this, default_easyblock), *this),
      start_dir(session.layout.build_dir),
      current_dir(session.layout.build_dir),
      host_gpu_templates_(parent ? Dict() : host_gpu_templates(session)) {
    // The file read these names again, so they are local variables unless the easyblock takes them.
    const Dict locals = recipe::core::local_variables(this->parameters).entries();  // a copy, since they grow
    for (const auto& [local, value] : locals) {
        if (!parent && chain.find_parameter(local)) this->parameters.set(local, value);
    }
    refresh_templates();
}

void Unit::refresh_templates() {
    if (parent) {
        templates = recipe::child_templates(parent->templates, parameters);
        templates.update(own_gpu_templates(*this));
    } else {
        templates = host_gpu_templates_;
        templates.update(session.round().templates);
        templates.update({{"installdir", session.install_dir}, {"builddir", session.layout.build_dir}});
        if (!session.toolchain.mpi_cmd_prefix.empty())
            templates.set("mpi_cmd_prefix", session.toolchain.mpi_cmd_prefix);
    }
    templates.update({{"start_dir", start_dir}, {"parallel", std::to_string(parallel)}});
    templates.update(extra_templates);
}

const ParameterDeclaration* Unit::declaration(std::string_view parameter) const {
    static const auto core = [] {
        std::unordered_map<std::string_view, ParameterDeclaration> all;
        for (const recipe::Parameter& each : recipe::core_parameters())
            all[each.name] = {.default_ = each.default_value, .shell = is_core_command(each.name)};
        return all;
    }();
    if (const ParameterDeclaration* declared = chain.find_parameter(parameter)) return declared;
    const auto found = core.find(parameter);
    return found == core.end() ? nullptr : &found->second;
}

Value Unit::unexpanded(std::string_view name) const {
    const Value* value = session.iteration < iterations.size() ? iterations[session.iteration].find(name) : nullptr;
    if (!value) value = parameters.find(name);
    if (!value) {
        if (const ParameterDeclaration* declared = declaration(name)) return declared->default_;
        throw Error::failure("no easyblock of " + this->name + " declares the parameter '" + std::string(name) + "'");
    }
    if (!value->is_list() || !contains(iterated_parameters(), name)) return *value;
    return session.iteration < value->as_list().size() ? value->as_list()[session.iteration] : "";
}

void Unit::set_parameter(const std::string& name, const Value& value) {
    for (Unit& child : children) {
        const bool follows = !child.is_own(name) && child.parameters[name] == parameters[name];
        if (follows && child.kind == UnitKind::extension && child.declaration(name) &&
            contains(iterated_parameters(), name))
            child.set_parameter(name, value);
    }
    note_read(name);  // hooks edit every package alike, whatever its easyblock reads
    if (parent && !is_own(name)) own_names.push_back(name);
    Value* rounds = contains(iterated_parameters(), name) ? parameters.find(name) : nullptr;
    if (session.iteration < iterations.size() && iterations[session.iteration].contains(name)) {
        iterations[session.iteration].set(name, value);
    } else if (rounds && rounds->is_list() && session.iteration < rounds->as_list().size()) {
        rounds->as_list()[session.iteration] = value;
    } else {
        parameters.set(name, value);
    }
}

void Unit::set_parallel(int jobs) {
    parallel = std::clamp(jobs, 1, std::max(parallel, session.job.node.cores));
    refresh_templates();
    for (Unit& child : children) child.set_parallel(std::min(child.parallel, parallel));
}

void Unit::set_setting(SettingKey key, const Value& value) {
    session.settings.set(key, value);
    if (key == setting::parallel && value.truthy()) set_parallel(static_cast<int>(value.as_integer()));
    if (key == setting::cuda_compute_capabilities)
        extra_templates.update(gpu_templates({.cuda_compute_capabilities = value.texts()}));
    if (key == setting::amdgcn_capabilities)
        extra_templates.update(gpu_templates({.amdgcn_capabilities = value.texts()}));
    refresh_templates();
}

Value Unit::parameter(std::string_view name) {
    const ParameterDeclaration* declared = declaration(name);
    if (!declared && !chain.overrides().contains(name))
        throw Error::failure("no easyblock of " + this->name + " declares the parameter '" + std::string(name) + "'");
    note_read(name);
    if (const Value* given = chain.overrides().find(name)) return *given;
    Value value = unexpanded(name);
    if (!value.truthy()) return value;
    if (declared->shell) value = with_quoted_paths(value, templates);
    return expand(value, name);
}

void Unit::note_read(std::string_view parameter) {
    if (!contains(read_names, parameter)) read_names.emplace_back(parameter);
}

Value Unit::expand(const Value& value, std::string_view parameter) const {
    Strings unresolved;
    Value expanded = recipe::expand(value, templates, &unresolved);
    for (const std::string& missing : unresolved) {
        // The toolchain is not set up yet when these two run.
        const bool is_early = session.step == StepName::amend || session.step == StepName::check;
        if (is_early && contains(recipe::build_time_template_names(), missing)) continue;
        const bool exists = contains(recipe::known_template_names(), missing);
        const std::string hint = !exists                        ? did_you_mean(missing, recipe::known_template_names())
                                 : missing.starts_with("cuda_") ? "give --cuda-compute-capabilities or --host"
                                 : missing.starts_with("amdgcn_") ? "give --amdgcn-capabilities or --host"
                                                                  : "";
        error("unknown-template",
              "the template %(" + missing + ")s " + (exists ? "has no value here" : "does not exist") +
                  (hint.empty() ? "" : "; " + hint),
              parameter);
    }
    return expanded;
}

Dict Unit::expanded(const Strings& names) {
    Dict values;
    for (const std::string& parameter : names) {
        if (parameters.contains(parameter)) values.append(parameter, this->parameter(parameter));
    }
    return values;
}

void Unit::report(Severity severity, const std::string& id, const std::string& message,
                  std::string_view parameter) const {
    if (const std::string rule = rule_behind(*this, id, parameter); severity != Severity::error && !rule.empty())
        return error("rule-not-applied", "the rule " + rule + " cannot be applied: " + message, parameter);
    if (parent && !parameter.empty() && !contains(own_names, parameter) && parent->parameters.contains(parameter))
        return parent->report(severity, id, message, parameter);
    List place = path;
    if (!parameter.empty()) place.emplace_back(parameter);
    session.transcript.report(severity, id, parent ? label() + ": " + message : message,
                              parameter.empty() ? List() : place);
}

std::vector<const resolve::Effect*> Unit::own_effects() const {
    std::vector<const resolve::Effect*> found;
    for (const resolve::Effect& effect : session.package.edits.effects) {
        const std::string& child = kind == UnitKind::extension ? effect.extension : effect.component;
        if (parent ? child == name : effect.child().empty()) found.push_back(&effect);
    }
    return found;
}

std::vector<const resolve::Effect*> Unit::effects() const {
    std::vector<const resolve::Effect*> all = parent ? parent->own_effects() : std::vector<const resolve::Effect*>();
    append(all, own_effects());
    return all;
}

StepPlace Unit::place() const {
    const auto name_if = [&](UnitKind wanted) { return kind == wanted ? std::optional(name) : std::nullopt; };
    return {name_if(UnitKind::extension), name_if(UnitKind::component), session.iteration};
}

bool Unit::handles(StepName step) const {
    return std::ranges::any_of(chain.lineage(),
                               [&](auto* block) { return contains(block->steps, traits_of(step).name); });
}

List Unit::base_step(const std::string& step) {
    return to_plugin(base_actions(*this, decode<StepName>(step)));
}

}  // namespace blocksmith::engine
