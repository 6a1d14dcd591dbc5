#include "recipe/dependencies.hpp"

#include "recipe/core.hpp"
#include "system/lists.hpp"

#include <algorithm>

namespace blocksmith::recipe {
namespace {

Dependency read_dependency(const Value& value, List path) {
    Dependency dependency{.hidden = value["hidden"].truthy(), .path = std::move(path)};
    if (value["external"].is_text()) {
        dependency.name = value["external"].as_text();
        dependency.external = true;
        // Without a slash, npos + 1 is the start.
        dependency.hidden |= dependency.name[dependency.name.rfind('/') + 1] == '.';
        return dependency;
    }
    dependency.name = value["name"].as_text();
    dependency.version = value["version"].as_text();
    if (dependency.version.starts_with('.')) {  // as the name of a hidden module has it
        dependency.version.erase(0, 1);
        dependency.hidden = true;
    }
    dependency.versionsuffix = value["versionsuffix"].text_or();
    if (!value["toolchain"].is_none()) decode_into(value["toolchain"], dependency.toolchain);
    return dependency;
}

bool is_listed_as_hidden(const Dict& parameters, const Dependency& dependency) {
    const List& hidden = core::hiddendependencies(parameters).items();
    return std::ranges::any_of(hidden, [&](const Value& item) {
        const Dependency other = read_dependency(item, {});
        return other.name == dependency.name && other.version == dependency.version &&
               other.versionsuffix == dependency.versionsuffix;
    });
}

Dependencies read_list(const Dict& parameters, const Value& list, const List& path) {
    Dependencies dependencies;
    dependencies.reserve(list.items().size());
    for (const Value& item : list.items()) {
        List item_path;
        item_path.reserve(path.size() + 1);
        item_path = path;
        item_path.emplace_back(dependencies.size());
        Dependency& dependency = dependencies.emplace_back(read_dependency(item, std::move(item_path)));
        dependency.hidden |= is_listed_as_hidden(parameters, dependency);
    }
    return dependencies;
}

bool is_list_of_lists(const Value& value) {
    return !value.items().empty() && value.items().front().is_list();
}

}  // namespace

ToolchainName toolchain_of(const Dict& parameters) {
    return decode<ToolchainName>(core::toolchain(parameters));
}

Dependencies dependencies_of(const Dict& parameters) {
    return read_list(parameters, core::dependencies(parameters), {"dependencies"});
}

std::vector<Dependencies> build_dependencies_of(const Dict& parameters) {
    const Value& listed = core::builddependencies(parameters);
    std::vector<Dependencies> rounds = multi_dependencies_of(parameters);
    if (is_list_of_lists(listed)) {
        for (const Value& round : listed.items()) {
            rounds.push_back(read_list(parameters, round, {"builddependencies", rounds.size()}));
        }
        return rounds;
    }
    Dependencies common = read_list(parameters, listed, {"builddependencies"});
    for (Dependencies& round : rounds) append(round, common);
    if (rounds.empty()) rounds.push_back(std::move(common));
    return rounds;
}

bool iterates_build_dependencies(const Dict& parameters) {
    return core::multi_deps(parameters).truthy() || is_list_of_lists(core::builddependencies(parameters));
}

std::vector<Dependencies> multi_dependencies_of(const Dict& parameters) {
    const Dict& versions_by_name = core::multi_deps(parameters).entries();
    Strings names = versions_by_name.keys();
    std::ranges::sort(names);
    std::vector<Dependencies> rounds;
    for (const std::string& name : names) {
        const Strings versions = versions_by_name[name].texts();
        rounds.resize(std::max(rounds.size(), versions.size()));
        for (std::size_t round = 0; round < versions.size(); ++round) {
            Dependency dependency{.name = name, .version = versions[round], .path = {"multi_deps", name, round}};
            dependency.hidden = is_listed_as_hidden(parameters, dependency);
            rounds[round].push_back(std::move(dependency));
        }
    }
    return rounds;
}

Value to_value(const Dependency& dependency) {
    Dict table;
    table.set(dependency.external ? "external" : "name", dependency.name);
    if (!dependency.external) table.set("version", dependency.version);
    if (!dependency.versionsuffix.empty()) table.set("versionsuffix", dependency.versionsuffix);
    if (dependency.toolchain) table.set("toolchain", encode(dependency.toolchain));
    if (dependency.hidden) table.set("hidden", true);
    return table;
}

}  // namespace blocksmith::recipe
