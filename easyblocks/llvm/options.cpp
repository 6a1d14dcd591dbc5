// CMake's options for one stage: those of configs/compatibility/llvm.toml, and those that hold a path or a list.

#include "llvm.hpp"

#include <blocksmith/options.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;

namespace llvm {
namespace {

void add_from_table(Context& context, const Stage& stage, Options& options) {
    for (const CMakeOptions& row : rows_for(context, stage, &Facts::options)) {
        const std::string& why = row.why;
        for (const std::string& name : row.on) options.set("-D" + name, "ON", why);
        for (const std::string& name : row.off) options.set("-D" + name, "OFF", why);
        for (const auto& [name, value] : row.set) options.set("-D" + name, value, why);
        for (const auto& [name, feature] : row.follow) {
            const bool is_there = stage.has(feature);
            options.set("-D" + name, is_there ? "ON" : "OFF",
                        starts_with(feature, "uses:")
                            ? feature.substr(5) + (is_there ? " is a dependency" : " must not come from the system")
                            : feature + (is_there ? " is on" : " is off"));
        }
    }
}

void add_parts(Context& context, const Stage& stage, Options& options) {
    const char* why = stage.has("final") ? "what the recipe asks for" : "this stage only compiles the next";
    options.set("-DLLVM_ENABLE_PROJECTS", join(stage.projects, ";"), why);
    if (!stage.runtimes.empty()) options.set("-DLLVM_ENABLE_RUNTIMES", join(stage.runtimes, ";"), why);
    const auto rows = rows_for(context, stage, &Facts::experimental_targets);
    Strings usual, experimental;
    for (const std::string& target : stage.targets) {
        bool is_experimental = false;
        for (const ExperimentalTargets& row : rows) is_experimental = is_experimental || contains(row.targets, target);
        (is_experimental ? experimental : usual).push_back(target);
    }
    // LLVM knows "all" only by itself.
    options.set("-DLLVM_TARGETS_TO_BUILD", contains(usual, "all") ? "all" : join(usual, ";"), why);
    if (!experimental.empty()) options.set("-DLLVM_EXPERIMENTAL_TARGETS_TO_BUILD", join(experimental, ";"), why);
    if (const Value modules = context.parameter("install_libcxx_modules"); stage.has("libcxx") && !modules.is_none())
        options.set("-DLIBCXX_INSTALL_MODULES", modules.truthy() ? "ON" : "OFF", "install_libcxx_modules is set");
}

void add_dependencies(Context& context, const Stage& stage, Options& options) {
    const auto add = [&](const std::string& name, const char* option, const char* folder) {
        if (stage.has("uses:" + name))
            options.set(option, context.dependency(name).value().root + folder, name + " is a dependency");
    };
    if (const auto python = context.dependency("Python"))
        options.set("-DPython3_EXECUTABLE", python->root + "/bin/python", "Python is a dependency");
    add("libffi", "-DFFI_INCLUDE_DIR", "/include");
    add("libffi", "-DFFI_LIBRARY_DIR", "/lib64");
    add("Z3", "-DLLVM_Z3_INSTALL_DIR", "");
    if (stage.has("openmp")) add("hwloc", "-DLIBOMP_HWLOC_INSTALL_DIR", "");
}

void add_compilers(Context& context, const Stage& stage, Options& options) {
    if (!stage.has("clang")) return;
    options.set("-DLLVM_HOST_TRIPLE", context.decide("triple").as_text(), "it names the directories of the runtimes");
    if (const auto gcc = gcc_of(context); gcc && version_in(context.version(), "<19"))
        options.set("-DGCC_INSTALL_PREFIX", gcc->root, "Clang must use the toolchain's GCC");
    if (const std::string sysroot = context.setting("sysroot").text_or(); !sysroot.empty()) {
        options.set("-DDEFAULT_SYSROOT", sysroot, "--sysroot is set");
        if (version_in(context.version(), "<19"))
            context.error("invalid-setting", "--sysroot needs Clang 19 or later, which can be told of its loader");
    }
    if (stage.number == 1) return;
    const std::string bin = join_path(context.build_dir(), Stage{stage.number - 1}.folder() + "/bin/");
    for (const Entry& language : Dict{{"C", "clang"}, {"CXX", "clang++"}, {"ASM", "clang"}})
        options.set("-DCMAKE_" + language.key + "_COMPILER", bin + language.value.as_text(), "bootstrap is on");
}

void add_offloading(Context& context, const Stage& stage, Options& options) {
    if (const Strings devices = offload_devices(context, stage); !devices.empty())
        options.set("-DLIBOMPTARGET_DEVICE_ARCHITECTURES", join(devices, ";"), "the target GPUs");
    if (!stage.has("offload")) return;
    Strings plugins;
    if (stage.has("target:NVPTX")) plugins.emplace_back("cuda");
    if (stage.has("target:AMDGPU")) plugins.emplace_back("amdgpu");
    if (!plugins.empty()) {
        options.set("-DLIBOMPTARGET_DLOPEN_PLUGINS", join(plugins, ";"),
                    "the GPU's driver is loaded at run time, so that programs start on nodes without one");
    }
    plugins.insert(plugins.begin(), "host");
    options.set("-DLIBOMPTARGET_PLUGINS_TO_BUILD", join(plugins, ";"), "they follow the targets");
}

// The runtimes are a CMake project of their own, which inherits only the variables that are named after them.
void add_runtime_arguments(Context& context, const Stage& stage, Options& options) {
    if (stage.runtimes.empty()) return;
    Strings arguments{"-DPython3_FIND_VIRTUALENV=STANDARD"};
    if (const auto python = context.dependency("Python"))
        arguments.push_back("-DPython3_EXECUTABLE=" + python->root + "/bin/python");
    if (!stage.has("uses:CUDA")) arguments.emplace_back("-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON");
    if (const std::string gcc = version_in(context.version(), ">=19") ? gcc_folder(context) : ""; !gcc.empty()) {
        for (const char* flags : {"-DCMAKE_C_FLAGS=", "-DCMAKE_CXX_FLAGS="})
            arguments.push_back(flags + shell_quote("--gcc-install-dir=" + gcc));
    }
    // CMake's checks link before there is a libunwind.
    if (stage.has("self-contained")) arguments.emplace_back("-DCMAKE_EXE_LINKER_FLAGS_INIT=--unwindlib=none");
    options.set("-DRUNTIMES_CMAKE_ARGS", join(arguments, ";"), "the runtimes must find what LLVM itself does");
}

}  // namespace

std::string options_for(Context& context, const Stage& stage) {
    Options options(context, "configopts");
    add_parts(context, stage, options);
    add_compilers(context, stage, options);
    add_from_table(context, stage, options);
    add_dependencies(context, stage, options);
    add_offloading(context, stage, options);
    add_runtime_arguments(context, stage, options);
    return options.text();
}

}  // namespace llvm
