#include "recipe/parameters.hpp"
#include "resolve/hierarchy.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>

namespace blocksmith::resolve {
namespace {

using recipe::ToolchainName;

Identity identity_of(const Dependency& dependency) {
    return {dependency.name, dependency.version, "", dependency.versionsuffix, dependency.toolchain, dependency.hidden};
}

/// Makes one package. Its steps are in the order of run().
class Resolution {
public:
    explicit Resolution(const Resolver& resolver) : resolver_(resolver), options_(resolver.options()) {}

    /// As far as its module's name, which needs no dependency to be settled.
    Package& name(recipe::Recipe recipe, bool hidden) {
        package_.recipe = std::move(recipe);
        const ToolchainName written = recipe::toolchain_of(parameters());
        settle_toolchain();
        if (options_.edit) package_.edits = options_.edit(package_.recipe, package_.components);
        if (recipe::toolchain_of(parameters()) != written) settle_toolchain();

        run_ = recipe::dependencies_of(parameters());
        rounds_ = recipe::build_dependencies_of(parameters());
        iterates_ = recipe::iterates_build_dependencies(parameters());
        package_.templates = templates_with(run_, iterates_ ? recipe::Dependencies() : rounds_.front());
        name_package(hidden);
        return package_;
    }

    Package run(recipe::Recipe recipe, bool hidden) {
        name(std::move(recipe), hidden);
        if (options_.scheme == Scheme::site) {
            const WayToLevel& way = resolver_.way_to(package_);
            package_.implied = way.implied;
            // The module must be loaded for its checks, whoever opens its level for users.
            if (!way.is_open) package_.placement.entry_levels.push_back(package_.placement.level);
        }
        package_.dependencies.reserve(run_.size());
        for (const recipe::Dependency& item : run_) package_.dependencies.push_back(settle(item, package_.templates));
        const std::vector<recipe::Dependencies> multi = recipe::multi_dependencies_of(parameters());
        for (const recipe::Dependencies& round : rounds_) {
            Iteration& iteration = package_.iterations.emplace_back();
            iteration.build_dependencies.reserve(round.size());
            iteration.multi_count = multi.empty() ? 0 : multi.front().size();
            iteration.templates = iterates_ ? templates_with(run_, round) : package_.templates;
            iteration.templates.set("module_name", package_.short_name());
            for (const recipe::Dependency& item : round) {
                const Dependency& added = iteration.build_dependencies.emplace_back(settle(item, iteration.templates));
                if (std::ranges::count(package_.build_dependencies, added.module, &Dependency::module) == 0)
                    package_.build_dependencies.push_back(added);
            }
        }
        return std::move(package_);
    }

private:
    const Dict& parameters() const { return package_.recipe.parameters; }
    Position place_of(const char* parameter) const { return package_.recipe.position_of({parameter}); }

    void add_finding(Finding finding) { add_unless_said(package_.findings, std::move(finding)); }

    /// Expands text that becomes part of a module's name.
    static std::string expanded(const std::string& text, const recipe::Templates& templates, const Position& position) {
        if (!contains(text, "%(")) return text;
        Strings unresolved;
        std::string result = recipe::expand_text(text, templates, &unresolved);
        if (unresolved.empty()) return result;
        throw Error::input("'" + text + "' is part of a module's name, but %(" + unresolved[0] + ")s has no value here",
                           position)
            .with_suggestion(contains(recipe::known_template_names(), unresolved[0])
                                 ? "add the dependency or the setting that gives it"
                                 : did_you_mean(unresolved[0], recipe::known_template_names()));
    }

    bool is_defined(const ToolchainName& toolchain, const Position& position) {
        const auto error = catch_error([&] { resolver_.definitions().require(toolchain.name); });
        if (error)
            add_finding({Severity::error, "unknown-toolchain", error->message + "; " + error->suggestion, position});
        return !error;
    }

    void settle_toolchain() {
        ToolchainName& toolchain = package_.toolchain = recipe::toolchain_of(parameters());
        package_.toolchain_module.reset();
        package_.components.clear();
        package_.findings.clear();
        hierarchy_.clear();
        level_ = {};
        if (toolchain.is_system()) return;

        const Position position = place_of("toolchain");
        if (contains(toolchain.version, "%("))
            toolchain.version =
                expanded(toolchain.version, templates_with(recipe::dependencies_of(parameters()), {}), position);
        check_identity({toolchain.name, toolchain.version}, position);
        Dependency module = toolchain_dependency(resolver_, toolchain);
        module.position = position;
        hierarchy_ = {{toolchain.name, toolchain.version}};
        if (is_defined(toolchain, position)) {
            append(package_.findings, resolver_.definitions().require(toolchain.name).findings);
            check_available(module);
            const ToolchainFacts& facts = resolver_.facts_of(toolchain);
            package_.components = facts.components;
            hierarchy_ = facts.hierarchy;
            level_ = facts.level;
            for (const Finding& finding : facts.findings)
                add_finding({finding.severity, finding.id, finding.message, position});
        }
        package_.toolchain_module = std::move(module);
    }

