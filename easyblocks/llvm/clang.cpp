// The recipes named Clang, from before those named LLVM had the compilers.

#include "llvm.hpp"

#include <blocksmith/cuda.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/toolchain.hpp>
#include <blocksmith/version_tables.hpp>

#include <algorithm>

using namespace blocksmith;

namespace {

struct Part {
    const char* name;
    bool is_runtime;
    const char* asked_by;  ///< a parameter, or another part above it; empty if it is always built
    const char* place;     ///< in LLVM's tree, if it comes as an archive of its own
    Strings files;         ///< libraries are named without their directory
};

const std::vector<Part>& known_parts() {
    static const std::vector<Part> all{
        {"llvm",
         false,
         "",
         nullptr,
         {"bin/llvm-ar", "bin/llvm-as", "bin/llvm-config", "bin/llvm-link", "bin/llvm-nm", "bin/llvm-symbolizer",
          "bin/opt", "include/llvm-c/Core.h"}},
        {"clang", false, "", "tools/clang", {"bin/clang", "bin/clang++", "include/clang-c/Index.h", "libclang.so"}},
        {"polly", false, "usepolly", "tools/polly", {"LLVMPolly.so"}},
        {"lld", false, "build_lld", "tools/lld", {"bin/lld"}},
        {"lldb", false, "build_lldb", "tools/lldb", {"bin/lldb"}},
        {"clang-tools-extra", false, "build_extra_clang_tools", "tools/clang/tools/extra", {"bin/clang-tidy"}},
        {"compiler-rt", true, "", "projects/compiler-rt", {}},
        {"openmp", true, "", "projects/openmp", {"libomp.so", "libomptarget.so"}},
        {"libunwind", true, "lld", "../libunwind", {"libunwind.so"}},
        {"libcxx", true, "libcxx", "projects/libcxx", {"libc++.so"}},
        {"libcxxabi", true, "libcxx", "projects/libcxxabi", {"libc++abi.so"}},
    };
    return all;
}

bool is_runtime(const std::string& name) {
    const auto& all = known_parts();
    return std::any_of(all.begin(), all.end(), [&](const Part& part) { return part.name == name && part.is_runtime; });
}

Decision parts(Context& context) {
    Strings chosen = context.texts("llvm_projects");
    for (const std::string& name : context.texts("llvm_runtimes")) chosen.push_back(name);
    for (const Part& part : known_parts()) {
        const std::string cause = part.asked_by;
        const bool is_wanted = cause.empty() || contains(chosen, cause) || (cause != "lld" && context.flag(cause));
        if (is_wanted && !contains(chosen, part.name)) chosen.emplace_back(part.name);
    }
    return {chosen, "what the recipe asks for, and what that needs"};
}

bool builds(Context& context, const char* part) {
    return contains(context.decide("parts").texts(), part);
}

// Unlike LLVM, it serves a GPU only if that vendor's runtime is a dependency.
Decision targets(Context& context) {
    if (context.flag("build_targets")) return {context.texts("build_targets"), "the recipe's build_targets"};
    Strings chosen{llvm::targets(context).value.texts().at(0)};
    if (context.dependency("CUDA")) chosen.emplace_back("NVPTX");
    if (context.dependency("ROCR-Runtime")) chosen.emplace_back("AMDGPU");
    return {chosen, "the host's processor, and the GPUs that the dependencies are for"};
}

bool serves(Context& context, const char* target) {
    return contains(context.decide("targets").texts(), target);
}

std::string without_period(const std::string& capability) {
    return replace_all(plain_capability(capability), ".", "");
}

Strings amd_gpus(Context& context) {
    return context.flag("amd_gfx_list") ? context.texts("amd_gfx_list") : context.unit().amdgcn_capabilities;
}

/// The directory that a part's own archive unpacks to; empty if there is no such source.
std::string unpacked(Context& context, const std::string& part) {
    for (const SourceFile& source : context.sources()) {
        if (context.matches("^\\Q" + part + "\\E-[0-9]", source.name))
            return join_path(context.build_dir(), source.name.substr(0, source.name.rfind(".tar")));
    }
    return "";
}

bool is_one_tree(Context& context) {
    return unpacked(context, "llvm").empty();
}

void check(Step& step) {
    step.parent();
    if (!gcc_of(step)) step.error("missing-compiler", "Clang needs GCCcore for its C++ library", "toolchain");
    const Strings known = llvm::facts(step).targets;
    for (const std::string& target : step.decide("targets").texts()) {
        if (!contains(known, target)) step.error("invalid-parameter", "LLVM has no target " + target, "build_targets");
    }
    // CMakeMake says so if CUDA is a dependency.
    if (serves(step, "NVPTX") && !step.dependency("CUDA") && step.unit().cuda_compute_capabilities.empty())
        step.error("no-cuda-compute-capabilities", "NVPTX needs --cuda-compute-capabilities or --host",
                   "build_targets");
    if (serves(step, "AMDGPU") && !step.dependency("ROCR-Runtime"))
        step.error("missing-dependency", "the target AMDGPU needs ROCR-Runtime", "build_targets");
    if (serves(step, "AMDGPU") && amd_gpus(step).empty())
        step.error("missing-parameter", "the target AMDGPU needs amd_gfx_list or --amdgcn-capabilities", "name");
    for (const Part& part : is_one_tree(step) ? std::vector<Part>() : known_parts()) {
        if (builds(step, part.name) && unpacked(step, part.name).empty())
            step.error("missing-source", std::string("the source of ") + part.name + " is missing", "sources");
    }
}

void extract(Step& step) {
    step.parent();
    if (is_one_tree(step)) return;
    for (const Part& part : known_parts()) {
        if (part.place && builds(step, part.name))
            step.move(unpacked(step, part.name), join_path(unpacked(step, "llvm"), part.place));
    }
}

void add_parts(Context& context, Options& options) {
    const char* why = "the decision parts";
    if (is_one_tree(context)) {
        Strings projects, runtimes;
        for (const std::string& name : context.decide("parts").texts())
            (is_runtime(name) || contains(context.texts("llvm_runtimes"), name) ? runtimes : projects).push_back(name);
        options.set("-DLLVM_ENABLE_PROJECTS", join(projects, ";"), why);
        options.set("-DLLVM_ENABLE_RUNTIMES", join(runtimes, ";"), why);
    }
    if (!builds(context, "polly")) return;
    options.add(version_in(context.version(), "<14") ? "-DLINK_POLLY_INTO_TOOLS=ON" : "-DLLVM_POLLY_LINK_INTO_TOOLS=ON",
                why);
    if (serves(context, "NVPTX")) options.add("-DPOLLY_ENABLE_GPGPU_CODEGEN=ON", "NVPTX is a target");
}

void add_gpus(Context& context, Options& options) {
    if (serves(context, "AMDGPU"))
        options.set("-DLIBOMPTARGET_AMDGCN_GFXLIST", join(amd_gpus(context), ";"), "the target GPUs");
    Strings gpus = serves(context, "NVPTX") ? context.unit().cuda_compute_capabilities : Strings();
    if (gpus.empty()) return;
    const auto is_older = [](const std::string& one, const std::string& other) {
        return compare_versions(one, other) < 0;
    };
    const bool is_given = context.flag("default_cuda_capability");
    const std::string usual =
        is_given ? context.text("default_cuda_capability") : *std::min_element(gpus.begin(), gpus.end(), is_older);
    options.set("-DCLANG_OPENMP_NVPTX_DEFAULT_ARCH", "sm_" + without_period(usual),
                is_given ? "default_cuda_capability is set" : "the oldest of the target GPUs");
    for (std::string& gpu : gpus) gpu = without_period(gpu);
    options.set("-DLIBOMPTARGET_NVPTX_COMPUTE_CAPABILITIES", join(gpus, ","), "the target GPUs");
}

std::string stage_directory(Context& context, int stage) {
    return join_path(context.build_dir(), llvm::Stage{stage}.folder());
}

std::string options_for_stage(Context& context, int stage) {
    Options options(context, "configopts");
    add_parts(context, options);
    options.set("-DGCC_INSTALL_PREFIX", gcc_of(context).value_or(Dependency()).root, "it must use the toolchain's GCC");
    if (context.flag("enable_rtti")) {
        for (const char* option : {"-DLLVM_REQUIRES_RTTI", "-DLLVM_ENABLE_RTTI", "-DLLVM_ENABLE_EH"})
            options.set(option, "ON", "enable_rtti is on");
    }
    if (context.flag("default_openmp_runtime"))
        options.set("-DCLANG_DEFAULT_OPENMP_RUNTIME", context.text("default_openmp_runtime"), "the recipe's choice");
    options.set("-DLLVM_ENABLE_ASSERTIONS", context.flag("assertions") ? "ON" : "OFF", "it follows assertions");
    if (const auto z3 = context.dependency("Z3"); z3 && context.flag("static_analyzer")) {
        options.add("-DLLVM_ENABLE_Z3_SOLVER=ON", "Z3 is a dependency");
        options.set("-DLLVM_Z3_INSTALL_DIR", z3->root, "Z3 is a dependency");
    }
    options.set("-DLLVM_TARGETS_TO_BUILD", join(context.decide("targets").texts(), ";"), "the decision targets");
    if (const auto hwloc = context.dependency("hwloc")) {
        options.add("-DLIBOMP_USE_HWLOC=ON", "hwloc is a dependency");
        options.set("-DLIBOMP_HWLOC_INSTALL_DIR", hwloc->root, "hwloc is a dependency");
    }
    add_gpus(context, options);
    if (stage > 1) {
        const std::string bin = stage_directory(context, stage - 1) + "/bin";
        options.set("-DCMAKE_C_COMPILER", bin + "/clang", "bootstrap is on");
        options.set("-DCMAKE_CXX_COMPILER", bin + "/clang++", "bootstrap is on");
    }
    return options.text();
}

int last_stage(Context& context) {
    return context.flag("bootstrap") ? 3 : 1;
}

std::string source_of(Context& context, const char* part, const char* place) {
    return join_path(context.start_dir(), is_one_tree(context) ? part : place);
}

void configure_stage(Step& step, int stage) {
    step.parent_step("CMakeMake", "configure",
                     {{"configopts", options_for_stage(step, stage)},
                      {"separate_build_dir", llvm::Stage{stage}.folder()},
                      {"srcdir", is_one_tree(step) ? "llvm" : ""}});
}

void configure(Step& step) {
    if (!step.flag("skip_all_tests") && step.flag("skip_sanitizer_tests")) {
        step.edit(source_of(step, "compiler-rt", "projects/compiler-rt") + "/test/CMakeLists.txt",
                  R"(compiler_rt_test_runtime\(.*san.*\))", "")
            .because("skip_sanitizer_tests is on");
    }
    if (!step.dependency("CUDA"))
        step.set_variable("CUDA_NVCC_EXECUTABLE", "IGNORE").because("the system's CUDA must not be picked up");
    llvm::link_with_rpath(step);
    configure_stage(step, 1);
}

void build(Step& step) {
    for (int stage = 1; stage <= last_stage(step); ++stage) {
        if (stage > 1) configure_stage(step, stage);
        step.parent();
        for (Action& action : step.actions()) {
            if (action.id() == "configure" || (action.id() == "build" && stage < last_stage(step)))
                action.id(action.id() + " stage " + std::to_string(stage));
        }
    }
}

void test(Step& step) {
    if (step.flag("skip_all_tests")) return;
    const std::string jobs = std::to_string(step.parallel());
    step.test("Clang", "lit",
              join_words({step.text("pretestopts"), "make -j", jobs, "check-all", step.text("testopts")}))
        .id("test")
        .in(stage_directory(step, last_stage(step)))
        .env("LIT_OPTS", "-j " + jobs)
        .jobs(step.parallel());
}

void install(Step& step) {
    step.parent();
    if (step.flag("python_bindings"))
        step.copy(source_of(step, "clang", "tools/clang") + "/bindings/python", step.install_dir() + "/lib/python");
}

void module(Step& step) {
    step.parent();
    // Clang finds its own headers and libraries, which must not replace those of other compilers.
    step.actions().remove_if(
        [](const Action& action) { return action.pattern() == "include" || action.name() == "LIBRARY_PATH"; });
    if (is_one_tree(step)) step.module_path("LD_LIBRARY_PATH", llvm::runtime_folder(step));
    if (step.flag("python_bindings")) step.module_path("PYTHONPATH", "lib/python");
    step.module_variable("ASAN_SYMBOLIZER_PATH", step.install_dir() + "/bin/llvm-symbolizer")
        .because("the sanitizers' reports then name functions and lines");
}

Strings offloading_files(Context& context) {
    const std::string version = context.version();
    Strings files;
    if (serves(context, "AMDGPU") && version_in(version, ">=13"))
        files = {"libomptarget.rtl.amdgpu.so", "bin/amdgpu-arch"};
    if (!serves(context, "NVPTX")) return files;
    files.emplace_back("libomptarget.rtl.cuda.so");
    const std::string stem = version_in(version, "14") ? "libomptarget-new-nvptx-sm_" : "libomptarget-nvptx-sm_";
    for (const std::string& gpu : version_in(version, ">=13") ? context.unit().cuda_compute_capabilities : Strings())
        files.push_back(stem + without_period(gpu) + ".bc");
    return files;
}

void sanitycheck(Step& step) {
    const std::string version = step.version();
    const std::string resources = "lib/clang/" + short_version(version, version_in(version, ">=16") ? 1 : 3);
    Strings files = offloading_files(step), commands{"clang --help", "clang++ --help", "llvm-config --cxxflags"};
    files.insert(files.end(), {resources + "/include/stddef.h", resources + "/include/omp.h"});
    for (const Part& part : known_parts()) {
        // By itself, libunwind's archive only gives lld a header.
        const bool is_installed =
            builds(step, part.name) && (is_one_tree(step) || part.name != std::string("libunwind"));
        if (is_installed) files.insert(files.end(), part.files.begin(), part.files.end());
    }
    if (step.flag("static_analyzer")) files.insert(files.end(), {"bin/scan-build", "bin/scan-view"});
    if (builds(step, "flang") && version_in(version, ">=15")) commands.emplace_back("flang-new --help");
    if (step.flag("python_bindings")) {
        files.emplace_back("lib/python/clang/cindex.py");
        commands.emplace_back("python -c 'import clang'");
    }
    const std::string runtimes = llvm::runtime_folder(step);
    for (const std::string& file : files)
        step.expect_file(contains(file, "/") ? Strings{file} : Strings{"lib/" + file, join_path(runtimes, file)});
    for (const std::string& directory : Strings{"include/clang", "include/llvm", resources + "/lib"})
        step.expect_directory({directory});
    for (const std::string& command : commands) step.run(command);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Clang", "Clang with its runtimes and tools; later versions are built by LLVM")
        .versions(">=12,<18.1.6")
        .extends("CMakeMake")
        .parameter("bootstrap", "bool", true, "Build in three stages, each with the Clang of the one before")
        .parameter("llvm_projects", "texts", Strings(), "Projects to build beside llvm and clang")
        .parameter("llvm_runtimes", "texts", Strings(), "Runtimes to build beside compiler-rt and openmp")
        .parameter("usepolly", "bool", false, "The loop optimizer Polly")
        .parameter("build_lld", "bool", false, "The linker lld")
        .parameter("build_lldb", "bool", false, "The debugger LLDB")
        .parameter("build_extra_clang_tools", "bool", false, "clangd, clang-tidy and Clang's other extra tools")
        .parameter("libcxx", "bool", false, "libc++ and libc++abi")
        .parameter("build_targets", "texts", {}, "LLVM's targets; by default the host's and those of CUDA and ROCm")
        .parameter("amd_gfx_list", "texts", {}, "The AMD GPUs to offload to, in place of amdgcn_capabilities")
        .parameter("default_cuda_capability", "text", {}, "What OpenMP offloads to unless told; by default the oldest")
        .parameter("default_openmp_runtime", "text", {}, "What -fopenmp links, such as libomp")
        .parameter("assertions", "bool", true, "Keep LLVM's internal checks")
        .parameter("enable_rtti", "bool", false, "Compile with C++ type information and exceptions")
        .parameter("static_analyzer", "bool", true, "Expect scan-build, and let it use Z3 if that is a dependency")
        .parameter("python_bindings", "bool", false, "Install Clang's Python module")
        .parameter("skip_all_tests", "bool", false, "Run no tests")
        .parameter("skip_sanitizer_tests", "bool", true, "Leave out the tests of the sanitizers")
        .decision("parts", parts)
        .decision("targets", targets)
        .decision("triple", llvm::triple)
        .step("check", check)
        .step("extract", extract)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
