#include "host/runtime.hpp"

#include "system/elf.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/version.hpp>

#include <gnu/libc-version.h>

#include <map>

namespace blocksmith::host {
namespace {

/// By name: those that the loader's cache lists, and those in the directories that it searches without the cache.
std::map<std::string, std::string> system_libraries() {
    Strings paths;
    for (const std::string& text : split(try_read_file("/etc/ld.so.cache").value_or(""), '\0')) {
        if (text.starts_with('/')) paths.push_back(text);
    }
    for (const char* pattern : {"/lib64/*.so*", "/lib/*.so*", "/lib/*-linux-gnu/*.so*"}) {
        for (const std::string& path : glob_paths("", pattern)) {
            if (is_symlink(path) || path.ends_with(".so")) paths.push_back(path);
        }
    }
    const ElfFile own = read_elf("/proc/self/exe").value_or(ElfFile());
    std::map<std::string, std::string> libraries;
    for (const std::string& path : paths) {
        if (libraries.contains(base_name(path))) continue;
        const std::optional<ElfFile> elf = read_elf(path);
        if (elf && elf->machine == own.machine && elf->is_64_bit == own.is_64_bit) libraries[base_name(path)] = path;
    }
    return libraries;
}

}  // namespace

Runtime detect_runtime() {
    Runtime runtime{.glibc = gnu_get_libc_version()};
    for (const auto& [name, path] : system_libraries()) {
        runtime.libraries.push_back(name);
        if (name != "libstdc++.so.6") continue;
        for (const Match& match : Pattern(R"(GLIBCXX_(\d[\d.]*))").search_all(try_read_file(path).value_or(""))) {
            if (runtime.glibcxx.empty() || compare_versions(match[1], runtime.glibcxx) > 0) runtime.glibcxx = match[1];
        }
    }
    return runtime;
}

}  // namespace blocksmith::host
