#include "bridge/site.hpp"

#include "bridge/interpreter.hpp"
#include "bridge/site_classes.hpp"
#include "plugins/easybuild_easyblocks.hpp"
#include "plugins/missing_easyblock.hpp"
#include "settings/easybuild_options.hpp"
#include "system/lists.hpp"
#include "toolchain/environment.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::bridge {
namespace {

const EasyBuildOption& option_named(const std::string& name, const Installation& installation) {
    static const EasyBuildOptions options(installation);
    if (const EasyBuildOption* option = options.find(name)) return *option;
    throw Error::input("there is no build option '" + name + "'");
}

Value option_value(const Site& site, const std::string& name) {
    const Settings& settings = site.settings;
    // These differ from the options of the same name, or have none.
    if (name == "robot") return settings[setting::robot] ? Value(settings.robot_paths()) : Value();
    if (name == "robot-path") return settings.robot_paths();
    if (name == "hooks") return Strings{hooks_file(settings)};
    if (name == "silent") return false;
    const EasyBuildOption& option = option_named(name, site.installation);
    if (option.settings.empty()) return option.takes == EasyBuildOption::Takes::nothing ? Value(false) : Value();
    const Value& value = settings.value(setting_named(option.settings.front()));
    return value.truthy() || value.is_bool() ? value : Value();
}

Value default_of(const plugins::Catalog& catalog, const Query& query) {
    const Query::Recipe& recipe = query.recipe;
    const plugins::Block* block = recipe.easyblock.empty() ? catalog.for_software(recipe.name, recipe.version)
                                                           : &catalog.named(recipe.easyblock, recipe.version);
    for (const plugins::Block* each : block ? catalog.lineage(*block, recipe.version) : plugins::Lineage()) {
        const auto found = std::ranges::find(each->parameters, query.name, &ParameterDeclaration::name);
        if (found != each->parameters.end()) return found->default_;
    }
    throw Error::input("no easyblock of " + recipe.name + " declares the parameter '" + query.name + "'");
}

struct EasyblockClass {
    std::string name;
    Strings ancestors;
    BLOCKSMITH_FIELDS(name, ancestors)
};

/// With those that it extends, in any of its versions.
void add_classes(const plugins::Catalog& catalog, const std::string& name, Strings& classes) {
    for (const plugins::Block& block : catalog.blocks()) {
        const auto is_named = [&](const std::string& own) {
            return own == name || plugins::easybuild_class_name(own) == name;
        };
        if (!is_named(block.name) && std::ranges::none_of(block.aliases, is_named)) continue;
        add_once(classes, class_name_of(block));
        for (const std::string& parent : block.extends) {
            if (parent != block.name && !contains(classes, parent) &&
                !contains(classes, plugins::easybuild_class_name(parent)))
                add_classes(catalog, parent, classes);
        }
    }
}

/// By its name, or else by its software. None if neither tool has it.
Value easyblock_class(const Site& site, const Query& query) {
    const std::string name = query.name.empty() ? plugins::easybuild_class_name(query.recipe.name) : query.name;
    Strings classes;
    add_classes(site.catalog(), name, classes);
    const plugins::EasyBuildEasyblocks& theirs = plugins::EasyBuildEasyblocks::of(site.installation);
    const std::string listed = theirs.name_of_class(name);
    if (classes.empty()) {
        if (listed.empty() && !plugins::python_easyblocks(site.settings[setting::include_easyblocks]).contains(name))
            return {};
        for (const auto& [generic, descendants] : theirs.extended_by) {
            if (contains(descendants, listed)) classes.push_back(generic);
        }
    }
    std::erase(classes, name);
    return encode(EasyblockClass{name, classes});
}

Value hierarchy(const resolve::Resolver& resolver, const recipe::ToolchainName& toolchain) {
    if (!toolchain.is_system()) resolver.definitions().require(toolchain.name);
    std::vector<recipe::ToolchainName> levels = resolver.hierarchy(toolchain);
    if (!resolver.options().minimal_toolchains) std::ranges::reverse(levels);
    return encode(levels);
}

Value toolchain_of(const resolve::Resolver& resolver, const Settings& settings, const Query::Recipe& of) {
    const Dict parameters{{"name", "any"}, {"version", "0"}, {"toolchain", encode(of.toolchain)}};
    const resolve::Dependencies components = resolver.resolve({.parameters = parameters}).components;
    toolchain::Inputs inputs{.toolchain = {of.toolchain.name, of.toolchain.version}, .settings = &settings};
    inputs.exists = [](const std::string&) { return true; };
    for (const resolve::Dependency& each : components) inputs.components.push_back({each.name, each.version, "/"});
    const auto parts = toolchain::Parts::load(resolver.options().toolchain_paths, resolver.definitions());
    return toolchain_answer(
        toolchain::build_environment(resolver.definitions().require(of.toolchain.name), parts, inputs).facts,
        components);
}

}  // namespace

