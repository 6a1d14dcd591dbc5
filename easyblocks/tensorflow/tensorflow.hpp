#pragma once

// TensorFlow's easyblocks nest by version. tensorflow.cpp is the procedure of 2.4 to 2.16, and each era_*.cpp extends
// the next wider one with what differs in its releases.

#include <blocksmith/plugin.hpp>

namespace blocksmith::tensorflow {

/// An item of BazelBuild's lists of options.
inline Value option(const std::string& text, const std::string& why, const std::string& source = {}) {
    return Dict{{"option", text}, {"why", why}, {"source", source}};
}

/// An item of the decisions configure_answers, cuda_answers, repository_variables and action_variables.
inline Value variable(const std::string& name, Value value, const std::string& why) {
    return Dict{{"name", name}, {"value", std::move(value)}, {"why", why}};
}

inline const char* yes_no(bool yes) {
    return yes ? "1" : "0";
}

/// The list that the easyblock above would decide on, and more.
Decision extended(Context& context, const List& more);

// facts.cpp
bool version_is(Context& context, const char* range);
/// The first `count` numbers: "11.3" of "11.3.1".
std::string leading(const std::string& version, std::size_t count);
/// The first row of a table under configs/compatibility/ whose `versions` hold the version; none if there is none.
Value row_for(Context& context, const std::string& file, const char* table, const std::string& version);
/// What this release was tested with, and its bounds on Bazel.
Value release_of(Context& context);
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
List gpus_of(Context& context, const char* vendor);
/// The cuDNN whose headers this TensorFlow is compiled against; empty if there is none.
Decision compiled_cudnn(Context& context);
/// The path of the compiler itself, not of an MPI wrapper. `variable` is CC or CXX.
std::string compiler_path(Context& context, const std::string& variable);

// configure.cpp
void configure(Step& step);
Decision configure_answers(Context& context);
Decision cuda_answers(Context& context);
/// One folder with all of binutils, which TensorFlow takes to lie side by side.
std::string binutils_dir(Context& context);

// system_libraries.cpp
void add_system_library_answers(Context& context, List& answers);
void add_system_library_paths(Context& context, List& variables);

// checks.cpp and gpu_checks.cpp
void check_source_build(Context& context);
void check_gpu_stack(Context& context);

// probes.cpp
void add_probes(Step& step);

}  // namespace blocksmith::tensorflow
