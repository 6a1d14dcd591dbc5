#pragma once

#include <blocksmith/fields.hpp>

// What an install needs from a node; docs/details/needs.md says how that is found.

namespace blocksmith::needs {

/// Files whose code needs the same of the processor.
struct CodeGroup {
    Strings features;   ///< as /proc/cpuinfo spells them
    std::string flags;  ///< with which the build went beyond the site's target, if it did
    Strings files;
    Dict others;
    BLOCKSMITH_FIELDS(features, sparse(flags), files, rest(others))
};

struct DeviceCode {
    Strings cuda;    ///< compute capabilities: "8.0", "9.0a"
    Strings ptx;     ///< the same for PTX, which the driver compiles
    Strings amdgcn;  ///< "gfx90a"
    BLOCKSMITH_FIELDS(sparse(cuda), sparse(ptx), sparse(amdgcn))

    bool operator==(const DeviceCode&) const = default;
    bool has_nvidia() const { return !cuda.empty() || !ptx.empty(); }
    bool empty() const { return !has_nvidia() && amdgcn.empty(); }
};

/// A shared library that comes from the operating system.
struct SystemLibrary {
    std::string name;
    std::string accounted_by;  ///< "C runtime", "osdependencies"...; empty if nothing declares it
    std::string provider;      ///< then: the module, or else the software, that has it
    Strings files;             ///< the first few that link it
    Dict others;
    BLOCKSMITH_FIELDS(name, sparse(accounted_by), sparse(provider), files, rest(others))
};

struct Needs {
    std::string arch;          ///< empty if the install has no machine code
    std::string processor;     ///< the lowest level that has the features: "x86_64_v3"
    std::string compiled_for;  ///< the processor flags of most of its sources: "-march=native (zen2)"
    Strings features;
    Strings dispatched;  ///< further ones, whose code is chosen at run time
    std::vector<CodeGroup> code;
    DeviceCode gpu;
    std::string glibc;
    std::string glibcxx;  ///< of the system's libstdc++
    std::vector<SystemLibrary> libraries;
    Dict others;
    BLOCKSMITH_FIELDS(sparse(arch), sparse(processor), sparse(compiled_for), sparse(features), sparse(dispatched),
                      sparse(code), flat(gpu), sparse(glibc), sparse(glibcxx), sparse(libraries), rest(others))
};

/// Without the lists of files for the processor, which may be long.
Needs brief(Needs needs);
/// "x86_64_v3 (avx avx2), CUDA 8.0, glibc 2.34, libz.so.1"; empty if it needs nothing.
std::string summary_line(const Needs& needs);
/// A line for each of the first few libraries that nothing accounts for.
Strings undeclared_libraries(const Needs& needs);

}  // namespace blocksmith::needs
