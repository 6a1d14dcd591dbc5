// The processors and GPUs that LLVM generates code for.

#include "llvm.hpp"

#include <blocksmith/cuda.hpp>
#include <blocksmith/options.hpp>

#include <algorithm>
#include <array>

using namespace blocksmith;

namespace llvm {
namespace {

// configs/compatibility/compilers.toml
struct NativeTarget {
    std::string llvm = "Native";
    BLOCKSMITH_FIELDS(llvm)
};
struct CompilerFacts {
    std::map<std::string, NativeTarget> architectures;
    BLOCKSMITH_FIELDS(required(architectures))
};

struct Vendor {
    const char* target;
    const char* dependency;
    Strings UnitFacts::*capabilities;
};

constexpr std::array<Vendor, 2> vendors{{{"NVPTX", "CUDA", &UnitFacts::cuda_compute_capabilities},
                                         {"AMDGPU", "ROCR-Runtime", &UnitFacts::amdgcn_capabilities}}};

std::string architecture(Context& context) {
    return context.host().cpu.arch;
}

bool depends_on(Context& context, const char* name) {
    const auto dependency = context.dependency(name);
    return dependency && !dependency->build_only;
}

Strings wanted_devices(Context& context, const Stage& stage) {
    Strings devices;
    if (!stage.has("build_openmp_offload") || version_in(context.version(), ">=20")) return devices;
    for (const Vendor& vendor : vendors) {
        if (!stage.has(std::string("target:") + vendor.target)) continue;
        for (const std::string& capability : context.unit().*vendor.capabilities) {
            const bool is_amd = starts_with(capability, "gfx");
            const std::string device = is_amd ? capability : "sm_" + replace_all(plain_capability(capability), ".", "");
            if (!contains(devices, device)) devices.push_back(device);
        }
    }
    return devices;
}

}  // namespace

Decision targets(Context& context) {
    if (context.flag("build_targets")) return {context.texts("build_targets"), "the recipe's build_targets"};
    auto known = context.data<CompilerFacts>("compatibility/compilers.toml").architectures;
    Strings chosen{known[architecture(context)].llvm}, reasons{"the host is " + architecture(context)};
    for (const Vendor& vendor : vendors) {
        const Strings& capabilities = context.unit().*vendor.capabilities;
        if (capabilities.empty() && !depends_on(context, vendor.dependency)) continue;
        chosen.emplace_back(vendor.target);
        reasons.push_back(capabilities.empty() ? std::string(vendor.dependency) + " is a dependency"
                                               : "the target GPUs are " + join(capabilities, ", "));
    }
    return {chosen, join(reasons, "; ")};
}

Decision triple(Context& context) {
    const Options options(context, "configopts");
    for (const char* option : {"-DLLVM_DEFAULT_TARGET_TRIPLE", "-DLLVM_HOST_TRIPLE"}) {
        if (options.recipe_has(option)) return {options.value(option), "the recipe's configopts"};
    }
    const std::string known = facts(context).architectures[architecture(context)].triple;
    return {known.empty() ? architecture(context) + "-unknown-linux-gnu" : known,
            "the host is " + architecture(context)};
}

std::string runtime_folder(Context& context) {
    return "lib/" + context.decide("triple").as_text();
}

Strings offload_devices(Context& context, const Stage& stage) {
    Strings devices;
    const auto rows = rows_for(context, stage, &Facts::devices);
    for (const std::string& device : wanted_devices(context, stage)) {
        const auto knows = [&](const Devices& row) { return contains(row.names, device); };
        if (std::any_of(rows.begin(), rows.end(), knows)) devices.push_back(device);
    }
    return devices;
}

void check_targets(Step& step) {
    const Stage stage = final_stage(step);
    const Strings known = facts(step).targets;
    for (const std::string& target : stage.targets) {
        if (contains(known, target)) continue;
        step.error("invalid-parameter", join_words({"LLVM has no target", target + "; it has", join(known, ", ")}),
                   "build_targets");
    }
    for (const Vendor& vendor : vendors) {
        if (stage.has(std::string("target:") + vendor.target)) continue;
        const std::string lack = std::string(", but build_targets lacks ") + vendor.target;
        if (depends_on(step, vendor.dependency)) {
            step.error("conflicting-parameters", vendor.dependency + (" is a dependency" + lack), "build_targets");
        } else if (const Strings& capabilities = step.unit().*vendor.capabilities; !capabilities.empty()) {
            step.warning("gpu-not-covered", "the target GPUs are " + join(capabilities, ", ") + lack, "build_targets");
        }
    }
    // CMake would refuse such a GPU only once the compilers are built.
    const Strings served = offload_devices(step, stage);
    for (const std::string& device : wanted_devices(step, stage)) {
        if (!contains(served, device))
            step.warning("gpu-not-covered", "the OpenMP of LLVM " + step.version() + " cannot offload to " + device);
    }
}

}  // namespace llvm
