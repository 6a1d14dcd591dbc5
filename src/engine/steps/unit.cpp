#include "engine/steps/unit.hpp"

#include "engine/steps/base_steps.hpp"
#include "engine/steps/queries.hpp"
#include "engine/steps/shell_templates.hpp"
#include "recipe/parameters.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::engine {
namespace {

const plugins::Block& choose_easyblock(const plugins::Catalog& catalog, const std::string& named,
                                       const std::string& software, const std::string& version,
                                       const std::string& fallback) {
    if (!named.empty()) return catalog.named(named, version);
    if (const plugins::Block* own = catalog.for_software(software, version)) return *own;
    if (!fallback.empty()) return catalog.named(fallback, version);
    throw Error::input("there is no easyblock for " + software + ", and the recipe names none")
        .with_suggestion(R"(set easyblock = "ConfigureMake" or another one that 'blocksmith easyblocks' lists)");
}

plugins::Lineage lineage_of(const Unit& unit, const std::string& fallback) {
    const plugins::Catalog& catalog = unit.session.resources.registry().catalog;
    return catalog.lineage(
        choose_easyblock(catalog, unit.parameters["easyblock"].text_or(), unit.name, unit.version, fallback),
        unit.version);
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
    const auto own = [&](const std::string& name) {
        const std::string setting = replace_all(name, "_", "-");
        const bool is_given = find_setting(setting) && unit.session.job.settings.flag(setting);
        return unit.is_own(name) && !is_given ? unit.parameters[name].texts() : Strings();
    };
    const recipe::TemplateContext context{.cuda_compute_capabilities = own("cuda_compute_capabilities"),
                                          .amdgcn_capabilities = own("amdgcn_capabilities")};
    return context.cuda_compute_capabilities.empty() && context.amdgcn_capabilities.empty() ? Dict()
                                                                                            : gpu_templates(context);
}

// Without a list from the command line or the recipe, a build is for the GPUs of its host.
Dict host_gpu_templates(const Session& session) {
    recipe::TemplateContext context;
    for (const host::Gpu& gpu : session.job.host.gpus) {
        Strings& capabilities =
            gpu.vendor == "nvidia" ? context.cuda_compute_capabilities : context.amdgcn_capabilities;
        if (!gpu.compute_capability.empty() && !contains(capabilities, gpu.compute_capability))
            capabilities.push_back(gpu.compute_capability);
    }
    return gpu_templates(context);
}

// A recipe's leftovers do no harm, but a site's rule is there to change something.
bool says_no_effect(const std::string& id) {
    return contains(Strings{"unused-parameter", "ignored-parameter", "unknown-parameter", "ignored-toolchainopt"}, id);
}

std::string rule_behind(const Unit& unit, std::string_view parameter) {
    for (const Value* effect : unit.own_effects()) {
        if (!(*effect)["shipped"].truthy() && contains((*effect)["changed"].texts(), parameter))
            return (*effect)["rule"].as_text();
    }
    return {};
}

}  // namespace

const Strings& iterated_parameters() {
    static const Strings names = {"preconfigopts", "configopts",     "prebuildopts",
                                  "buildopts",     "preinstallopts", "installopts"};
    return names;
}

Unit::Unit(Session& session, Dict parameters, Kind kind, const Unit* parent, const std::string& default_easyblock)
    : session(session),
      kind(kind),
      parent(parent),
      parameters(std::move(parameters)),
      name(parent ? this->parameters["name"].as_text() : session.job.package.name),
      version(parent ? this->parameters["version"].text_or() : session.job.package.version),
      chain(session.resources.registry(), lineage_of(*this, default_easyblock), *this),
      start_dir(session.layout.build_dir),
      working_dir(session.layout.build_dir) {
    // The file read these names again, so they are local variables unless the easyblock takes them.
    const Value locals = this->parameters["local_variables"];
    for (const auto& [local, value] : locals.entries()) {
        if (!parent && chain.declaration(local)) this->parameters.set(local, value);
    }
    refresh_templates();
}

