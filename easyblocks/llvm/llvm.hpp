#pragma once

#include "facts.hpp"

#include <blocksmith/plugin.hpp>

// LLVM is built in one stage, or with `bootstrap` in three: each with the Clang of the one before.

namespace llvm {

using blocksmith::Context;
using blocksmith::Decision;
using blocksmith::Step;

struct Stage {
    int number = 1;
    Strings projects;
    Strings runtimes;
    Strings targets;
    /// What chooses the rows of configs/compatibility/llvm.toml.
    Strings features;

    /// A site's hooks name dependencies in lower case.
    bool has(std::string_view feature) const {
        return blocksmith::contains(features, feature) || blocksmith::contains(features, blocksmith::to_lower(feature));
    }
    /// Under the build folder.
    std::string folder() const { return "llvm.obj." + std::to_string(number); }
};

// stages.cpp

/// A parameter of the recipe. One that is on by default is off where what it needs is.
bool is_on(Context& context, const std::string& parameter);
void check_switches(Step& step);
std::vector<Stage> stages_of(Context& context);
inline Stage final_stage(Context& context) {
    return stages_of(context).back();
}
inline Facts facts(Context& context) {
    return context.data<Facts>("compatibility/llvm.toml");
}
bool applies(Context& context, const Stage& stage, const Scope& scope);
/// The rows of that table in llvm.toml that apply to the stage.
template <class Row>
std::vector<Row> rows_for(Context& context, const Stage& stage, std::vector<Row> Facts::*table) {
    Facts all = facts(context);
    std::vector<Row> rows;
    for (Row& row : all.*table) {
        if (applies(context, stage, row.scope)) rows.push_back(std::move(row));
    }
    return rows;
}

// targets.cpp

Decision targets(Context& context);
Decision triple(Context& context);
/// The GPUs that get an OpenMP library each: "sm_80", "gfx90a". None from LLVM 20 on.
Strings offload_devices(Context& context, const Stage& stage);
void check_targets(Step& step);
/// "lib/x86_64-unknown-linux-gnu"
std::string runtime_folder(Context& context);

// host_compiler.cpp

/// GCC's lib/gcc/TRIPLE/VERSION; empty with the system's compiler, which Clang finds itself.
std::string gcc_folder(Context& context);
/// Makes the compilers in `prefix` use the toolchain's GCC.
void point_to_gcc(Step& step, const std::string& prefix);
/// Gives an RPATH to what the new compilers link, which have no wrappers.
void link_with_rpath(Step& step);

// options.cpp

/// The recipe's configopts, and then ours.
std::string options_for(Context& context, const Stage& stage);

// checks.cpp

void test(Step& step);
void sanity_check(Step& step);

}  // namespace llvm
