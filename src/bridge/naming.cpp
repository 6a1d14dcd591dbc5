#include "bridge/naming.hpp"

#include "recipe/parameters.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

namespace blocksmith::bridge {
namespace {

struct SchemeAnswer {
    std::string module, short_name;
    Strings links;
    resolve::Placement placement;
    BLOCKSMITH_FIELDS(module, short_name, links, flat(placement))
};

/// Their toolchains and modules are not settled yet.
Value written_dependencies(const resolve::Package& package) {
    std::vector<ParsedDependency> all;
    const auto add = [&](const recipe::Dependencies& items, bool build_only) {
        for (const recipe::Dependency& item : items) {
            const recipe::ToolchainName toolchain = item.toolchain.value_or(package.toolchain);
            all.push_back({item.name, item.version, item.versionsuffix, toolchain, "", "", build_only, item.external,
                           item.hidden, toolchain.is_system()});
        }
    };
    add(recipe::build_dependencies_of(package.recipe.parameters).front(), true);
    add(recipe::dependencies_of(package.recipe.parameters), false);
    return recipe::expand(encode(all), package.templates);
}

Value answer_about(const resolve::NamingSubject& subject, const Asker& asker, const Query& query) {
    static const resolve::Package unknown;
    const resolve::Package& package = subject.package ? *subject.package : unknown;
    const Dict& parameters = package.recipe.parameters;
    switch (query.ask.value()) {
        case Ask::parameter: {
            const std::string_view name = recipe::classic_name(query.name);
            if (!parameters.contains(name) && !recipe::find_core_parameter(name))
                throw Error::input("the recipe has no parameter '" + query.name + "'");
            return recipe::expand(recipe::value_or_default(parameters, name), package.templates);
        }
        case Ask::parameter_names: {
            Strings names = recipe::core_parameter_names();
            for (std::string& name : parameters.keys()) add_once(names, std::move(name));
            return names;
        }
        case Ask::template_: return package.templates[query.name];
        case Ask::dependencies: return subject.package ? written_dependencies(package) : List();
        case Ask::toolchain: {
            Toolchain toolchain;
            toolchain.families.compiler = subject.toolset.compiler_family;
            toolchain.families.mpi = subject.toolset.mpi_family;
            return toolchain_answer(toolchain, subject.components);
        }
        default: return asker.answer(query);
    }
}

/// Throws an input error unless all of it stays within the tree of modules.
resolve::Naming checked(SchemeAnswer answer, bool hidden) {
    resolve::Placement& placement = answer.placement;
    for (const Strings& paths : {Strings{answer.module}, answer.links, placement.opened_levels, placement.user_levels,
                                 placement.entry_levels}) {
        for (const std::string& path : paths) resolve::check_module_name(path, {});
    }
    if (!("/" + answer.module).ends_with("/" + answer.short_name) || !contains(answer.short_name, "/"))
        throw Error::input("the short name '" + answer.short_name + "' must be the end of the full name '" +
                           answer.module + "', and have a name and a version");
    if (answer.links.size() > 1)
        throw Error::input("det_module_symlink_paths gives " + join(answer.links, " and ") +
                           ", but Blocksmith links a module in one directory at most");
    if (!answer.links.empty()) placement.link_directory = answer.links.front();
    if (answer.module != answer.short_name)
        placement.level = answer.module.substr(0, answer.module.size() - answer.short_name.size() - 1);
    if (hidden) answer.module.insert(answer.module.rfind('/') + 1, ".");
    return {std::move(answer.module), hidden, std::move(placement)};
}

}  // namespace

Value Asker::answer(const Query& query) const {
    if (query.ask == Ask::option && query.name == "valid-module-classes") {
        Strings classes = resolve::module_classes();
        append(classes, settings[setting::moduleclasses]);
        return classes;
    }
    std::optional<host::Host> target;
    const auto too_early = [] { return Error::input("that is not known while modules are named"); };
    return bridge::answer({settings, installation, [&]() -> const host::Host& { return target.emplace(host()); },
                           [&]() -> const plugins::Catalog& { throw too_early(); },
                           [&]() -> const resolve::Resolver& { throw too_early(); }},
                          query);
}

resolve::Naming name_module(Interpreter& python, const Asker& asker, const resolve::NamingSubject& subject) {
    const resolve::Identity& identity = subject.identity;
    NameModule request{.file = subject.package ? absolute_path(subject.package->recipe.file) : "",
                       .other_name = subject.other_name,
                       .compilers = parsed(subject.toolset.compilers)};
    if (subject.toolset.mpi) request.mpi = parsed({*subject.toolset.mpi}).front();
    request.parameters = {{"name", identity.name},
                          {"version", identity.version},
                          {"versionprefix", identity.versionprefix},
                          {"versionsuffix", identity.versionsuffix},
                          {"toolchain", encode(identity.toolchain)},
                          {"hidden", identity.hidden}};
    const Reply reply = python.send(request, [&](const Query& query) { return answer_about(subject, asker, query); });
    const std::string lead = "the naming scheme " + asker.settings[setting::module_naming_scheme] + " fails for " +
                             identity.install_subdir();
    if (reply.result.is_none()) throw failure_of_class(lead, reply.failure.value_or(Failure()));

    resolve::Naming naming;
    if (const auto error = catch_error([&] { naming = checked(decode<SchemeAnswer>(reply.result), identity.hidden); }))
        throw Error::input(lead + ": " + error->message, {python.file()});
    if (reply.failure) {
        const Error error = failure_of_class(lead, *reply.failure);
        naming.findings.push_back({Severity::error, "naming-scheme", error.message, error.position});
    }
    return naming;
}

Error failure_of_class(const std::string& lead, const Failure& failure) {
    return Error::input(lead + ": " + std::string(trim(failure.message)), failure.position)
        .with_suggestion(failure.cause == Cause::lacking ? "docs/details/modules.md lists what a naming scheme can use"
                                                         : "");
}

}  // namespace blocksmith::bridge