Value answer(const Site& site, const Query& query) {
    const Settings& settings = site.settings;
    switch (query.ask.value()) {
        case Ask::option: return option_value(site, query.name);
        case Ask::places:
            return Dict{{"software", settings.software_path()},
                        {"modules", settings.modules_path()},
                        {"build", settings.build_path()},
                        {"sources", settings.source_paths()}};
        case Ask::host: return encode(site.host());
        case Ask::easyblock: return easyblock_class(site, query);
        case Ask::config_guess: return site.installation.data("configs/scripts/system_type");
        case Ask::hierarchy: return hierarchy(site.resolver(), query.recipe.toolchain);
        case Ask::toolchain_catalog: {
            const resolve::Resolver& resolver = site.resolver();
            return toolchain_catalog(resolver.options().toolchain_paths, resolver.definitions());
        }
        case Ask::default_: return default_of(site.catalog(), query);
        case Ask::toolchain: return toolchain_of(site.resolver(), settings, query.recipe);
        case Ask::template_:
            return recipe::templates_of({{"name", query.recipe.name}, {"version", query.recipe.version}},
                                        site.resolver().options().templates)[query.name];
        case Ask::unit:
        case Ask::parameter:
        case Ask::parameter_names:
        case Ask::expand:
        case Ask::dependencies: break;
    }
    throw Error::input("that is known only in a build");
}

std::vector<SettingKey> settings_of_option(const std::string& option, const Installation& installation) {
    const EasyBuildOption& known = option_named(option, installation);
    if (known.settings.empty() && known.kind != EasyBuildOption::Kind::cosmetic)
        throw Error::input("Blocksmith lacks EasyBuild's option '" + option + "'");
    std::vector<SettingKey> keys;
    keys.reserve(known.settings.size());
    for (const std::string& name : known.settings) keys.push_back(setting_named(name));
    return keys;
}

void assign_option(Settings& settings, const Installation& installation, const std::string& option,
                   const std::optional<std::string>& text, const std::string& origin) {
    for (const SettingKey key : settings_of_option(option, installation)) {
        settings.reset(key);  // or a list would grow
        if (text) settings.assign(key, *text, origin);
    }
}

std::string class_name_of(const plugins::Block& block) {
    return block.generic ? block.name : plugins::easybuild_class_name(block.name);
}

std::vector<ParsedDependency> parsed(const resolve::Dependencies& dependencies, bool build_only) {
    std::vector<ParsedDependency> all;
    for (const resolve::Dependency& each : dependencies) {
        all.push_back({each.name, each.version, each.versionsuffix, each.toolchain, each.module, each.short_name(),
                       build_only, each.external, each.hidden, each.toolchain.is_system(), each.filtered});
    }
    return all;
}

Value toolchain_answer(const Toolchain& toolchain, const resolve::Dependencies& components) {
    Value answer = encode(toolchain);
    answer.set("components", encode(parsed(components)));
    return answer;
}

}  // namespace blocksmith::bridge
