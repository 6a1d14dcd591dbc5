#include "tensorflow.hpp"

#include <blocksmith/cuda.hpp>
#include <blocksmith/python.hpp>

namespace blocksmith::tensorflow {
namespace {

bool is_tensorflow_wheel(Context& context) {
    const std::string name = replace_all(to_lower(context.name()), "_", "-");
    return contains(Strings{"tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-rocm"}, name) &&
           contains(context.unit().easyblocks, "PythonPackage") && is_prebuilt(context);
}

// A recipe for a wheel names PythonPackage, so no easyblock of ours is asked.
void watch_wheels(Step& step) {
    if (!is_tensorflow_wheel(step)) return;
    step.step_name() == "check" ? check_gpu_stack(step) : add_probes(step);
}

}  // namespace

void add_probes(Step& step) {
    // With a copy of its own, the install can be verified by any later Blocksmith.
    const std::string script = step.install_dir() + "/share/blocksmith/tensorflow_probes.py";
    step.copy(step.unit().data_dir + "/scripts/tensorflow_probes.py", script);
    step.copy(step.unit().data_dir + "/scripts/probing.py", step.install_dir() + "/share/blocksmith/probing.py");
    const std::string cudnn = compiled_cudnn(step).value.as_text();
    // An official wheel can use a GPU, but only a recipe that brings CUDA promises it.
    const bool is_rocm = is_prebuilt(step) ? contains(step.sources().front().name, "rocm") : uses_rocm(step);
    const std::string vendor = is_rocm ? "amd" : step.dependency("CUDA") && !cudnn.empty() ? "nvidia" : "";
    const std::string options = join_words({"--version", shell_quote(step.version()), "--root",
                                            shell_quote(step.install_dir()), vendor.empty() ? "" : "--gpus " + vendor,
                                            vendor == "nvidia" ? "--cudnn " + shell_quote(cudnn) : ""});
    const auto python = step.dependency("Python");
    const std::string start = python_program(step) + " -B " + shell_quote(script);
    const std::string needed = cuda_facts(step).bfloat16.cudnn;
    for (const std::string name : {"import", "gpu-count", "gpu-matmul", "gpu-bfloat16", "cpu-bfloat16", "cudnn",
                                   "threaded-training", "thread-count"}) {
        Action& probe = step.probe(name, join_words({start, name, options}));
        if (python && version_in(python->version, "<3.6")) probe.not_run("the probes need Python 3.6");
        if (name == "gpu-bfloat16" && vendor == "nvidia" && version_in(cudnn, "<" + needed))
            probe.may_fail().because("the check has warned of this failure, so it does not cost the build");
    }
}

BLOCKSMITH_PLUGIN(plugin) {
    plugin.hook("tensorflow-wheels", watch_wheels, {"check", "probes"});
}

}  // namespace blocksmith::tensorflow
