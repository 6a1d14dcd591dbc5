#pragma once

// TensorFlow's easyblocks nest by version. tensorflow.cpp is the procedure of 2.4 to 2.16, and each era_*.cpp extends
// the next wider one with what differs in its releases.

#include "compatibility.hpp"

#include <blocksmith/bazel.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith::tensorflow {

using bazel::extended;
using bazel::option;
using bazel::variable;

inline const char* yes_no(bool yes) {
    return yes ? "1" : "0";
}

/// The decision `wheel`.
struct Wheel {
    std::string target;
    std::optional<std::string> command;  ///< what makes the wheel, if the target does not
    std::string folder;
    BLOCKSMITH_FIELDS(required(target), sparse(command), required(folder))
};

// facts.cpp
bool version_is(Context& context, const char* range);
Compatibility compatibility(Context& context);
/// What this release was tested with, and its bounds on Bazel. All is empty for an unknown one.
Release release_of(Context& context);
/// Whether the build's Bazel is later than that, if it is given.
bool exceeds_bazel_max(Context& context, const std::string& highest);
/// Whether the recipe lists it, even if --filter-deps leaves it to the system.
bool lists_dependency(Context& context, const std::string& name);
bool has_patch(Context& context, const Strings& patterns);
bool is_prebuilt(Context& context);
/// For a prebuilt one: whether it can use NVIDIA GPUs.
bool is_cuda_wheel(Context& context);
bool uses_rocm(Context& context);
bool uses_sycl(Context& context);
/// What the build is for, as plain numbers: "9.0" for "9.0a".
Strings compute_capabilities(Context& context);
std::vector<host::Gpu> gpus_of(Context& context, const char* vendor);
/// The values of a C header's macros, joined with periods; empty unless it defines them all.
std::string version_in_macros(const std::string& header, const Strings& macros);
/// The cuDNN whose headers this TensorFlow is compiled against; empty if there is none.
Decision compiled_cudnn(Context& context);
/// The path of the compiler itself, not of an MPI wrapper. `variable` is CC or CXX.
std::string compiler_path(Context& context, const std::string& variable);

// configure.cpp
void configure(Step& step);
Decision configure_answers(Context& context);
Decision cuda_answers(Context& context);
Decision empty_answers(Context& context);
/// One folder with all of binutils, which TensorFlow takes to lie side by side.
std::string binutils_dir(Context& context);

// questions.cpp
/// Makes the step's command `configure` tell whether it has asked anything, and asks for a further round.
void watch_for_questions(Step& step);
void refuse_questions(Step& step);

// system_libraries.cpp
void add_system_library_answers(Context& context, List& answers);
void add_system_library_paths(Context& context, List& variables);

// checks.cpp and gpu_checks.cpp
void check_source_build(Context& context);
/// Once the source and the environment are there.
void check_packaging_tools(Context& context);
void check_gpu_stack(Context& context);

// test_passes.cpp
Decision test_passes(Context& context);

// probes.cpp
void add_probes(Step& step);

}  // namespace blocksmith::tensorflow
