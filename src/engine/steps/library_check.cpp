#include "engine/steps/library_check.hpp"

#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// With `libraries`, those must be found, with or without an RPATH.
enum class RpathCheck { full, libraries, none };
BLOCKSMITH_ENUM(RpathCheck, full, libraries, none)

RpathCheck rpath_check_of(Unit& package) {
    RpathCheck depth = RpathCheck::full;
    const auto decides = [](const plugins::Block* block) { return contains(block->decisions, "rpath_check"); };
    if (std::ranges::any_of(package.chain.lineage(), decides)) {
        const Value query = Dict{{"ask", "decide"}, {"name", "rpath_check"}};
        const Value decided = decode<Decision>(package.chain.answer(query, "engine")).value;
        if (catch_error([&] { decode_into(decided, depth); }))
            throw Error::failure("the decision rpath_check must be full, libraries or none, not '" + decided.as_text() +
                                 "'");
    }
    const bool needs_rpath = package.session.toolchain.rpath && package.parameter("check_readelf_rpath") != false;
    return depth == RpathCheck::full && !needs_rpath ? RpathCheck::libraries : depth;
}

// What links to a backend can no longer be switched to another.
Strings flexiblas_backends(const Unit& package) {
    const Session& session = package.session;
    if (session.toolchain.facts.families.blas != "FlexiBLAS") return {};
    const std::string listed =
        session.executor.ask(look::Output{"flexiblas list"}, session.variables.base()).value_or("");
    Strings backends;
    for (const Match& match : Pattern(R"(library = libflexiblas_(\S+\.so))").search_all(listed))
        backends.push_back("lib" + match[1]);
    return backends;
}

Strings setting_and_parameter(Unit& package, SettingKey key) {
    Strings names = package.session.job.settings.value(key).texts();
    for (std::string& name : package.parameter(replace_all(key->name, "-", "_")).texts())
        names.push_back(std::move(name));
    return names;
}

/// By name. Not the toolchain's parts, whose runtime libraries the system has too.
std::map<std::string, std::string> dependency_roots(const Session& session) {
    std::map<std::string, std::string> roots;
    for (const resolve::Dependency& dependency : session.job.package.dependencies) {
        if (!dependency.filtered)
            roots.insert_or_assign(dependency.name,
                                   root_of(dependency, session.job.settings, session.variables.base()));
    }
    return roots;
}

Strings expected_files(const Actions& checks) {
    Strings files;
    for (const Action& check : checks) {
        if (const auto* file = check.as<action::ExpectFile>())
            files.insert(files.end(), file->any.begin(), file->any.end());
    }
    return files;
}

}  // namespace

Action library_check(Unit& package, const Actions& checks) {
    const Session& session = package.session;
    const Settings& settings = session.job.settings;
    const RpathCheck depth = rpath_check_of(package);
    Strings banned = setting_and_parameter(package, setting::banned_linked_shared_libs);
    for (std::string& backend : flexiblas_backends(package)) banned.push_back(std::move(backend));
    const Strings required = setting_and_parameter(package, setting::required_linked_shared_libs);

    const bool strict =
        depth != RpathCheck::none && session.toolchain.rpath && settings[setting::strict_rpath_sanity_check];
    Strings demands;
    if (depth == RpathCheck::full) demands.emplace_back("have an RPATH");
    demands.emplace_back(strict ? "find their libraries without LD_LIBRARY_PATH" : "find their libraries");
    if (!banned.empty()) demands.push_back("link none of " + join(banned, " "));
    if (!required.empty()) demands.push_back("link " + join(required, " "));
    const Strings folders = package.parameter("bin_lib_subdirs").texts();
    Strings temporary{session.layout.work_dir};
    if (session.layout.build_dir != session.layout.place.install_dir) temporary.push_back(session.layout.build_dir);
    action::ExpectLibraries check{.folders = folders.empty() ? Strings{"bin", "lib", "lib64"} : folders,
                                  .demands = demands,
                                  .rpath = depth == RpathCheck::full,
                                  .found = depth != RpathCheck::none,
                                  .strict = strict,
                                  .ignored = settings[setting::filter_rpath_sanity_libs],
                                  .banned = banned,
                                  .required_ = required,
                                  ._expected = expected_files(checks),
                                  ._temporary = temporary,
                                  ._dependencies = dependency_roots(session),
                                  ._overrides = settings[setting::rpath_override_dirs]};
    return {.kind = std::move(check), .always = true};
}

}  // namespace blocksmith::engine
