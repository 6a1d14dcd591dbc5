#pragma once

#include "needs/binary.hpp"
#include "system/environment.hpp"

// Which libraries come from the operating system. The loader is not asked, since the files may be for another node.

namespace blocksmith::needs {

class LibrarySearch {
public:
    /// `environment` has the install's module loaded.
    LibrarySearch(const Environment& environment, const std::string& sysroot);

    /// The path of a library that the file needs, by its RPATH or the modules; empty if it is left to the system.
    std::string find(const std::string& name, const std::string& file, const ElfFile& linking) const;

private:
    Strings directories_;
};

/// Whether a library that was found is the operating system's all the same, as that of a wrapper module is.
bool belongs_to_system(const std::string& path);

/// Gathers the system's libraries and their versions into `needs`.
class SystemUse {
public:
    SystemUse(const LibrarySearch& search, Needs& needs) : search_(search), needs_(needs) {}

    /// Returns the real paths of the libraries of other installs that these link.
    std::set<std::string> add_install(const std::string& install_dir, const std::vector<Binary>& binaries);
    /// The same for a library of another install.
    std::set<std::string> add_library(const std::string& path);

private:
    void add(const std::string& file, const Binary& binary, const std::set<std::string>& own_names,
             std::set<std::string>& linked);
    void add_system_library(const std::string& name, const Binary& user, bool is_from_module);

    const LibrarySearch& search_;
    Needs& needs_;
};

/// configs/libraries.toml
struct LibraryFacts {
    std::string c_runtime, compiler_runtime;
    std::map<std::string, std::string> software;
    BLOCKSMITH_FIELDS(required(c_runtime), required(compiler_runtime), required(software))
};

/// What a recipe and a site say about the system's libraries.
struct Declarations {
    Strings os_packages;
    Strings filtered;  ///< names of software
    Strings ignored;   ///< names of files
    std::string software_path;
    std::string toolchain;  ///< as the names of its installs have it, to choose among providers
};

/// Fills in `accounted_by`, or else `provider`.
void account_for(std::vector<SystemLibrary>& libraries, const LibraryFacts& facts, const Declarations& declared);

}  // namespace blocksmith::needs
