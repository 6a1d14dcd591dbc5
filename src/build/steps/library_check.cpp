#include "build/steps/library_check.hpp"

#include "build/actions.hpp"
#include "system/files.hpp"
#include "system/linked_libraries.hpp"
#include "system/pattern.hpp"
#include "system/wording.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::build {
namespace {

constexpr std::size_t shown_files = 5;

/// "full", "libraries" (they must be found, with or without an RPATH) or "none".
std::string rpath_check_of(Unit& package) {
    if (!package.session.toolchain.rpath) return "none";
    std::string depth = "full";
    const plugins::Lineage& lineage = package.chain.lineage();
    if (std::any_of(lineage.begin(), lineage.end(),
                    [](const plugins::Block* block) { return contains(block->decisions, "rpath_check"); })) {
        depth = package.chain.answer(Dict{{"ask", "decide"}, {"name", "rpath_check"}}, "engine")["value"].as_text();
    }
    if (!contains(Strings{"full", "libraries", "none"}, depth))
        throw Error::failure("the decision rpath_check must be full, libraries or none, not '" + depth + "'");
    return depth == "full" && package.parameter("check_readelf_rpath") == false ? "libraries" : depth;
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

/// `wanted` is a path, a file name or a bare name such as "z". A version may follow each.
bool links(const Linking& linking, const std::string& wanted) {
    const std::string start = wanted.starts_with("lib") ? wanted : "lib" + wanted + ".so";
    return std::any_of(linking.libraries.begin(), linking.libraries.end(), [&](const LinkedLibrary& library) {
        if (!wanted.starts_with('/')) return base_name(library.name).starts_with(start);
        return !library.path.empty() &&
               (library.path.starts_with(wanted) || real_path(library.path).starts_with(real_path(wanted)));
    });
}

/// Each file once, although lib64 is a link to lib. Links that lead out of the install are left alone.
Strings files_to_check(const Strings& folders, const std::string& install_dir) {
    const std::string root = real_path(install_dir);
    std::set<std::string> files;
    for (const std::string& folder : folders) {
        const std::string real_folder = real_path(join_path(install_dir, folder));
        for (const std::string& name : is_directory(real_folder) ? list_directory(real_folder) : Strings()) {
            const std::string path = join_path(real_folder, name);
            if (!is_symlink(path) && is_within(path, root)) files.insert(path.substr(root.size() + 1));
        }
    }
    return {files.begin(), files.end()};
}

Strings faults_of(const Linking& linking, const Value& action) {
    Strings faults;
    for (const std::string& name : action["found"].truthy() ? linking.missing() : Strings()) {
        if (contains(action["ignored"].texts(), name)) continue;
        faults.push_back(name + " is not found" + (action["strict"].truthy() ? " without LD_LIBRARY_PATH" : ""));
    }
    if (action["rpath"].truthy() && !linking.elf.has_rpath) {
        faults.push_back(
            std::string(linking.elf.has_runpath ? "there is a RUNPATH but no RPATH" : "there is no RPATH") +
            " (check_readelf_rpath = false accepts that)");
    }
    if (!linking.problem.empty()) return faults;
    for (const std::string& name : action["banned"].texts()) {
        if (links(linking, name)) faults.push_back("the banned library " + name + " is linked");
    }
    for (const std::string& name : action["required"].texts()) {
        if (!links(linking, name)) faults.push_back("the required library " + name + " is not linked");
    }
    return faults;
}

}  // namespace

List library_checks(Unit& package) {
    const Settings& settings = package.session.job.settings;
    const std::string depth = rpath_check_of(package);
    Strings banned = setting_and_parameter(package, "banned-linked-shared-libs");
    for (std::string& backend : flexiblas_backends(package)) banned.push_back(std::move(backend));
    const Strings required = setting_and_parameter(package, "required-linked-shared-libs");
    if (depth == "none" && banned.empty() && required.empty()) return {};

    const bool strict = depth != "none" && settings.flag("strict-rpath-sanity-check");
    Strings demands;
    if (depth == "full") demands.emplace_back("have an RPATH");
    if (depth != "none")
        demands.emplace_back(strict ? "find their libraries without LD_LIBRARY_PATH" : "find their libraries");
    if (!banned.empty()) demands.push_back("link none of " + join(banned, " "));
    if (!required.empty()) demands.push_back("link " + join(required, " "));
    const Strings folders = package.parameter("bin_lib_subdirs").texts();
    return {make_action("expect_libraries", {{"folders", folders.empty() ? Strings{"bin", "lib", "lib64"} : folders},
                                             {"demands", demands},
                                             {"rpath", depth == "full"},
                                             {"found", depth != "none"},
                                             {"strict", strict},
                                             {"ignored", settings.list("filter-rpath-sanity-libs")},
                                             {"banned", banned},
                                             {"required", required},
                                             {"always", true}})};
}

LibraryVerdict check_libraries(const Value& action, const std::string& install_dir, Environment environment) {
    const Loader loader(environment);
    environment.erase("LD_LIBRARY_PATH");
    const Loader strict_loader(std::move(environment));
    LibraryVerdict verdict;
    std::map<std::string, Strings> files_by_fault;
    for (const std::string& file : files_to_check(action["folders"].texts(), install_dir)) {
        const auto linking =
            (action["strict"].truthy() ? strict_loader : loader).linking_of(join_path(install_dir, file));
        if (!linking) continue;
        if (!linking->problem.empty())
            verdict.warnings.push_back("the libraries of " + file + " are not checked: " + linking->problem);
        for (const std::string& fault : faults_of(*linking, action)) files_by_fault[fault].push_back(file);
    }
    for (const auto& [fault, files] : files_by_fault)
        verdict.problems.push_back(join({first_few(files, shown_files), fault}, ": "));
    return verdict;
}

}  // namespace blocksmith::build
