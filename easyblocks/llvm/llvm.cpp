#include "llvm.hpp"

#include <blocksmith/version_tables.hpp>

using namespace blocksmith;
using llvm::Stage;

namespace {

void amend(Step& step) {
    step.parent();
    Strings banned;
    if (llvm::is_on(step, "full_llvm")) banned = {"libstdc++", "libgcc_s", "libicuuc"};
    if (!step.flag("build_shared_libs")) banned.insert(banned.end(), {"libc++", "libunwind"});
    if (banned.empty()) return;
    for (const std::string& name : step.texts("banned_linked_shared_libs")) banned.push_back(name);
    step.set_parameter("banned_linked_shared_libs", banned).because("it follows full_llvm and build_shared_libs");
}

void check(Step& step) {
    step.parent();
    llvm::check_switches(step);
    llvm::check_targets(step);
    if (step.flag("test_suite_ignore_timeouts")) {
        step.error("unsupported-parameter",
                   "a test that times out has failed; exclude it by name, or raise test_suite_max_failed",
                   "test_suite_ignore_timeouts");
    }
    if (step.raw_parameter("separate_build_dir").is_text() || !step.flag("separate_build_dir"))
        step.error("unsupported-parameter", "each stage has a directory of its own, llvm.obj.N", "separate_build_dir");
    if (step.parameter("test_suite_max_failed").integer_or(0) < 0)
        step.error("invalid-parameter", "test_suite_max_failed cannot be negative", "test_suite_max_failed");
}

// LLVM reads only Python3_EXECUTABLE.
Decision cmake_options(Context& context) {
    Decision options = context.inherited();
    for (const char* name : {"PYTHON_EXECUTABLE", "Python_EXECUTABLE"}) options.value.as_dict().erase(name);
    return options;
}

void prepare_tests(Step& step, const Stage& stage) {
    if (step.flag("test_suite_timeout_single") && !step.setting("skip-test-step").truthy()) {
        step.run("python3 -c 'import psutil'")
            .id("psutil")
            .because("lit needs it for test_suite_timeout_single, and would say so only after the build");
    }
    if (stage.has("clang")) {
        step.edit("clang/CMakeLists.txt", R"(add_subdirectory\(bindings/python/tests\))", "")
            .may_fail()
            .because("these tests are not lit's, and their failure would keep it from running");
    }
    if (!stage.runtimes.empty() && version_in(step.version(), "<20")) {
        step.edit("cmake/Modules/CMakePolicy.cmake", "CMP0114 (?:OLD|NEW)", "CMP0114 NEW")
            .because("a parallel check-all would configure the runtimes several times at once");
    }
    if (!stage.has("compiler-rt")) return;
    if (stage.has("skip_sanitizer_tests")) {
        step.edit("compiler-rt/test/CMakeLists.txt", R"(compiler_rt_test_runtime\(.*san.*\))", "")
            .because("skip_sanitizer_tests is on");
    }
    if (version_in(step.version(), ">=19")) {
        step.edit("compiler-rt/test/lit.common.cfg.py", R"(if config\.has_no_default_config_flag:)", "if False:")
            .may_fail()
            .because("the tests need clang.cfg to find GCC");
    }
}

// The actions since the last call get an id that no other stage has.
void name_after(Step& step, const char* id, const Stage& stage) {
    for (Action& action : step.actions()) {
        if (action.id() == id) action.id(std::string(id) + " stage " + std::to_string(stage.number));
    }
}

void configure_stage(Step& step, const Stage& stage) {
    const std::string folder = join_path(step.build_dir(), stage.folder());
    if (!stage.runtimes.empty()) {
        step.prepend_variable("LD_LIBRARY_PATH", join_path(folder, llvm::runtime_folder(step)))
            .because("the build runs programs that need this stage's runtimes");
    }
    llvm::point_to_gcc(step, folder);
    // CMake's BUILD_SHARED_LIBS would make hundreds of libraries, in place of libLLVM.
    step.parent_step("CMakeMake", "configure",
                     {{"configopts", llvm::options_for(step, stage)},
                      {"separate_build_dir", stage.folder()},
                      {"build_shared_libs", Value()}});
}

void configure(Step& step) {
    const std::vector<Stage> stages = llvm::stages_of(step);
    if (stages.back().has("tests")) prepare_tests(step, stages.back());
    if (llvm::is_on(step, "clang")) llvm::link_with_rpath(step);
    configure_stage(step, stages.front());
}

// The tools for offloading may be compiled before libc++'s headers are in place.
void repeat_build(Step& step) {
    const bool is_last = step.round() == 2;
    if (step.result(is_last ? "build again" : "build").value.exit_code == 0) return;
    const std::string jobs = is_last ? "1" : std::to_string(step.parallel());
    step.note("serial-retry", "the build failed, and is repeated with -j " + jobs +
                                  "; see https://github.com/llvm/llvm-project/issues/130783");
    Action& command =
        step.run(join_words({step.text("prebuildopts"), step.text("build_cmd"),
                             join_words(step.texts("build_cmd_targets")), "-j", jobs, step.text("buildopts")}));
    if (is_last) {
        command.id("build with one job");
    } else {
        command.id("build again").shares_jobs(step.parallel()).may_fail();
        step.again();
    }
}

void build(Step& step) {
    if (step.round() > 0) return repeat_build(step);
    const std::vector<Stage> stages = llvm::stages_of(step);
    for (const Stage& stage : stages) {
        if (stage.number > 1) configure_stage(step, stage);
        name_after(step, "configure", stage);
        step.parent(stage.has("final") ? Dict() : Dict{{"build_cmd_targets", ""}});
        if (!stage.has("final")) name_after(step, "build", stage);
    }
    const Stage& last = stages.back();
    if (!last.has("offload") || !last.has("libcxx") || step.parallel() == 1 || step.flag("build_cmd_targets")) return;
    step.action("build").may_fail();
    step.again();
}

void link_other_triples(Step& step) {
    const std::string triple = step.decide("triple").as_text();
    const llvm::Triples own = llvm::facts(step).architectures[step.host().cpu.arch];
    for (const std::string& folder :
         Strings{"include", "lib", "lib/clang/" + short_version(step.version(), 1) + "/lib"}) {
        for (const std::string& alias : own.aliases) {
            step.symlink(triple, join_path(join_path(step.install_dir(), folder), alias))
                .if_needed()
                .because("some build systems, such as Boost's, give this name to --target");
        }
    }
}

void install(Step& step) {
    step.parent();
    const Stage stage = llvm::final_stage(step);
    llvm::point_to_gcc(step, step.install_dir());
    if (!stage.runtimes.empty()) link_other_triples(step);
    if (!stage.has("python_bindings")) return;
    for (const char* bindings : {"clang/bindings/python", "mlir/python"})
        step.copy(join_path(step.start_dir(), bindings), step.install_dir() + "/lib/python");
}

void module(Step& step) {
    step.parent();
    // Its unwind.h and cxxabi.h must not replace those of other compilers.
    step.actions().remove_if([](const Action& action) { return action.pattern() == "include"; });
    const Stage stage = llvm::final_stage(step);
    if (!stage.runtimes.empty()) {
        for (const char* variable : {"LD_LIBRARY_PATH", "LIBRARY_PATH"})
            step.module_path(variable, llvm::runtime_folder(step));
    }
    if (stage.has("python_bindings")) step.module_path("PYTHONPATH", "lib/python");
    step.module_variable("ASAN_SYMBOLIZER_PATH", step.install_dir() + "/bin/llvm-symbolizer")
        .because("the sanitizers' reports then name functions and lines");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("LLVM", "LLVM's libraries alone, or with Clang, flang, their tools and their runtimes")
        .versions(">=12,<21")
        .extends("CMakeMake")
        .parameter("minimal", "bool", false, "Only LLVM's own libraries and tools; no compiler")
        .parameter("bootstrap", "bool", true, "Build in three stages, each with the Clang of the one before")
        .parameter("full_llvm", "bool", false, "Use LLVM's runtimes in place of GCC's, in LLVM and in what it compiles")
        .parameter("build_targets", "texts", {}, "LLVM's targets, or all; by default the host's and those of its GPUs")
        .parameter("build_shared_libs", "bool", false, "Build libLLVM.so and shared runtimes")
        .parameter("build_bolt", "bool", false, "The binary optimizer BOLT")
        .parameter("build_clang_extras", "bool", false, "clangd, clang-tidy and Clang's other extra tools")
        .parameter("build_lld", "bool", false, "The linker lld, as the compilers' default")
        .parameter("build_lldb", "bool", false, "The debugger LLDB")
        .parameter("build_runtimes", "bool", false, "compiler-rt, libunwind, libc++ and libc++abi")
        .parameter("build_openmp", "bool", true, "The OpenMP runtime")
        .parameter("build_openmp_offload", "bool", true, "OpenMP's offloading to GPUs")
        .parameter("build_openmp_tools", "bool", true, "OpenMP's interface for tools, and Archer")
        .parameter("build_openmp_library_aliases", "bool", false, "Install libomp as libgomp and libiomp5 too")
        .parameter("install_libcxx_modules", "bool", {}, "Install libc++'s C++ modules; by default LLVM decides")
        .parameter("use_polly", "bool", false, "The loop optimizer Polly")
        .parameter("python_bindings", "bool", false, "Install the Python sources of Clang and MLIR")
        .parameter("assertions", "bool", false, "Keep LLVM's internal checks")
        .parameter("enable_rtti", "bool", true, "Compile with C++ type information, as Mesa needs")
        .parameter("use_pic", "bool", true, "Compile position-independent code")
        .parameter("disable_werror", "bool", false, "Never treat warnings as errors")
        .parameter("srcdir", "text", "llvm", "The directory with the top CMakeLists.txt, under start_dir")
        .parameter("runtest", "bool|text", true, "Whether to test; text names a target other than check-all")
        .parameter("skip_all_tests", "bool", false, "Run no tests")
        .parameter("skip_sanitizer_tests", "bool", true, "Leave out the tests of the sanitizers")
        .parameter("debug_tests", "bool", true, "Log what failed tests print")
        .parameter("test_suite_ignore_patterns", "texts", Strings(), "Exclude the tests with such a text in their name")
        .parameter("test_suite_ignore_timeouts", "bool", false, "Not supported: a test that times out has failed")
        .parameter("test_suite_include_benchmarks", "bool", false, "Build and run the benchmarks too")
        .parameter("test_suite_max_failed", "integer", 0, "How many tests may fail")
        .parameter("test_suite_timeout_single", "integer", {}, "The seconds that one test may take; needs psutil")
        .parameter("test_suite_timeout_total", "integer", {}, "The seconds after which the other tests are skipped")
        .decision("targets", llvm::targets)
        .decision("triple", llvm::triple)
        .decision("cmake_options", cmake_options)
        .step("amend", amend)
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("test", llvm::test)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", llvm::sanity_check);
}
