#include "llvm.hpp"

#include <blocksmith/options.hpp>

using namespace blocksmith;

namespace {

void check(Step& step) {
    step.parent();
    const std::string platform = step.text("hip_platform");
    const char* needed = platform == "nvidia" ? "CUDA" : "ROCm-LLVM";
    if (platform != "amd" && platform != "nvidia") {
        step.error("invalid-parameter", "hip_platform must be amd or nvidia", "hip_platform");
    } else if (!step.dependency(needed) && (platform == "nvidia" || step.toolchain().families.compiler != "ROCm")) {
        step.error("missing-dependency", "the HIP platform " + platform + " needs " + needed, "dependencies");
    }
    if (!contains(Strings{"default", "rocm-llvm", "llvm", "hipcc"}, step.text("compiler_toolchain"))) {
        step.error("invalid-parameter", "compiler_toolchain must be default, rocm-llvm, llvm or hipcc",
                   "compiler_toolchain");
    }
}

void configure(Step& step) {
    Options options(step, "configopts");
    if (const std::string compilers = step.text("compiler_toolchain"); compilers != "default") {
        const std::string why = "compiler_toolchain is " + compilers;
        const std::string c = step.which(compilers == "hipcc" ? "hipcc" : "clang").value;
        const std::string cxx = compilers == "hipcc" ? c : step.which("clang++").value;
        if (c.empty() || cxx.empty()) step.error("missing-compiler", why + ", which no dependency has", "dependencies");
        options.set("-DCMAKE_C_COMPILER", c, why).set("-DCMAKE_CXX_COMPILER", cxx, why);
        options.set("-DCMAKE_HIP_COMPILER", cxx, why);
        llvm::link_with_rpath(step);
    }
    options.set("-DHIP_PLATFORM", step.text("hip_platform"), "it follows hip_platform");
    if (const Strings& gpus = step.unit().amdgcn_capabilities; !gpus.empty() && step.text("hip_platform") == "amd") {
        for (const char* option : {"-DAMDGPU_TARGETS", "-DGPU_TARGETS"})
            options.set(option, join(gpus, ";"), "the target GPUs; components differ in the name");
    }
    step.parent({{"configopts", options.text()}});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("ROCmComponent", "CMakeMake for a part of ROCm, with the target AMD GPUs")
        .extends("CMakeMake")
        .parameter("hip_platform", "text", "amd", "Whose GPUs HIP is to run on: amd or nvidia")
        .parameter("compiler_toolchain", "text", "default",
                   "Compile with the toolchain (default), a dependency's Clang (rocm-llvm, llvm), or hipcc")
        .decision("triple", llvm::triple)
        .step("check", check)
        .step("configure", configure);
}
