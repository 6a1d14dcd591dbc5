#pragma once

#include "system/elf.hpp"
#include "system/environment.hpp"

#include <set>

namespace blocksmith {

struct LinkedLibrary {
    std::string name;  ///< "libz.so.1"
    std::string path;  ///< empty if the loader does not find it
};

/// What a program or library loads, also through other libraries.
struct Linking {
    ElfFile elf;
    std::vector<LinkedLibrary> libraries;
    Strings missing_versions;  ///< of libraries that are too old: "libstdc++.so.6 (GLIBCXX_3.4.30)"
    std::string problem;       ///< why the loader could not list them

    /// The names of those that are not found or too old, each once.
    Strings missing() const;
};

/// Asks this machine's dynamic loader, as ldd does; no code of the file runs. The environment matters through
/// LD_LIBRARY_PATH.
class Loader {
public:
    /// The loader is that of the `sh` on the environment's PATH, which is also right inside a system in a prefix.
    explicit Loader(Environment environment);

    /// Nothing, and no process, for a file that is not ELF, needs no library or is for another kind of machine.
    std::optional<Linking> linking_of(const std::string& path) const;

private:
    Environment environment_;
    ElfFile shell_;
};

/// Whether one of the sorted file names of an install is that library. A plugin gets such libraries, as libjvm.so, from
/// the program that loads it.
bool has_library(const std::set<std::string>& file_names, const std::string& library);

}  // namespace blocksmith
