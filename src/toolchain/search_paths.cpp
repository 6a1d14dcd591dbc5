#include "system/files.hpp"
#include "toolchain/assembly.hpp"

#include <algorithm>
#include <cstring>

namespace blocksmith::toolchain {
namespace {

void add_new(Strings& paths, const Strings& more) {
    for (const std::string& path : more) {
        if (!path.empty()) add_once(paths, path);
    }
}

/// Where its module says that its headers are; without the module, include/.
Strings header_folders(const Assembly& assembly, const Software& software) {
    const Environment& loaded = assembly.inputs().loaded;
    if (software_variable(loaded, "ROOT", software.name).empty()) return assembly.existing(software.root, {"include"});
    Strings folders;
    for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"}) {
        for (const std::string& folder : split(value_of(loaded, variable), ':')) {
            if (is_within(folder, software.root) && assembly.inputs().exists(folder)) add_new(folders, {folder});
        }
    }
    return folders;
}

/// The recipe's choice, or else the site's.
std::string method_of(Assembly& assembly, const std::string& name, const std::string& setting, const Strings& methods) {
    if (!contains(methods, setting))
        throw Error::input("--" + name + " must be one of " + join(methods, ", ") + ", not '" + setting + "'");
    const Value& option = assembly.option(name);
    if (!option.truthy()) return setting;
    if (contains(methods, option.as_text())) return option.as_text();
    assembly.report(Severity::error, "wrong-toolchainopt",
                    "the toolchain option '" + name + "' must be one of " + join(methods, ", "));
    return setting;
}

/// Takes out the folders that cannot go into flags: make would need them quoted, and configure unquoted.
Strings take_awkward(Strings& folders) {
    const auto is_plain = [](const std::string& folder) {
        return std::strpbrk(folder.c_str(), " \t\n'\"\\$`&;|<>()*?[#") == nullptr;
    };
    const auto first = std::stable_partition(folders.begin(), folders.end(), is_plain);
    Strings awkward(first, folders.end());
    folders.erase(first, folders.end());
    return awkward;
}

void set_path(Assembly& assembly, const std::string& variable, Strings folders, const char* why) {
    if (folders.empty()) return;
    add_new(folders, split(value_of(assembly.inputs().loaded, variable), ':'));
    assembly.set(variable, join(folders, ":"), why);
}

}  // namespace

void add_search_paths(Assembly& assembly) {
    const Inputs& inputs = assembly.inputs();
    Strings headers, libraries, runtime;
    // What was loaded last is searched first.
    for (const std::vector<Software>* list : {&inputs.components, &inputs.dependencies}) {
        for (std::size_t left = list->size(); left > 0; --left) {
            const Software software = assembly.complete((*list)[left - 1]);
            if (software.root.empty()) continue;
            add_new(headers, header_folders(assembly, software));
            add_new(libraries, assembly.existing(software.root, {"lib64", "lib"}));
        }
    }
    for (auto part = assembly.parts().rbegin(); part != assembly.parts().rend(); ++part) {
        if (part->role != Role::library) continue;
        add_new(headers, assembly.existing(*part, part->header_folders));
        add_new(libraries, assembly.existing(*part, part->library_folders));
    }
    for (const Part* part : {&assembly.compiler(), assembly.part_for(Role::cuda)}) {
        if (part) add_new(runtime, assembly.existing(*part, part->library_folders));
    }

    const char* header_reason = "the headers of the toolchain and the dependencies";
    const char* library_reason = "the libraries of the toolchain and the dependencies";
    const std::string for_headers =
        method_of(assembly, "search-path-cpp-headers", assembly.settings()[setting::search_path_cpp_headers],
                  {"flags", "cpath", "include_paths"});
    if (for_headers == "flags") {
        set_path(assembly, "CPATH", take_awkward(headers), "these directories cannot be written in flags");
        assembly.set("CPPFLAGS", prefixed("-I", headers), header_reason);
    } else if (for_headers == "cpath") {
        set_path(assembly, "CPATH", headers, header_reason);
    } else {
        for (const char* variable : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"})
            set_path(assembly, variable, headers, header_reason);
    }

    const bool by_flags = method_of(assembly, "search-path-linker", assembly.settings()[setting::search_path_linker],
                                    {"flags", "library_path"}) == "flags";
    Strings in_flags = by_flags ? libraries : Strings();
    Strings in_path = by_flags ? Strings() : libraries;
    add_new(in_flags, runtime);
    add_new(in_path, take_awkward(in_flags));
    set_path(assembly, "LIBRARY_PATH", in_path,
             by_flags ? "these directories cannot be written in flags" : library_reason);
    assembly.set("LDFLAGS", prefixed("-L", in_flags), by_flags ? library_reason : "the compiler's own libraries");
}

}  // namespace blocksmith::toolchain
