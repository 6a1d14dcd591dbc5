#include "bridge/site_classes.hpp"

#include "bridge/interpreter.hpp"
#include "bridge/naming.hpp"
#include "plugins/registry.hpp"
#include "system/files.hpp"
#include "toolchain/parts.hpp"

namespace blocksmith::bridge {

struct ChosenScheme {
    Strings known;     ///< only if it is not among them
    std::string file;  ///< empty for one of ours
    bool needs_recipes = false;
    BLOCKSMITH_FIELDS(known, file, needs_recipes)
};

namespace {

struct ToolchainCatalog {
    struct Variant {
        std::string with;
        Strings parts;
        BLOCKSMITH_FIELDS(with, parts)
    };
    struct Definition {
        Strings parts;
        std::vector<Strings> subtoolchains;
        bool optional = false, is_sites = false;
        std::vector<Variant> variants;
        BLOCKSMITH_FIELDS(parts, subtoolchains, optional, is_sites, variants)
    };
    struct Part {
        toolchain::Role role = toolchain::Role::library;
        std::string family;
        Strings software;
        bool is_sites = false;
        Strings libraries;  ///< "blas" and its like
        BLOCKSMITH_FIELDS(role, family, software, is_sites, libraries)
    };
    std::map<std::string, Definition> definitions;
    std::map<std::string, Part> parts;
    BLOCKSMITH_FIELDS(definitions, parts)
};

struct DescribedToolchain {
    toolchain::PythonToolchain toolchain;
    std::optional<Failure> problem;
    BLOCKSMITH_FIELDS(flat(toolchain), problem)
};

struct DescribedClasses {
    std::vector<DescribedToolchain> toolchains;
    ChosenScheme scheme;
    BLOCKSMITH_FIELDS(toolchains, scheme)
};

/// A pattern may match nothing, as in EasyBuild.
Strings included_files(const Strings& places, const std::string& option) {
    for (const std::string& place : places) {
        if (place.find_first_of("*?[") == std::string::npos && !path_exists(place))
            throw Error::input(join_words({option, "names", place + ", which does not exist"}));
    }
    return plugins::find_python_files(places);
}

Error unknown_scheme(const std::string& name, const Strings& known) {
    const std::string nearest = did_you_mean(name, known);
    return Error::input("there is no module naming scheme '" + name + "'")
        .with_suggestion(nearest.empty()
                             ? "there are " + join(known, ", ") + "; --include-module-naming-schemes adds a site's own"
                             : nearest);
}

std::string as_toml(const Value& texts) {
    if (texts.is_text()) return "\"" + texts.as_text() + "\"";
    Strings items;
    for (const Value& item : texts.items()) items.push_back(as_toml(item));
    return "[" + join(items, ", ") + "]";
}

struct Draft {
    Value subtoolchains = List{"system"};
    Strings parts{"COMPILER", "MPI", "LIBRARY"};
    BLOCKSMITH_FIELDS(subtoolchains, parts)
};

/// As much of the toolchain's TOML as its class declares.
std::string first_draft(const toolchain::PythonToolchain& toolchain, const toolchain::Definition* shipped) {
    Draft draft;
    if (shipped) draft = {encode(shipped->subtoolchains), shipped->parts};
    if (!toolchain.definition.is_none()) decode_into(toolchain.definition, draft);
    for (std::string& part : draft.parts) part = base_name(part);
    return toolchain.name + " = { subtoolchains = " + as_toml(draft.subtoolchains) +
           ", parts = " + as_toml(draft.parts) + " }";
}

toolchain::PythonToolchain settled(DescribedToolchain described, const toolchain::Definitions& in_toml) {
    toolchain::PythonToolchain& toolchain = described.toolchain;
    if (!described.problem) return toolchain;
    const auto& [cause, message, position] = *described.problem;
    const toolchain::Definition* shipped = in_toml.find(toolchain.name);
    if (shipped && shipped->replaces_python) {
        const std::string note = "Blocksmith's own " + toolchain.name + " is used in place of the site's: " + message;
        return {.name = toolchain.name, .findings = {{Severity::note, "python-toolchain", note, position}}};
    }
    toolchain.findings = {{Severity::error, "python-toolchain",
                           "the toolchain " + toolchain.name + " must be written in TOML: " + message + ". Put `" +
                               first_draft(toolchain, shipped) +
                               "` into a .toml file in a directory of --toolchain-paths, and what the Python sets into "
                               "a part there; docs/details/toolchains.md shows how",
                           position}};
    if (!shipped && toolchain.definition.is_none()) toolchain.definition = Dict{{"parts", "any-compiler"}};
    return toolchain;
}

}  // namespace

struct LoadedClasses {
    LoadedClasses(const LoadClasses& request, const Strings& directories, const Asker& asker,
                  const Environment& environment)
        : python(!request.scheme_files.empty()      ? request.scheme_files.front()
                 : !request.toolchain_files.empty() ? request.toolchain_files.front()
                                                    : request.scheme,
                 asker.installation, environment) {
        const toolchain::Definitions in_toml = toolchain::Definitions::load(directories);
        const Reply reply = python.send(request, [&](const Query& query) {
            return query.ask == Ask::toolchain_catalog ? toolchain_catalog(directories, in_toml) : asker.answer(query);
        });
        if (reply.failure) throw failure_of_class("cannot load the file", *reply.failure);
        auto described = decode<DescribedClasses>(reply.result);
        for (DescribedToolchain& each : described.toolchains) toolchains.push_back(settled(std::move(each), in_toml));
        scheme = std::move(described.scheme);
        if (!scheme.known.empty()) throw unknown_scheme(request.scheme, scheme.known);
    }