    recipe::Templates templates_with(const recipe::Dependencies& run, const recipe::Dependencies& build) const {
        recipe::TemplateContext context = options_.templates;
        if (Strings own = capabilities_by_rule(package_); !own.empty())
            context.cuda_compute_capabilities = std::move(own);
        if (package_.edits.replaces_capabilities) context.amdgcn_capabilities.clear();  // the recipe has them now
        const auto add = [&](const auto& dependency) {
            if (!dependency.version.empty()) context.dependencies.emplace_back(dependency.name, dependency.version);
        };
        context.dependencies.reserve(run.size() + build.size() + package_.components.size());
        for (const recipe::Dependencies* list : {&run, &build}) {
            for (const recipe::Dependency& item : *list) {
                item.external ? add(external_dependency(item.name)) : add(item);
            }
        }
        for (const Dependency& component : package_.components) add(component);
        recipe::Templates templates = recipe::templates_of(parameters(), context);

        // A dependency's version may be a template itself, and %(pyshortver)s is cut from the expanded one.
        bool changed = false;
        for (auto& [name, version] : context.dependencies) {
            if (!contains(version, "%(")) continue;
            version = recipe::expand_text(version, templates);
            changed = true;
        }
        if (changed) return recipe::templates_of(parameters(), context);
        return templates;
    }

    void name_package(bool hidden) {
        const auto text_of = [&](const char* parameter) {
            const std::string text = parameters()[parameter].text_or();
            return contains(text, "%(") ? expanded(text, package_.templates, place_of(parameter)) : text;
        };
        Identity identity{text_of("name"),          text_of("version"),
                          text_of("versionprefix"), text_of("versionsuffix"),
                          package_.toolchain,       hidden || recipe::core::hidden(parameters()).truthy()};
        check_identity({identity.name, "0"}, place_of("name"));
        check_identity({identity.name, identity.version}, place_of("version"));
        check_identity(identity, place_of(identity.versionprefix.empty() ? "versionsuffix" : "versionprefix"));
        package_.name = identity.name;
        package_.version = identity.version;
        package_.versionsuffix = identity.versionsuffix;
        package_.hidden = identity.hidden;
        package_.install_subdir = identity.install_subdir();
        Identity renamed = identity;
        if (std::string other = text_of("modaltsoftname"); !other.empty()) {
            renamed.name = std::move(other);
            check_identity(renamed, place_of("modaltsoftname"));
        }
        Naming naming = options_.scheme == Scheme::site ? site_naming(identity, renamed.name) : own_naming(renamed);
        package_.module = std::move(naming.module);
        package_.placement = std::move(naming.placement);
        append(package_.findings, std::move(naming.findings));
        package_.templates.set("module_name", package_.short_name());
    }

    Naming site_naming(const Identity& identity, const std::string& other_name) const {
        NamingSubject subject = subject_of(resolver_, identity);
        subject.other_name = other_name;
        subject.package = &package_;
        return options_.site_scheme.name(subject);
    }

    Naming own_naming(const Identity& identity) {
        Naming naming = resolver_.naming_of(identity);
        Placement& placement = naming.placement;
        if (options_.scheme == Scheme::flat) {
            placement.link_directory = recipe::value_or_default(parameters(), "moduleclass").text_or();
            return naming;
        }
        placement.entry_levels = {core_level};
        placement.loads_components = true;
        package_.implied = level_.implied;
        const std::string version = identity.versionprefix + identity.version + identity.versionsuffix;
        std::string opened;
        const auto error = catch_error([&] { opened = level_opened_by(package_, version, level_); });
        if (error) add_finding({Severity::error, "no-level", error->message, place_of("moduleclass")});
        if (!opened.empty()) placement.opened_levels = placement.user_levels = {opened};
        return naming;
    }

    Dependency external_dependency(const std::string& module) const {
        Dependency dependency{.module = module, .external = true, .hidden = base_name(module).starts_with(".")};
        dependency.metadata = resolver_.externals().metadata_of(module);
        const ExternalMetadata& metadata = dependency.metadata;
        dependency.name = metadata.names.empty() ? module.substr(0, module.find('/')) : metadata.names.front();
        if (!metadata.versions.empty()) dependency.version = metadata.versions.front();
        return dependency;
    }

