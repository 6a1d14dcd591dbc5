#include "engine/steps/library_check.hpp"

#include "engine/actions/actions.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// "full", "libraries" (they must be found, with or without an RPATH) or "none".
std::string rpath_check_of(Unit& package) {
    std::string depth = "full";
    const plugins::Lineage& lineage = package.chain.lineage();
    if (std::any_of(lineage.begin(), lineage.end(),
                    [](const plugins::Block* block) { return contains(block->decisions, "rpath_check"); })) {
        depth = package.chain.answer(Dict{{"ask", "decide"}, {"name", "rpath_check"}}, "engine")["value"].as_text();
    }
    if (!contains(Strings{"full", "libraries", "none"}, depth))
        throw Error::failure("the decision rpath_check must be full, libraries or none, not '" + depth + "'");
    const bool needs_rpath = package.session.toolchain.rpath && package.parameter("check_readelf_rpath") != false;
    return depth == "full" && !needs_rpath ? "libraries" : depth;
}

// What links to a backend can no longer be switched to another.
Strings flexiblas_backends(const Unit& package) {
    const Session& session = package.session;
    if (session.toolchain.families["blas"] != "FlexiBLAS") return {};
    const Value query = Dict{{"ask", "output"}, {"command", "flexiblas list"}};
    const std::string listed = session.executor.look(query, session.variables.base()).value_or("").as_text();
    Strings backends;
    for (const Match& match : Pattern(R"(library = libflexiblas_(\S+\.so))").search_all(listed))
        backends.push_back("lib" + match[1]);
    return backends;
}

Strings setting_and_parameter(Unit& package, const std::string& setting) {
    Strings names = package.session.job.settings.list(setting);
    for (std::string& name : package.parameter(replace_all(setting, "-", "_")).texts())
        names.push_back(std::move(name));
    return names;
}

/// By name. Not the toolchain's parts, whose runtime libraries the system has too.
Dict dependency_roots(const Session& session) {
    Dict roots;
    for (const resolve::Dependency& dependency : session.job.package.dependencies) {
        if (!dependency.filtered)
            roots.set(dependency.name, root_of(dependency, session.job.settings, session.variables.base()));
    }
    return roots;
}

Strings expected_files(const List& checks) {
    Strings files;
    for (const Value& check : checks) {
        for (std::string& file : check["kind"] == "expect_file" ? check["any"].texts() : Strings())
            files.push_back(std::move(file));
    }
    return files;
}

}  // namespace

Value library_check(Unit& package, const List& checks) {
    const Session& session = package.session;
    const Settings& settings = session.job.settings;
    const std::string depth = rpath_check_of(package);
    Strings banned = setting_and_parameter(package, "banned-linked-shared-libs");
    for (std::string& backend : flexiblas_backends(package)) banned.push_back(std::move(backend));
    const Strings required = setting_and_parameter(package, "required-linked-shared-libs");

    const bool strict = depth != "none" && session.toolchain.rpath && settings.flag("strict-rpath-sanity-check");
    Strings demands;
    if (depth == "full") demands.emplace_back("have an RPATH");
    demands.emplace_back(strict ? "find their libraries without LD_LIBRARY_PATH" : "find their libraries");
    if (!banned.empty()) demands.push_back("link none of " + join(banned, " "));
    if (!required.empty()) demands.push_back("link " + join(required, " "));
    const Strings folders = package.parameter("bin_lib_subdirs").texts();
    Strings temporary{session.layout.work_dir};
    if (session.layout.build_dir != session.layout.place.install_dir) temporary.push_back(session.layout.build_dir);
    return make_action("expect_libraries", {{"folders", folders.empty() ? Strings{"bin", "lib", "lib64"} : folders},
                                            {"demands", demands},
                                            {"rpath", depth == "full"},
                                            {"found", depth != "none"},
                                            {"strict", strict},
                                            {"ignored", settings.list("filter-rpath-sanity-libs")},
                                            {"banned", banned},
                                            {"required", required},
                                            {"always", true},
                                            {"_expected", expected_files(checks)},
                                            {"_temporary", temporary},
                                            {"_dependencies", dependency_roots(session)},
                                            {"_overrides", settings.list("rpath-override-dirs")}});
}

}  // namespace blocksmith::engine
