#include "needs/libraries.hpp"

#include "system/files.hpp"
#include "system/linked_libraries.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>

namespace blocksmith::needs {
namespace {

constexpr std::size_t kept_files = 3, most_providers = 10;

void raise_version(std::string& highest, std::string_view version, std::string_view prefix) {
    if (!version.starts_with(prefix)) return;
    version = version == "GLIBC_ABI_DT_RELR" ? "2.36" : version.substr(prefix.size());
    const bool is_number = !version.empty() && version.find_first_not_of("0123456789.") == std::string_view::npos;
    if (is_number && (highest.empty() || compare_versions(version, highest) > 0)) highest = version;
}

/// "ssl" for libssl.so.3.
std::string stem_of(const std::string& library) {
    const std::string name = base_name(library);
    return name.substr(0, name.find(".so")).substr(name.starts_with("lib") ? 3 : 0);
}

/// What the names of a library, its software and its packages share: "ssl" for libssl-dev, "zlib" for zlib1g-dev.
std::string plain_name(const std::string& name) {
    static const Pattern decoration(R"(\Alib(?=.)|-(dev|devel|libs)\z|[-_.]?\d[\d.]*g?(?=(-dev|-devel|-libs)?\z))");
    return decoration.replace_all(to_lower(name), "");
}

bool lists(const std::string& patterns, const std::string& stem) {
    return matches_any(split_words(patterns), stem);
}

/// A module is named like its directory. `directories` are the lib directories of the tree.
std::string module_with(const std::string& library, const Strings& directories, const Declarations& declared) {
    std::string module;
    for (const std::string& directory : directories) {
        if (!is_file(join_path(directory, library))) continue;
        module = parent_path(directory).substr(declared.software_path.size() + 1);
        if (contains(module, declared.toolchain)) break;
    }
    return module;
}

}  // namespace

LibrarySearch::LibrarySearch(const Environment& environment, const std::string& sysroot) {
    // Many sites filter the first out of their modules.
    for (const char* variable : {"LD_LIBRARY_PATH", "LIBRARY_PATH"}) {
        for (const std::string& directory : split(value_of(environment, variable), ':')) {
            if (directory.starts_with('/')) add_once(directories_, directory);
        }
    }
    if (sysroot.empty()) return;
    for (const char* directory : {"lib64", "usr/lib64", "lib", "usr/lib"})
        directories_.push_back(join_path(sysroot, directory));
}

std::string LibrarySearch::find(const std::string& name, const std::string& file, const ElfFile& linking) const {
    if (name.starts_with('/')) return name;
    Strings directories;
    const std::string origin = parent_path(file);
    for (const std::string& entry : linking.search_path)
        directories.push_back(replace_all(replace_all(entry, "${ORIGIN}", origin), "$ORIGIN", origin));
    append(directories, directories_);
    for (const std::string& directory : directories) {
        // CUDA's stubs are for linking only.
        if (!directory.starts_with('/') || contains(directory, "/stubs")) continue;
        if (std::string path = join_path(directory, name); is_file(path)) return path;
    }
    return {};
}

bool belongs_to_system(const std::string& path) {
    static const Pattern system(R"(\A(/usr)?/lib(64)?/)");
    return system.found_in(path);
}

std::set<std::string> SystemUse::add_install(const std::string& install_dir, const std::vector<Binary>& binaries) {
    std::set<std::string> own_names, linked;
    for (const Binary& binary : binaries) own_names.insert(base_name(binary.path));
    for (const Binary& binary : binaries) add(join_path(install_dir, binary.path), binary, own_names, linked);
    const std::string root = real_path(install_dir);
    std::erase_if(linked, [&](const std::string& path) { return is_within(path, root); });
    return linked;
}

std::set<std::string> SystemUse::add_library(const std::string& path) {
    std::set<std::string> linked;
    std::optional<Binary> binary = examine_file(path, Depth::linking);
    if (!binary) return linked;
    binary->path = path;
    binary->linking.search_path.emplace_back("$ORIGIN");  // its users' RPATH leads there
    add(path, *binary, {}, linked);
    return linked;
}

void SystemUse::add(const std::string& file, const Binary& binary, const std::set<std::string>& own_names,
                    std::set<std::string>& linked) {
    for (const std::string& name : binary.linking.needed) {
        const std::string path = search_.find(name, file, binary.linking), real = path.empty() ? "" : real_path(path);
        if (!path.empty() && !belongs_to_system(real)) {
            linked.insert(real);
        } else if (!path.empty() || !has_library(own_names, name)) {
            add_system_library(base_name(name), binary, !path.empty() && !belongs_to_system(path));
        }
    }
}

void SystemUse::add_system_library(const std::string& name, const Binary& user, bool is_from_module) {
    auto library = std::ranges::lower_bound(needs_.libraries, name, {}, &SystemLibrary::name);
    if (library == needs_.libraries.end() || library->name != name) library = needs_.libraries.insert(library, {name});
    if (is_from_module) library->accounted_by = "a dependency";
    if (library->files.size() < kept_files) library->files.push_back(user.path);
    const auto versions = user.versions.find(name);
    if (versions == user.versions.end()) return;
    for (const std::string& version : versions->second) {
        raise_version(needs_.glibc, version, "GLIBC_");
        raise_version(needs_.glibcxx, version, "GLIBCXX_");
    }
}

void account_for(std::vector<SystemLibrary>& libraries, const LibraryFacts& facts, const Declarations& declared) {
    std::optional<Strings> directories;
    std::size_t searches = 0;
    for (SystemLibrary& library : libraries) {
        const std::string stem = stem_of(library.name);
        std::string software;
        Strings names{plain_name("lib" + stem)};
        for (const auto& [name, stems] : facts.software) {
            if (!lists(stems, stem)) continue;
            software = name;
            names.push_back(plain_name(name));
            for (const std::string& sibling : split_words(stems))
                names.push_back(plain_name(replace_all(sibling, "*", "")));
        }
        const auto is_meant = [&](const std::string& name) { return contains(names, plain_name(name)); };
        if (lists(facts.c_runtime, stem)) {
            library.accounted_by = "C runtime";
        } else if (lists(facts.compiler_runtime, stem)) {
            library.accounted_by = "compiler runtime";
        } else if (std::ranges::any_of(declared.os_packages, is_meant)) {
            library.accounted_by = "osdependencies";
        } else if (std::ranges::any_of(declared.filtered, is_meant)) {
            library.accounted_by = "filter-deps";
        } else if (contains(declared.ignored, library.name)) {
            library.accounted_by = "filter-rpath-sanity-libs";
        }
        if (!library.accounted_by.empty()) continue;
        // Each search looks into every install of the tree.
        if (!directories) directories = glob_paths(declared.software_path, "*/*/lib");
        if (++searches <= most_providers) library.provider = module_with(library.name, *directories, declared);
        if (library.provider.empty()) library.provider = software;
    }
}

}  // namespace blocksmith::needs
