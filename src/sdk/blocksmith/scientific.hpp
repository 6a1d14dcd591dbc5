#pragma once

#include <blocksmith/mpi.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

#include <algorithm>

// What the easyblocks of MPI programs and numerical libraries share.

namespace blocksmith::scientific {

inline bool has_mpi(Context& context) {
    return !context.toolchain().families.mpi.empty();
}

inline bool compiler_is(Context& context, std::string_view family) {
    return context.toolchain().families.compiler == family;
}

inline void require_mpi(Context& context) {
    if (!has_mpi(context)) context.error("missing-mpi", context.name() + " needs a toolchain with MPI", "toolchain");
}

inline void require_lapack(Context& context) {
    if (context.toolchain().families.lapack.empty())
        context.error("missing-blas", context.name() + " needs a toolchain with BLAS and LAPACK", "toolchain");
}

inline void require_dependency(Context& context, const std::string& software) {
    if (!context.dependency(software))
        context.error("missing-dependency", context.name() + " needs " + software + " as a dependency", "dependencies");
}

/// Empty if the software is no dependency.
inline std::string root_of(Context& context, std::string_view software) {
    const std::optional<Dependency> dependency = context.dependency(software);
    return dependency ? dependency->root : "";
}

struct NamedDependency {
    std::string name;
    BLOCKSMITH_FIELDS(name)
};

/// Those in the recipe's "dependencies" or "builddependencies", without the toolchain's components.
inline std::vector<Dependency> listed_in(Context& context, std::string_view parameter) {
    std::vector<Dependency> listed;
    const Value items = context.parameter(parameter);
    for (const Value& item : items.items()) {
        const std::string name = decode_if_table<NamedDependency>(item).name;
        if (const auto found = name.empty() ? std::nullopt : context.dependency(name)) listed.push_back(*found);
    }
    return listed;
}

inline bool is_listed_in(Context& context, std::string_view parameter, std::string_view software) {
    const std::vector<Dependency> listed = listed_in(context, parameter);
    return std::any_of(listed.begin(), listed.end(), [&](const Dependency& each) { return each.name == software; });
}

/// Without their dots: "80". It is an error if there is none.
inline Strings cuda_architectures(Context& context) {
    Strings all;
    for (const std::string& each : context.unit().cuda_compute_capabilities) all.push_back(replace_all(each, ".", ""));
    if (all.empty()) {
        context.error("no-cuda-compute-capabilities",
                      "CUDA is a dependency, but the host has no NVIDIA GPU to build for; "
                      "give --cuda-compute-capabilities or --host");
    }
    return all;
}

/// The BLA_VENDOR with which CMake finds the toolchain's BLAS. Empty if it has none.
inline std::string cmake_blas_vendor(Context& context) {
    const std::string& family = context.toolchain().families.blas;
    if (family == "IntelMKL") return "Intel10_64lp";
    if (family == "BLIS") return "FLAME";
    return contains(Strings{"FlexiBLAS", "OpenBLAS", "ATLAS", "ACML", "NVHPC"}, family) ? family : "";
}

/// What the toolchain sets it to, whatever hooks and earlier steps have made of it. Empty if it sets nothing.
inline std::string toolchain_variable(Context& context, std::string_view name) {
    for (const auto& [key, value] : context.toolchain_variables()) {
        if (key == name) return value;
    }
    return "";
}

/// The files of the toolchain's "BLAS", "LAPACK" or "SCALAPACK", without the compiler's own libraries. They are static
/// ones, unless `shared` is set or the BLAS is FlexiBLAS, which has none.
inline Strings library_files(Context& context, const std::string& role, bool shared = false) {
    shared = shared || context.toolchain().families.blas == "FlexiBLAS";
    const std::string directory = toolchain_variable(context, role + "_LIB_DIR");
    Strings files;
    for (const std::string& name :
         split(toolchain_variable(context, role + (shared ? "_SHARED_LIBS" : "_STATIC_LIBS")), ',')) {
        if (starts_with(name, "lib") && !starts_with(name, "libgfortran")) files.push_back(join_path(directory, name));
    }
    return files;
}

/// A shipped rule sets buildininstalldir, since the directories are fixed before an easyblock is chosen.
inline void require_building_in_place(Context& context) {
    if (context.build_dir() == context.install_dir() || context.setting("fetch").truthy()) return;
    context.error("missing-parameter", context.name() + " is used where it was built, so it needs buildininstalldir");
}

/// The toolchain's way to start `command` on so many ranks.
inline std::string mpi_command(Context& context, int ranks, std::string_view command) {
    const std::string launcher =
        replace_all(context.toolchain().mpi_cmd_template, "%(nr_ranks)s", std::to_string(ranks));
    return replace_all(launcher, "%(cmd)s", command);
}

/// Marks each test suite that the step has so far as starting MPI processes.
inline void tests_use_ranks(Step& step, int ranks) {
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test)) with_mpi_ranks(step, action, ranks);
    }
}

/// Expects a file for each of the words in `names`.
inline void expect_files(Step& step, const std::string& prefix, std::string_view names,
                         const std::string& suffix = "") {
    for (const std::string& name : split_words(names)) step.expect_file({join({prefix, name, suffix}, "")});
}

inline void expect_directories(Step& step, std::string_view names) {
    for (const std::string& name : split_words(names)) step.expect_directory({name});
}

inline const char* on_off(bool on) {
    return on ? "ON" : "OFF";
}

/// The reason for an option that follows a dependency.
inline std::string whether_dependency(Context& context, const std::string& software) {
    return software + (context.dependency(software) ? " is a dependency" : " is not a dependency");
}

/// The reason for one that follows a toolchain option.
inline std::string whether_option(const std::string& name, bool is_set) {
    return "the toolchain option " + name + (is_set ? " is set" : " is not set");
}

}  // namespace blocksmith::scientific
