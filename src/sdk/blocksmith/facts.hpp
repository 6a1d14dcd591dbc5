#pragma once

#include <blocksmith/fields.hpp>

// What the engine tells an easyblock or hook about a build. Both sides use these types.

namespace blocksmith {

enum class UnitKind { package, component, extension };
BLOCKSMITH_ENUM(UnitKind, package, component, extension)

/// A unit is the package itself, or one of its components or extensions.
struct UnitFacts {
    UnitKind kind = UnitKind::package;
    std::string name;
    std::string version;
    std::string package;  ///< the name of the package that it is, or is a part of
    std::string module;
    Strings easyblocks;  ///< the most derived first
    std::string install_dir;
    std::string build_dir;
    std::string work_dir;  ///< scratch space beside build_dir
    std::string data_dir;  ///< Blocksmith's configs/
    Strings source_paths;
    std::string start_dir;
    std::string working_dir;  ///< where commands run unless they say otherwise
    int iteration = 0;        ///< counts from 0
    int parallel = 1;         ///< the jobs that it may run at once
    // Of the node that builds, which need not be the host that it builds for.
    std::int64_t memory_mib = 0;
    Strings gpus;  ///< their ids
    // What to compile for.
    Strings cuda_compute_capabilities;
    Strings amdgcn_capabilities;
    BLOCKSMITH_FIELDS(kind, name, version, package, module, easyblocks, install_dir, build_dir, work_dir, data_dir,
                      source_paths, start_dir, working_dir, iteration, parallel, memory_mib, gpus,
                      cuda_compute_capabilities, amdgcn_capabilities)
#if __cplusplus >= 202002L
    bool operator==(const UnitFacts&) const = default;
#endif
};

/// Environment variables, in the order in which they are set.
using VariableTable = std::vector<std::pair<std::string, std::string>>;

struct Dependency {
    std::string name;
    std::string version;
    std::string root;  ///< where it is installed, or will be
    std::string module;
    bool build_only = false;
    VariableTable external_variables{};  ///< EBROOT* and EBVERSION*, for an external module, which sets none
    BLOCKSMITH_FIELDS(name, version, root, external_variables, module, build_only)
};

struct SourceFile {
    std::string name;
    std::string path;
    std::string directory;  ///< what it unpacked to; empty before `extract`
    BLOCKSMITH_FIELDS(name, path, directory)
};

/// What fills each role of a toolchain, by EasyBuild's names. Empty for a role that it lacks.
struct ToolchainFamilies {
    std::string compiler;  ///< GCC, Intel, LLVM, NVHPC or SYSTEM
    std::string cuda, mpi, blas, lapack, blacs, scalapack, fft;
    BLOCKSMITH_FIELDS(sparse(compiler), sparse(cuda), sparse(mpi), sparse(blas), sparse(lapack), sparse(blacs),
                      sparse(scalapack), sparse(fft))
};

/// The toolchain options in effect: the recipe's `toolchainopts`, or else the defaults.
struct ToolchainOptions {
    ToolchainOptions() = default;
    explicit ToolchainOptions(Dict options);

    Dict all;  ///< by name, since a site's toolchains may have any
    bool debug = false, i8 = false, lowopt = false, noopt = false, openmp = false, opt = false, pic = false;
    bool usempi = false;
    bool rpath = true;
};
Value to_value(const ToolchainOptions& options);
void from_value(const Value& value, ToolchainOptions& options);

struct Toolchain {
    std::string name;
    std::string version;
    ToolchainOptions options;
    ToolchainFamilies families;
    std::string mpi_cmd_template;  ///< with %(nr_ranks)s and %(cmd)s; empty without MPI
    BLOCKSMITH_FIELDS(name, version, options, families, mpi_cmd_template)

    bool is_system() const { return name == "system"; }
};

struct CommandResult {
    int exit_code = 0;
    std::string output;  ///< the last 256 KiB
    BLOCKSMITH_FIELDS(exit_code, output)
};

struct Decision {
    Value value;
    std::string why;
    std::string source;  ///< a link to the evidence, if there is one
    BLOCKSMITH_FIELDS(value, why, source)
};

}  // namespace blocksmith