    Interpreter python;
    std::mutex mutex;
    std::vector<toolchain::PythonToolchain> toolchains;
    ChosenScheme scheme;
};

void SiteClasses::add_to(resolve::Options& options, const Settings& settings, const Installation& installation,
                         const Environment& environment, const std::function<host::Host()>& host) {
    const LoadClasses request{
        included_files(settings[setting::include_toolchains], "--include-toolchains"),
        included_files(settings[setting::include_module_naming_schemes], "--include-module-naming-schemes"),
        settings[setting::module_naming_scheme]};
    if (request.scheme_files.empty()) {
        static const Strings shipped = split_words(
            "CategorizedHMNS CategorizedModuleNamingScheme EasyBuildMNS HierarchicalMNS MigrateFromEBToHMNS");
        if (!contains(shipped, request.scheme)) throw unknown_scheme(request.scheme, shipped);
        if (request.toolchain_files.empty() && options.scheme != resolve::Scheme::site) return;
    }
    const Asker asker{settings, installation, host};
    const std::lock_guard lock(mutex_);
    std::shared_ptr<LoadedClasses>& loaded = loaded_[{request.toolchain_files,
                                                      request.scheme_files,
                                                      options.toolchain_paths,
                                                      {request.scheme, settings[setting::host]}}];
    if (!loaded) loaded = std::make_shared<LoadedClasses>(request, options.toolchain_paths, asker, environment);
    options.python_toolchains = loaded->toolchains;
    // A site may have its own under one of our names.
    if (options.scheme != resolve::Scheme::site && loaded->scheme.file.empty()) return;

    options.scheme = resolve::Scheme::site;
    options.site_scheme.needs_recipes = loaded->scheme.needs_recipes;
    options.site_scheme.name = [loaded, asker](const resolve::NamingSubject& subject) {
        const std::lock_guard busy(loaded->mutex);
        return name_module(loaded->python, asker, subject);
    };
    // The scheme is asked with some package in hand, but hardly one looks at it.
    catch_error([&] {
        options.site_scheme.entry_levels = options.site_scheme.name({{"any", "0"}}).placement.entry_levels;
    });
}

std::vector<toolchain::PythonToolchain> python_toolchains(const Strings& directories, const Settings& settings,
                                                          const Installation& installation,
                                                          const Environment& environment,
                                                          const std::function<host::Host()>& host) {
    const LoadClasses request{included_files(settings[setting::include_toolchains], "--include-toolchains")};
    if (request.toolchain_files.empty()) return {};
    return LoadedClasses(request, directories, {settings, installation, host}, environment).toolchains;
}

Value toolchain_catalog(const Strings& directories, const toolchain::Definitions& definitions) {
    const auto is_sites = [&](const std::string& file) { return !is_within(file, directories.back()); };
    ToolchainCatalog catalog;
    for (const std::string& name : definitions.names()) {
        const toolchain::Definition& each = definitions.require(name);
        auto& entry =
            catalog.definitions[name] = {each.parts, each.subtoolchains, each.optional, is_sites(each.position.file)};
        for (const auto& [component, parts] : each.variants) entry.variants.push_back({component, parts});
    }
    const auto parts = toolchain::Parts::load(directories, definitions);
    for (const auto& [name, part] : parts.all()) {
        auto& entry = catalog.parts[name] = {part.role, part.family, part.software, is_sites(part.file)};
        const std::pair<const char*, const toolchain::ProvidedLibrary&> libraries[] = {{"blas", part.blas},
                                                                                       {"lapack", part.lapack},
                                                                                       {"blacs", part.blacs},
                                                                                       {"scalapack", part.scalapack},
                                                                                       {"fft", part.fft}};
        for (const auto& [role, library] : libraries) {
            if (library) entry.libraries.emplace_back(role);
        }
    }
    return encode(catalog);
}

}  // namespace blocksmith::bridge
