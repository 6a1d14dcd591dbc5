// Up to 2.3: SYCL, and until 2.0 MPI.

#include "tensorflow.hpp"

namespace blocksmith::tensorflow::era_2_0 {
namespace {

constexpr const char* one_sycl_device =
    "TensorFlow exposes only one SYCL GPU, SYCL:0, unless the session's configuration asks for more, as in "
    "tf.ConfigProto(device_count={'SYCL': 8}); eager mode always uses one "
    "(https://github.com/lukeiwanski/tensorflow/issues/252)";

void add_sycl_answers(Context& context, List& answers) {
    const bool sycl = uses_sycl(context);
    answers.push_back(variable("TF_NEED_OPENCL_SYCL", yes_no(sycl), "with_sycl, or ComputeCpp or triSYCL"));
    answers.push_back(variable("TF_NEED_OPENCL", yes_no(sycl || context.dependency("OpenCL")), "its earlier name"));
    if (!sycl) return;
    const auto computecpp = context.dependency("ComputeCpp"), trisycl = context.dependency("triSYCL");
    answers.push_back(variable("TF_NEED_COMPUTECPP", yes_no(computecpp || !trisycl), "unless only triSYCL is there"));
    if (computecpp) answers.push_back(variable("COMPUTECPP_TOOLKIT_PATH", computecpp->root, "the dependency"));
    if (trisycl) answers.push_back(variable("TRISYCL_INCLUDE_DIR", trisycl->root + "/include", "the dependency"));
    answers.push_back(variable("HOST_C_COMPILER", compiler_path(context, "CC"), "the toolchain's"));
    answers.push_back(variable("HOST_CXX_COMPILER", compiler_path(context, "CXX"), "the toolchain's"));
}

void add_mpi_answers(Context& context, List& answers) {
    const bool mpi = context.toolchain().options.usempi;
    answers.push_back(variable("TF_NEED_MPI", yes_no(mpi), "the toolchain option usempi"));
    if (!mpi) return;
    for (const std::string name : {"impi", "OpenMPI", "MPICH", "MVAPICH2", "psmpi"}) {
        if (const auto library = context.dependency(name)) {
            return answers.push_back(
                variable("MPI_HOME", library->root + (name == "impi" ? "/intel64" : ""), "the toolchain's MPI"));
        }
    }
}

Decision answers(Context& context) {
    List more;
    add_sycl_answers(context, more);
    if (version_is(context, "<2.1")) add_mpi_answers(context, more);
    return extended(context, more);
}

Decision options(Context& context) {
    if (!uses_sycl(context)) return context.inherited();
    const bool is_trisycl = context.dependency("triSYCL") && !context.dependency("ComputeCpp");
    return extended(context, {option(is_trisycl ? "--config=sycl_trisycl" : "--config=sycl", "this is a SYCL build")});
}

void check(Step& step) {
    step.parent();
    if (!uses_sycl(step)) return;
    if (const std::size_t gpus = step.host().gpus.size(); gpus > 1)
        step.warning("tensorflow-sycl-one-gpu",
                     "the host has " + std::to_string(gpus) + " GPUs, but " + one_sycl_device);
    const auto limit = row_for(compatibility(step).sycl, step.version()).value_or(BazelLimit{});
    if (!exceeds_bazel_max(step, limit.bazel_max)) return;
    step.warning(
        "tensorflow-sycl-bazel",
        join_words({"a SYCL build of TensorFlow", step.version(), "with Bazel", step.decide("bazel_version").as_text(),
                    "may fail on an ambiguous select in @jpeg; use Bazel", limit.bazel_max}));
}

void module(Step& step) {
    step.parent();
    if (uses_sycl(step)) step.module_help("Several GPUs", one_sycl_device);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("TensorFlow", "TensorFlow up to 2.3: SYCL and MPI")
        .versions(">=1.3,<2.4")
        .extends("TensorFlow")
        .decision("configure_answers", answers)
        .decision("build_options", options)
        .step("check", check)
        .step("module", module);
}

}  // namespace blocksmith::tensorflow::era_2_0