    Dependency settle(const recipe::Dependency& item, const recipe::Templates& templates) {
        const Position position = package_.recipe.position_of(item.path);
        const auto text = [&](const std::string& raw) { return expanded(raw, templates, position); };
        Dependency dependency = item.external ? external_dependency(text(item.name)) : Dependency{text(item.name)};
        dependency.position = position;
        if (item.external) {
            check_module_name(dependency.module, position);
            check_available(dependency);
            return dependency;
        }
        dependency.version = text(item.version);
        dependency.versionsuffix = text(item.versionsuffix);
        dependency.hidden = item.hidden || contains(options_.hide_deps, dependency.name);
        dependency.filtered = resolver_.filter().matches(dependency.name, dependency.version);
        dependency.toolchain = item.toolchain ? ToolchainName{text(item.toolchain->name), text(item.toolchain->version)}
                                              : ToolchainName{package_.toolchain.name, package_.toolchain.version};
        Identity identity = identity_of(dependency);
        check_identity(identity, position);
        if (!item.toolchain && !dependency.filtered && !package_.toolchain.is_system())
            identity.toolchain = dependency.toolchain = choose_toolchain(identity);

        // GCC has GCCcore as a dependency: left visible there, it would be built a second time into the same folder.
        if (!dependency.hidden && contains(options_.hide_toolchains, dependency.name))
            identity.hidden = dependency.hidden = !has_module(identity);

        Naming naming = resolver_.naming_of(identity);
        dependency.module = std::move(naming.module);
        dependency.level = std::move(naming.placement.level);
        dependency.hidden = naming.hidden;
        dependency.install_subdir = identity.install_subdir();
        if (dependency.filtered) return dependency;
        dependency.file = resolver_.finder().find(identity.name, identity.full_version());
        dependency.shadowed = !dependency.level.empty() && is_shadowed(dependency);
        check_available(dependency);
        return dependency;
    }

    bool has_module(const Identity& identity) const {
        return resolver_.modules().exists(resolver_.naming_of(identity).module);
    }
    bool has_recipe(const Identity& identity) const {
        return !resolver_.finder().find(identity.name, identity.full_version()).empty();
    }

    /// A recipe counts too, since its module may be installed at any time.
    bool is_shadowed(const Dependency& dependency) const {
        Identity namesake = identity_of(dependency);
        for (const ToolchainName& toolchain : hierarchy_) {
            namesake.toolchain = toolchain;
            const Naming other = resolver_.naming_of(namesake);
            if (other.module == dependency.module) return false;
            if (without_level(other.module, other.placement.level) != dependency.short_name()) continue;
            if (has_module(namesake) || has_recipe(namesake)) return true;
        }
        return false;
    }

    /// The highest toolchain with a recipe or, failing that, with a module; the settings can ask otherwise.
    ToolchainName choose_toolchain(Identity identity) const {
        const ToolchainName own = identity.toolchain;
        const auto finds = [&](auto has, bool lowest_first) {
            for (std::size_t step = 0; step < hierarchy_.size(); ++step) {
                identity.toolchain = hierarchy_[lowest_first ? hierarchy_.size() - 1 - step : step];
                if ((this->*has)(identity)) return true;
            }
            return false;
        };
        const bool found = (options_.use_existing_modules && finds(&Resolution::has_module, false)) ||
                           finds(&Resolution::has_recipe, options_.minimal_toolchains) ||
                           finds(&Resolution::has_module, options_.minimal_toolchains);
        return found ? identity.toolchain : own;
    }

    void check_available(const Dependency& dependency) {
        if (!dependency.file.empty()) return;
        const ModuleTree& modules = resolver_.modules();
        if (dependency.external ? modules.can_load(dependency.module) : modules.exists(dependency.module)) return;
        add_finding({Severity::warning, "missing-dependency",
                     dependency.external ? "the external module " + dependency.module + " is not on $MODULEPATH"
                                         : dependency.module + " is not installed, and no recipe for it was found",
                     dependency.position});
    }

    const Resolver& resolver_;
    const Options& options_;
    Package package_;
    std::vector<ToolchainName> hierarchy_;
    Level level_;
    recipe::Dependencies run_;
    std::vector<recipe::Dependencies> rounds_;
    bool iterates_ = false;
};

}  // namespace

Package Resolver::named_package(recipe::Recipe recipe, bool hidden) const {
    return std::move(Resolution(*this).name(std::move(recipe), hidden));
}

Package Resolver::make_package(recipe::Recipe recipe, bool hidden) const {
    return Resolution(*this).run(std::move(recipe), hidden);
}

}  // namespace blocksmith::resolve
