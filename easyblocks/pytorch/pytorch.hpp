#pragma once

// pytorch.cpp is the procedure of 2.x, and era_1.cpp extends it with what differs in 1.x.

#include "compatibility.hpp"

#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

namespace blocksmith::pytorch {

/// An item of the decisions `blas` and `build_variables`. PyTorch's setup.py hands its variables on to CMake.
struct BuildVariable {
    std::string name, value, why;
    BLOCKSMITH_FIELDS(required(name), required(value), why)
};
using BuildVariables = std::vector<BuildVariable>;

inline Compatibility compatibility(Context& context) {
    return context.data<Compatibility>("compatibility/pytorch.toml");
}

inline bool version_is(Context& context, std::string_view range) {
    return version_in(context.version(), range);
}

// variables.cpp
/// Its ROCm, or else its HIP.
std::optional<Dependency> rocm_of(Context& context);
Decision blas(Context& context);
Decision build_variables(Context& context);
/// As shell text: the decided ones, then the recipe's custom_opts.
std::string assignments(Context& context);
/// preinstallopts and the assignments, since the install runs CMake again.
std::string install_prefix(Context& context);
/// What the build gets for a variable; empty if it is not set.
std::string assigned_value(Context& context, const std::string& name);
/// For the build and for the extensions that its tests compile.
void set_gpu_targets(Step& step);

// checks.cpp
void check_recipe(Context& context);
/// Once CMake has run: has it taken what was asked for, and downloaded nothing?
void check_configuration(Context& context);

// testing.cpp
void set_exclusion_template(Step& step);
void check_test_parameters(Context& context);
/// Once the dependencies are loaded.
void check_test_packages(Context& context);
void run_tests(Step& step);

}  // namespace blocksmith::pytorch
