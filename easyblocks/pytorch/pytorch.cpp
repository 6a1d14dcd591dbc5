#include "pytorch.hpp"

#include <blocksmith/shell.hpp>

namespace blocksmith::pytorch {
namespace {

struct State {
    bool is_configuration_checked = false;
    BLOCKSMITH_FIELDS(is_configuration_checked)
};

std::string setup_py_build(Context& context) {
    return python_program(context) + " setup.py build";
}

// pip would compile while it installs, which is in the step `test`. But CMake keeps the variables of its first run.
Decision build_command(Context& context) {
    const std::string given = context.text("buildcmd");
    if (context.parameter("use_pip") == false)
        return {given.empty() ? setup_py_build(context) : python_program(context) + " setup.py " + given, ""};
    if (!given.empty()) return {given, ""};
    if (trim(context.text("prebuildopts")) == trim(context.text("preinstallopts")))
        return {setup_py_build(context), "a compile error belongs to the step build"};
    return {"", "pip compiles, since prebuildopts and preinstallopts differ"};
}

/// Whether it only sets variables, so that it may run twice.
bool is_repeatable(Context& context, const std::string& prefix) {
    for (const std::string& word : split_command(prefix)) {
        if (!context.matches(R"(^(export$|&&$|;$|[A-Za-z_]\w*=))", word)) return false;
    }
    return true;
}

void check_once(Step& step) {
    if (step.state<State>().is_configuration_checked) return;
    if (!step.is_file(step.start_dir() + "/build/CMakeCache.txt").value_or(false)) return;
    check_configuration(step);
    step.remember(State{true});
}

void amend(Step& step) {
    step.parent();
    set_exclusion_template(step);
}

void check(Step& step) {
    step.parent();
    check_recipe(step);
}

void prepare(Step& step) {
    step.parent();
    step.remember(State{});
    set_gpu_targets(step);
    const auto cmake = step.dependency("CMake");
    if (!cmake || step.is_file(cmake->root + "/bin/cmake3").value_or(false)) return;
    const std::string directory = join_path(step.unit().work_dir, "cmake3-" + std::to_string(step.iteration()));
    step.make_directory(directory);
    step.symlink(cmake->root + "/bin/cmake", directory + "/cmake3");
    step.prepend_variable("PATH", directory).because("setup.py would prefer the system's cmake3");
}

void configure(Step& step) {
    if (step.round() > 0) return check_once(step);
    check_test_packages(step);
    const std::string before = step.text("prebuildopts"), command = step.decide("build_command").as_text();
    if (rocm_of(step) && !contains(before + step.text("preinstallopts") + command, "build_amd.py")) {
        step.run(python_program(step) + " tools/amd_build/build_amd.py")
            .id("hipify")
            .because("it turns the CUDA sources into HIP");
    }
    if (!ends_with(command, "setup.py build") || !is_repeatable(step, before)) {
        step.record("CMake", {"runs with the build", "the recipe's own commands come first"});
        return;
    }
    step.run(join_words({before, assignments(step), command, step.text("buildopts"), "--cmake-only"}))
        .id("configure")
        .because("what CMake has found is checked before hours of compiling");
    step.again();
}

void build(Step& step) {
    const std::string command = step.decide("build_command").as_text();
    if (command.empty()) return;
    step.parent({{"prebuildopts", join_words({step.text("prebuildopts"), assignments(step)})},
                 {"buildcmd", command},
                 {"use_pip", true}});
    step.action("build").jobs(step.parallel());
}

void test(Step& step) {
    check_once(step);
    run_tests(step);
    for (Action& action : step.actions()) {
        if (action.id() == "testinstall") action.jobs(step.parallel());
    }
}

void install(Step& step) {
    check_once(step);
    step.parent({{"preinstallopts", install_prefix(step)}});
    step.action("install").jobs(step.parallel());
}

void module(Step& step) {
    step.parent();
    const std::string torch = step.decide("site_packages").as_text() + "/torch";
    step.module_path("CMAKE_PREFIX_PATH", torch).because("for find_package(Torch)");
    step.module_path("LIBRARY_PATH", torch + "/lib").because("extensions link libtorch");
    step.module_path("LD_LIBRARY_PATH", torch + "/lib").because("PyTorch opens libcaffe2_nvrtc.so by its name");
    step.module_thread_limits().because("each process would start a thread for every core of the node");
}

void probes(Step& step) {
    step.parent();
    // With a copy of its own, the install can be verified by any later Blocksmith.
    const std::string script = step.install_dir() + "/share/blocksmith/pytorch_probes.py";
    step.copy(step.unit().data_dir + "/scripts/pytorch_probes.py", script);
    step.copy(step.unit().data_dir + "/scripts/probing.py", step.install_dir() + "/share/blocksmith/probing.py");
    const bool is_off = assigned_value(step, step.dependency("CUDA") ? "USE_CUDA" : "USE_ROCM") == "0";
    const char* gpus = is_off ? "" : step.dependency("CUDA") ? "--gpus nvidia" : "--gpus amd";
    const std::string options = join_words({"--version", shell_quote(assigned_value(step, "PYTORCH_BUILD_VERSION")),
                                            "--root", shell_quote(step.install_dir()), gpus});
    for (const char* name : {"import", "linear-algebra", "training", "thread-count", "gpu-count", "gpu-training"})
        step.probe(name, join_words({python_program(step), "-B", shell_quote(script), name, options}));
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("PyTorch", "Builds PyTorch and runs its tests by name; by itself, the procedure of 2.x")
        .versions(">=1.2")
        .extends("PythonPackage")
        .parameter("build_type", "text", {}, "CMAKE_BUILD_TYPE; by default it follows the toolchain option debug")
        .shell_parameter("custom_opts", "texts", {}, "Variables of the build as NAME=VALUE, which win over ours")
        .parameter("excluded_tests", "table", {}, "Test files to leave out, by architecture; '' is every one")
        .parameter("max_failed_tests", "integer", 10, "How many tests of any name may fail")
        .parameter("allow_missing_failures", "bool|integer", false,
                   "How many tests or files may crash, hang or fail to load; true for any number")
        .parameter("allow_extra_failures", "bool|integer", true, "No effect: each failure is counted once, by name")
        .parameter("pip_verbose", "bool", true, "Have pip show the build's output")
        .parameter("testinstall", "bool|text", true, "Test a temporary install, not the source directory")
        .parameter("modulename", "text|texts|bool", "torch", "What the sanity check imports, or false for nothing")
        .decision("blas", blas)
        .decision("build_variables", build_variables)
        .decision("build_command", build_command)
        .step("amend", amend)
        .step("check", check)
        .step("prepare", prepare)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("module", module)
        .step("probes", probes);
}

}  // namespace blocksmith::pytorch
