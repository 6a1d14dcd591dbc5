#include "engine/steps/python_queries.hpp"
#include "bridge/site_classes.hpp"

#include "bridge/site.hpp"
#include "engine/steps/amend.hpp"
#include "recipe/parameters.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// The attributes of EasyBuild's easyblock.
struct EasyBlockFacts {
    std::string name, version, installdir, builddir, start_dir;
    std::string install_subdir, installdir_mod, full_mod_name, short_mod_name, mod_subdir, mod_filepath;
    std::size_t iter_idx = 0, iter_cnt = 1;
    Strings easyblocks;  ///< as EasyBuild names their classes
    Strings own_parameters;
    std::size_t components = 0, extensions = 0;
    BLOCKSMITH_FIELDS(name, version, installdir, builddir, start_dir, install_subdir, installdir_mod, full_mod_name,
                      short_mod_name, mod_subdir, mod_filepath, iter_idx, iter_cnt, easyblocks, own_parameters,
                      components, extensions)
};

EasyBlockFacts easyblock_facts(Unit& unit) {
    const Session& session = unit.session;
    const resolve::Package& package = session.package;
    const auto count = [&](UnitKind kind) {
        return static_cast<std::size_t>(std::ranges::count(unit.children, kind, &Unit::kind));
    };
    Strings classes;
    for (const plugins::Block* block : unit.chain.lineage()) {
        classes.push_back(bridge::class_name_of(*block));
        classes.insert(classes.end(), block->aliases.begin(), block->aliases.end());
    }
    return {unit.name,
            unit.version,
            session.layout.place.install_dir,
            session.layout.build_dir,
            unit.start_dir,
            package.install_subdir,
            session.settings.all_modules_path(),
            package.module,
            package.short_name(),
            package.placement.level,
            session.layout.place.module_file,
            session.iteration,
            iteration_count(unit.parent ? *unit.parent : unit),
            std::move(classes),
            unit.own_names,
            count(UnitKind::component),
            count(UnitKind::extension)};
}

Strings parameter_names(const Unit& unit) {
    Strings names = recipe::core_parameter_names();
    for (const plugins::Block* block : unit.chain.lineage()) {
        for (const ParameterDeclaration& declared : block->parameters) names.push_back(declared.name);
    }
    return names;
}

Value parsed_dependencies(const Session& session) {
    std::vector<bridge::ParsedDependency> all = bridge::parsed(session.round().build_dependencies, true);
    append(all, bridge::parsed(session.package.dependencies));
    return encode(all);
}

Value answer_about_site(const Session& session, const bridge::Query& query) {
    const Resources& resources = session.resources;
    std::optional<resolve::Resolver> resolver;
    const bridge::Site site{
        session.settings, resources.installation, [&]() -> const host::Host& { return session.job.host; },
        [&]() -> const plugins::Catalog& { return resources.registry.whole_catalog(); },
        [&]() -> const resolve::Resolver& {
            resolve::Options options = resolve::options_from(session.settings, resources.installation,
                                                             resources.environment, {}, session.job.host.cpu.arch);
            options.recipe_paths = session.job.recipe_paths;
            bridge::SiteClasses().add_to(options, session.settings, resources.installation, resources.environment,
                                         [host = session.job.host] { return host; });
            return resolver.emplace(std::move(options));
        }};
    return bridge::answer(site, query);
}

}  // namespace

std::string part_key(const Unit& unit) {
    if (!unit.parent) return {};
    int index = 0;
    for (const Unit& child : unit.parent->children) {
        if (&child == &unit) break;
        if (child.kind == unit.kind) ++index;
    }
    return enum_name(unit.kind) + " " + std::to_string(index);
}

Unit& unit_of(Unit& any, const std::string& part) {
    Unit& package = any.parent ? *any.parent : any;
    if (part.empty()) return package;
    const Strings words = split_words(part);
    const auto kind = decode<UnitKind>(words.at(0));
    int before = std::stoi(words.at(1));
    for (Unit& child : package.children) {
        if (child.kind == kind && before-- == 0) return child;
    }
    throw Error::failure(package.name + " has no " + part);
}

bool stands_for_jobs(const Unit& unit, const std::string& parameter) {
    return parameter == recipe::core::maxparallel.name && unit.session.step != StepName::amend;
}

Value answer_hook(Unit& called_for, const bridge::Query& query) {
    using bridge::Ask;
    Unit& asked = unit_of(called_for, query.part);
    const Session& session = asked.session;
    switch (query.ask.value()) {
        case Ask::unit: return encode(easyblock_facts(asked));
        case Ask::parameter:
            return stands_for_jobs(asked, query.name) ? Value(asked.parallel) : asked.unexpanded(query.name);
        case Ask::parameter_names: return parameter_names(asked);
        case Ask::expand: return recipe::expand(query.name, asked.templates);
        case Ask::template_: return asked.templates[query.name];
        case Ask::dependencies: return parsed_dependencies(session);
        case Ask::toolchain: return bridge::toolchain_answer(session.toolchain.facts, session.package.components);
        default: return answer_about_site(session, query);
    }
}

}  // namespace blocksmith::engine
