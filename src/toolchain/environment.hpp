#pragma once

#include "settings/settings.hpp"
#include "system/finding.hpp"
#include "toolchain/parts.hpp"

#include <blocksmith/facts.hpp>

namespace blocksmith::toolchain {

/// An install, or the place where one will be.
struct Software {
    std::string name;
    std::string version;
    std::string root;  ///< if empty, here or above, EBROOT* or EBVERSION* of Inputs::loaded gives it
};

struct Inputs {
    Software toolchain;
    std::vector<Software> components;
    std::vector<Software> dependencies;  ///< this round's build dependencies, then the others; no filtered ones
    /// The environment once the modules are loaded, which tells of what they loaded in turn and where their headers
    /// are. It may be empty, as for `explain`.
    Environment loaded;
    Dict toolchainopts;
    Position position;  ///< of `toolchainopts`, for findings
    std::string arch = "x86_64";
    std::string cpu_vendor;  ///< as in host::Cpu
    std::string microarchitecture;
    const Settings* settings = nullptr;
    /// Whether a file or folder exists.
    std::function<bool(const std::string& path)> exists;
};

struct Variable {
    std::string name;
    std::string value;  ///< final: a search path already holds what `loaded` had
    std::string why;
};

struct BuildEnvironment {
    /// Set each. Unless the toolchain is the system's, EasyBuild also sets a copy of each as EBVAR<name>.
    std::vector<Variable> variables;
    Toolchain facts;             ///< as easyblocks and hooks see it
    std::string mpi_cmd_prefix;  ///< for one rank; empty without MPI
    Strings modules;             ///< further modules to load: Cray's toolchains choose the processor that way
    bool rpath = false;          ///< whether to link through the wrappers of rpath.hpp
    Strings compilers;           ///< the commands to wrap
    Strings linkers;
    Findings findings;
    /// What names the processor to build for, such as "--optarch=GENERIC". Empty if the build node is meant.
    std::string target;
    std::string target_flags;

    /// Empty if it is not set.
    std::string value_of(std::string_view name) const;
};

/// What a toolchain gives a build. It looks at nothing but its arguments. A wrong toolchain option is a finding; a
/// wrong setting throws an input error.
BuildEnvironment build_environment(const Definition& definition, const Parts& parts, const Inputs& inputs);

}  // namespace blocksmith::toolchain