void Unit::refresh_templates() {
    if (parent) {
        templates = recipe::child_templates(parent->templates, parameters);
        templates.update(own_gpu_templates(*this));
    } else {
        templates = host_gpu_templates(session);
        templates.update(session.round().templates);
        templates.update({{"installdir", session.layout.place.install_dir}, {"builddir", session.layout.build_dir}});
        if (!session.toolchain.mpi_cmd_prefix.empty())
            templates.set("mpi_cmd_prefix", session.toolchain.mpi_cmd_prefix);
    }
    templates.update({{"start_dir", start_dir}, {"parallel", std::to_string(parallel)}});
    templates.update(extra_templates);
}

Value Unit::declaration(std::string_view parameter) const {
    if (const Value* declared = chain.declaration(parameter)) return *declared;
    const recipe::Parameter* core = recipe::find_core_parameter(parameter);
    if (!core) return {};
    return Dict{{"type", core->type}, {"default", core->default_value}, {"shell", is_core_command(parameter)}};
}

Value Unit::unexpanded(std::string_view name) const {
    const Value* value =
        session.iteration < iterations.size() ? iterations[session.iteration].as_dict().find(name) : nullptr;
    if (!value) value = parameters.find(name);
    if (!value) return declaration(name)["default"];
    if (!value->is_list() || !contains(iterated_parameters(), name)) return *value;
    return session.iteration < value->as_list().size() ? value->as_list()[session.iteration] : "";
}

Value Unit::parameter(std::string_view name) {
    const Value declared = declaration(name);
    if (declared.is_none() && !chain.overrides().contains(name)) {
        throw Error::failure("no easyblock of " + this->name + " declares the parameter '" + std::string(name) + "'");
    }
    read_names.emplace(name);
    if (const Value* given = chain.overrides().find(name)) return *given;
    const Value value = unexpanded(name);
    return expand(declared["shell"].truthy() ? with_quoted_paths(value, templates) : value, name);
}

Value Unit::expand(const Value& value, std::string_view parameter) const {
    Strings unresolved;
    Value expanded = recipe::expand(value, templates, &unresolved);
    for (const std::string& missing : unresolved) {
        // The toolchain is not set up yet when these two run.
        const bool is_early = session.step == "amend" || session.step == "check";
        if (is_early && contains(recipe::build_time_template_names(), missing)) continue;
        const bool exists = contains(recipe::known_template_names(), missing);
        const std::string hint = missing.starts_with("cuda_") && exists ? "give --cuda-compute-capabilities or --host"
                                 : exists                               ? ""
                                          : did_you_mean(missing, recipe::known_template_names());
        report(Severity::error, "unknown-template",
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
    if (const std::string rule =
            severity == Severity::error || !says_no_effect(id) ? "" : rule_behind(*this, parameter);
        !rule.empty()) {
        return report(Severity::error, "rule-not-applied", "the rule " + rule + " cannot be applied: " + message,
                      parameter);
    }
    if (parent && !parameter.empty() && !contains(own_names, parameter) && parent->parameters.contains(parameter)) {
        return parent->report(severity, id, message, parameter);
    }
    List place = path;
    if (!parameter.empty()) place.emplace_back(parameter);
    session.journal.report(severity, id, parent ? label() + ": " + message : message,
                           parameter.empty() ? List() : place);
}

bool Unit::is_own(std::string_view parameter) const {
    return !parent || contains(own_names, parameter) || contains(shared_names, parameter);
}

std::vector<const Value*> Unit::own_effects() const {
    std::vector<const Value*> found;
    for (const Value& effect : session.job.package.edits["effects"].items()) {
        const bool is_on_child = effect["extension"].is_text() || effect["component"].is_text();
        if (parent ? effect[kind_name()] == name : !is_on_child) found.push_back(&effect);
    }
    return found;
}

std::vector<const Value*> Unit::effects() const {
    std::vector<const Value*> all = parent ? parent->own_effects() : std::vector<const Value*>();
    for (const Value* effect : own_effects()) all.push_back(effect);
    return all;
}

const char* Unit::kind_name() const {
    return kind == Kind::package ? "package" : kind == Kind::component ? "component" : "extension";
}

std::string Unit::label() const {
    return parent ? kind_name() + (" " + name) : "";
}

Value Unit::answer(const Value& query, const std::string& asker) {
    return answer_query(*this, query, asker);
}

List Unit::base_step(const std::string& step) {
    return base_actions(*this, step);
}

}  // namespace blocksmith::engine
