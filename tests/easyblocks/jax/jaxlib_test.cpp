#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value jaxlib(const std::string& version, const std::string& dependencies = "", const std::string& rest = "") {
    return plan_of("name = 'jaxlib'\nversion = '" + version + "'\ntoolchain = 'GCC/12.3.0'\n" +
                       "dependencies = ['Python/3.11.3', 'Bazel/6.3.1', " + dependencies + "]\n" + rest,
                   "icelake-a100");
}

const std::string cuda = "'CUDA/12.1.1', 'cuDNN/8.9.2.26'";

}  // namespace

TEST_CASE("jaxlib's script gets BazelBuild's options, and then the recipe's") {
    const Value plan = jaxlib("0.4.25", "", "buildopts = '--bazel_options=--jobs=1'");
    const std::string build = commands_in(plan, "build");
    CHECK_THAT(build, has("build/build.py --bazel_startup_options=--output_user_root=/p/build/") &&
                          has("--bazel_options=--copt=-O2") && has("--bazel_options=--action_env=PYTHONPATH") &&
                          has("--noenable_cuda --enable_mkl_dnn"));
    CHECK(build.find("--bazel_options=--jobs=4") < build.find("--bazel_options=--jobs=1"));
    CHECK(first_command(plan, "build")["env"]["OMP_NUM_THREADS"] == "1");
    CHECK_THAT(commands_in(plan, "install"), has(" shutdown\n") && has(" dist/*.whl"));
    CHECK_THAT(commands_in(jaxlib("0.6.2", "", "use_mkl_dnn = false"), "build"),
               has("build.py build --") && has("--disable_mkl_dnn") && !has("cuda"));
}

TEST_CASE("jaxlib is told of CUDA by the means of its version") {
    CHECK_THAT(commands_in(jaxlib("0.4.25", cuda), "build"),
               has("--cuda_version=12.1 --cudnn_version=8.9.2 --cuda_compute_capabilities=8.0 --enable_cuda") &&
                   has("--noenable_nccl") && !has("HERMETIC"));
    CHECK_THAT(commands_in(jaxlib("0.6.2", cuda + ", 'Clang/18.1.8'"), "build"),
               has("HERMETIC_CUDA_COMPUTE_CAPABILITIES=sm_80") && has("LOCAL_CUDNN_PATH=/p/software/cuDNN/") &&
                   has("/bin/clang++") && !has("--enable_cuda"));
    CHECK(contains(findings_in(jaxlib("0.6.2", cuda)), "error missing-dependency"));
    CHECK(contains(findings_in(jaxlib("0.4.25", "'CUDA/12.1.1'")), "error missing-dependency"));
    CHECK(contains(findings_in(jaxlib("0.3.25", "'CUDA/10.2.89', 'cuDNN/8.0.5'")), "error cuda-too-old"));
}
