// What all releases share, which is also the whole procedure from 2.4 to 2.16.

#include "tensorflow.hpp"

#include <blocksmith/python.hpp>

namespace blocksmith::tensorflow {
namespace {

/// A wheel that someone else has built is only installed.
StepHandler unless_prebuilt(void (*handler)(Step&)) {
    return [handler](Step& step) {
        if (is_prebuilt(step)) return step.parent_step("PythonPackage", step.step_name());
        handler(step);
    };
}

Decision mkl_by_default(Context& context) {
    if (context.host().cpu.arch != "x86_64") return {false, "--config=mkl is for x86-64 processors"};
    if (version_is(context, ">=2.4")) {
        return {false, "from 2.4, the OpenMP pool of --config=mkl oversubscribes the cores: 1.8 to 3.2 times slower",
                "https://github.com/easybuilders/easybuild-easyblocks/issues/2577"};
    }
    if (version_is(context, ">=2") && context.dependency("CUDA")) {
        return {false, "in a CUDA build, --config=mkl puts float32 matmul on the CPU",
                "https://github.com/easybuilders/easybuild-easyconfigs/issues/14120"};
    }
    return {true, "before 2.4, only --config=mkl brings oneDNN's kernels; the module limits its OpenMP threads",
            "https://github.com/easybuilders/easybuild-easyblocks/pull/2583"};
}

Decision mkl(Context& context) {
    Decision advised = mkl_by_default(context);
    const Value given = context.parameter("with_mkl_dnn");
    if (given.is_none() && !context.dependency("mkl-dnn")) return advised;
    const std::string asker = given.is_none() ? "the dependency on mkl-dnn" : "with_mkl_dnn";
    if (given == false) return {false, "with_mkl_dnn turns --config=mkl off"};
    if (!advised.value.truthy()) {
        context.warning("tensorflow-mkl",
                        asker + " asks for --config=mkl in TensorFlow " + context.version() + ", but " + advised.why +
                            "; remove it unless you have measured a gain",
                        given.is_none() ? "dependencies" : "with_mkl_dnn");
    }
    return {true, asker + " asks for --config=mkl"};
}

Decision build_options(Context& context) {
    static const VersionRow configs[] = {{">=1.12.1", "nogcp", "Google Cloud support brings many downloads"},
                                         {">=1.12.1,<2.18", "noaws", "S3 support brings Amazon's SDK"},
                                         {">=1.12.1,<2.18", "nohdfs", "HDFS support needs Hadoop"},
                                         {">=1.12.1,<2.1", "nokafka", "Kafka support brings its client library"}};
    List options{option("--subcommands", "the log shows each compiler call")};
    if (!context.decide("debug_build").truthy()) options.push_back(option("--config=opt", "it applies CC_OPT_FLAGS"));
    for (const VersionRow& row : configs) {
        if (version_is(context, row.versions)) options.push_back(option("--config=" + row.value.as_text(), row.why));
    }
    if (context.decide("mkl").truthy()) options.push_back(option("--config=mkl", "the decision mkl"));
    if (uses_rocm(context)) options.push_back(option("--config=rocm", "this is a build for AMD GPUs"));
    for (const bazel::Variable& each : context.decide<std::vector<bazel::Variable>>("repository_variables")) {
        options.push_back(option("--repo_env=" + each.name + "=" + each.value.as_text(), each.why));
    }
    return extended(context, options);
}

std::string python_version(Context& context) {
    if (const auto python = context.dependency("Python")) return short_version(python->version);
    const char* code = R"(import sys; print("%d.%d" % sys.version_info[:2]))";
    return std::string(trim(context.output_of(python_command(context, code)).value));
}

Decision repository_variables(Context& context) {
    if (version_is(context, "<2.14")) return {List(), ""};
    const std::string version = python_version(context);
    return {List{variable("TF_PYTHON_VERSION", version, "Bazel's own Python must match the one the wheel is for")}, ""};
}

Decision action_variables(Context& context) {
    List variables{variable("PYTHONPATH", {}, "the build imports the dependencies' Python packages"),
                   variable("EBPYTHONPREFIXES", {}, "some modules name their Python packages only there"),
                   variable("PYTHONNOUSERSITE", "1", "your own Python packages stay out of the build")};
    add_system_library_paths(context, variables);
    return extended(context, variables);
}

Decision wheel(Context& context) {
    const std::string folder = context.unit().work_dir + "/wheel-" + std::to_string(context.iteration());
    return {encode(Wheel{"//tensorflow/tools/pip_package:build_pip_package",
                         "bazel-bin/tensorflow/tools/pip_package/build_pip_package " + shell_quote(folder), folder}),
            "up to 2.16, Bazel builds a script that then makes the wheel"};
}

void check(Step& step) {
    step.parent();
    check_source_build(step);
    check_gpu_stack(step);
    step.decide("mkl");
}

void fetch(Step& step) {
    step.parent();
    if (step.flag("test_script")) step.fetch(step.text("test_script"));
}

void download(Step& step) {
    step.parent({{"build_targets", step.decide<Wheel>("wheel").target}, {"runtest", false}});
}

void build(Step& step) {
    const auto plan = step.decide<Wheel>("wheel");
    step.parent({{"build_targets", plan.target}});
    if (plan.command) step.run(*plan.command).id("wheel");
}

void test(Step& step) {
    if (step.parameter("runtest").is_text())
        step.warning("unused-parameter", "runtest is no command here; give test_targets or test_script", "runtest");
    if (step.flag("test_targets")) return step.parent();
    step.record("Bazel tests", {"none", "the recipe has no test_targets"});
}

void install(Step& step) {
    step.parent();
    const std::string folder = step.decide<Wheel>("wheel").folder;
    const Strings wheels = step.glob(folder, "tensorflow*.whl").value;
    if (wheels.size() != 1)
        throw std::runtime_error("the build left " + std::to_string(wheels.size()) + " wheels in " + folder +
                                 ", not one");
    step.parent_step("PythonPackage", "install", {{"install_src", shell_quote(wheels.front())}});
    if (const auto python = step.dependency("Python"); python && version_in(python->version, "<3.3")) {
        step.run("if [ -d google/protobuf ]; then touch google/__init__.py; fi")
            .in(join_path(step.install_dir(), step.decide("site_packages").as_text()))
            .because("this Python cannot import google.protobuf from a directory without that file");
    }
}

void module(Step& step) {
    step.parent();
    if (!is_prebuilt(step) && step.decide("mkl").truthy())
        step.module_thread_limits().because("the OpenMP pool of --config=mkl would take every core of the node");
}

void sanity_check(Step& step) {
    step.parent();
    if (!step.flag("test_script")) return;
    const std::string name = step.text("test_script");
    if (!step.flag("runtest"))
        return step.note("unused-parameter", name + " is not run: runtest is false", "test_script");
    for (const SourceFile& script : step.sources()) {
        if (script.name != name) continue;
        // Python looks for modules beside the script, where an easyblock called tensorflow.py may lie.
        const std::string copy = join_path(step.working_dir(), "test_script.py");
        step.copy(script.path, copy);
        step.run(python_program(step) + " " + shell_quote(copy)).always().because("test_script");
    }
}

void probes(Step& step) {
    step.parent();
    add_probes(step);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("TensorFlow", "Builds TensorFlow's wheel with Bazel; by itself, the procedure of 2.4 to 2.16")
        .versions(">=1.3")
        .extends("BazelBuild")
        .extends("PythonPackage")
        .parameter("with_mkl_dnn", "bool", {}, "Whether to pass --config=mkl; by default only where it helps")
        .parameter("with_xla", "bool", {}, "Build the XLA compiler")
        .parameter("with_jemalloc", "bool", {}, "Allocate with jemalloc; on by default, and gone from 1.12")
        .parameter("with_rocm", "bool", {}, "Build for AMD GPUs; by default if ROCm or HIP is a dependency")
        .parameter("with_sycl", "bool", {}, "Build for SYCL; by default if ComputeCpp or triSYCL is a dependency")
        .parameter("path_filter", "texts", {},
                   "Directories with any of these in their path leave CPATH and LIBRARY_PATH")
        .parameter("test_script", "text", {}, "A Python file, found like a source, to run with the new module loaded")
        .parameter("test_tag_filters_cpu", "text", {}, "Bazel's tag filter for the CPU tests, which run only with one")
        .parameter("test_tag_filters_gpu", "text", {}, "The same for the GPU tests")
        .shell_parameter("testopts_gpu", "text", {}, "Options for the GPU tests, in place of testopts")
        .shell_parameter("configure_cmd", "text", "./configure", "The command that takes the answers")
        .decision("mkl", mkl)
        .decision("configure_answers", configure_answers)
        .decision("cuda_answers", cuda_answers)
        .decision("empty_answers", empty_answers)
        .decision("repository_variables", repository_variables)
        .decision("action_variables", action_variables)
        .decision("build_options", build_options)
        .decision("test_passes", test_passes)
        .decision("wheel", wheel)
        .step("check", [](Step& step) { is_prebuilt(step) ? step.parent() : check(step); })
        .step("fetch", fetch)
        .step("prepare", unless_prebuilt([](Step& step) { step.parent(); }))
        .step("configure", unless_prebuilt(configure))
        .step("download", unless_prebuilt(download))
        .step("build", unless_prebuilt(build))
        .step("test", unless_prebuilt(test))
        .step("install", unless_prebuilt(install))
        .step("module", module)
        .step("sanitycheck", sanity_check)
        .step("probes", unless_prebuilt(probes));
}

}  // namespace blocksmith::tensorflow
