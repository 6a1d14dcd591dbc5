#pragma once

#include <blocksmith/plugin.hpp>

// GCC is built in parts, one an iteration: the host's compiler, then tools and a compiler for each kind of GPU.

namespace gcc {

using blocksmith::Context;
using blocksmith::Decision;
using blocksmith::Step;

enum class Part { host_compiler, nvptx_tools, nvptx_compiler, amdgcn_tools, amdgcn_compiler };

// gcc_sources.cpp

/// The folder that the source NAME-VERSION unpacks to; nothing if the recipe has no such source.
std::optional<std::string> source_folder(Context& context, const std::string& name);
/// Where GMP, MPFR, MPC or ISL comes from: "dependency", "source" or "system".
std::string origin_of(Context& context, const std::string& library);
void check_sources(Step& step);
/// Puts GMP, MPFR and MPC into GCC's tree, where it builds them itself.
void add_libraries_to_tree(Step& step);
/// What each configure of a compiler gets: the languages, and the libraries that are dependencies.
std::string common_options(Context& context);
/// Runs ConfigureMake's configure for GCC's system type. The script is in `script_folder`, such as "../".
void configure_in(Step& step, const std::string& folder, const std::string& script_folder, const std::string& options,
                  const std::string& prefix = {});
/// "x86_64-pc-linux-gnu"
std::string system_type(Context& context);
/// Later commands use the compiler in that prefix.
void use_compiler(Step& step, const std::string& prefix);

// gcc_host.cpp

Decision linker_options(Context& context);
Decision portable_libraries(Context& context);
void configure_host_compiler(Step& step);
void build_host_compiler(Step& step);

// gcc_sysroot.cpp

/// Empty without --sysroot.
std::string sysroot_option(Context& context);
/// Edits GCC's source, so that what it links runs on the sysroot's C library.
void adapt_to_sysroot(Step& step);

// gcc_offload.cpp

Decision offload_targets(Context& context);
Decision nvptx_architecture(Context& context);
std::vector<Part> parts_of(Context& context);
void configure_offload_part(Step& step, Part part);
void install_amdgcn_tools(Step& step);

// gcc_checks.cpp

/// The folder under lib/ and libexec/ that is this compiler's own: gcc/SYSTEM-TYPE/VERSION.
std::string own_folder(Context& context);
void sanity_check(Step& step);

}  // namespace gcc
