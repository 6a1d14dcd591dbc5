#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value pytorch(const std::string& version, const std::string& dependencies = "'FlexiBLAS/3.3.1'",
              const std::string& rest = "", const std::string& host = "zen2") {
    return plan_of("name = 'PyTorch'\nversion = '" + version + "'\ntoolchain = 'GCC/12.2.0'\n" +
                       "dependencies = ['Python/3.10.8', " + dependencies + "]\n" + rest,
                   host);
}

Value suite_in(const Value& plan) {
    for (const Value& step : plan["steps"].items()) {
        for (const Value& action : step["actions"].items()) {
            if (action["kind"] == "test") return action;
        }
    }
    return {};
}

const std::string flexiblas = "'FlexiBLAS/3.3.1'", with_cuda = flexiblas + ", 'CUDA/12.1.1', 'cuDNN/8.9.2'";

}  // namespace

TEST_CASE("PyTorch is configured, compiled and installed with the same variables") {
    const Value plan = pytorch("2.1.2", flexiblas, "custom_opts = ['USE_IBVERBS=0', 'A=\"$B c\"']");
    for (const char* step : {"configure", "build", "test", "install"}) {
        CHECK_THAT(commands_in(plan, step), has("PYTORCH_BUILD_VERSION=2.1.2 ") && has("MAX_JOBS=4 ") &&
                                                has("USE_CUDA=0 ") && has("USE_IBVERBS=0 A=\"$B c\" /p/") &&
                                                !has("USE_IBVERBS=1"));
    }
    CHECK(ends_with(commands_in(plan, "configure"), "setup.py build --cmake-only"));
    CHECK(ends_with(commands_in(plan, "build"), "python setup.py build"));
    CHECK(first_command(plan, "build")["env"]["OMP_NUM_THREADS"] == "1");
    CHECK_THAT(commands_in(plan, "install"), has("-m pip install"));
    CHECK_THAT(commands_in(pytorch("1.13.1"), "install"), has("setup.py install") && !has("pip install"));
    CHECK(ends_with(commands_in(pytorch("1.13.1"), "build"), "python setup.py build"));
    CHECK_THAT(plan["modulefile"].as_text(), has("site-packages/torch/lib") && has("OMP_NUM_THREADS"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("import torch"));
}

TEST_CASE("a recipe's own commands run once, and before CMake does") {
    const Value patching =
        pytorch("2.9.1", flexiblas, "prebuildopts = 'patch <a && '\nbuildcmd = 'python setup.py build'");
    CHECK(commands_in(patching, "configure").empty());
    CHECK(starts_with(commands_in(patching, "build"), "patch <a && "));
    const Value for_pip = pytorch("2.1.2", flexiblas, "preinstallopts = 'USE_MPI=0'");
    CHECK(commands_in(for_pip, "configure").empty());
    CHECK(commands_in(for_pip, "build").empty());
    CHECK(starts_with(commands_in(pytorch("1.13.1", flexiblas, "prebuildopts = 'export A=1 &&'"), "configure"),
                      "export"));
}

TEST_CASE("PyTorch's BLAS and libraries follow its dependencies and its version") {
    const auto variables = [](const Value& plan) { return commands_in(plan, "build"); };
    CHECK_THAT(variables(pytorch("2.1.2")), has("BLAS=FlexiBLAS WITH_BLAS=flexi") && !has("USE_GLOG"));
    CHECK_THAT(variables(pytorch("2.1.2", "'imkl/2023.1.0'")), has("BLAS=MKL INTEL_MKL_DIR="));
    CHECK_THAT(variables(pytorch("2.1.2", "'BLIS/0.9.0'")), has("BLAS=BLIS BLIS_HOME=/p/software/BLIS/"));
    const Value early = pytorch("1.10.0", flexiblas + ", 'OpenBLAS/0.3.15'");
    CHECK_THAT(variables(early), has("WITH_BLAS=open"));
    CHECK_THAT(fields_in(early, "edit", "path"), has("setup_helpers/cmake.py"));
    CHECK(contains(findings_in(pytorch("2.1.2", "")), "error missing-blas"));
    CHECK_FALSE(contains(findings_in(pytorch("2.1.2", "", "custom_opts = ['BLAS=NVPL']")), "error missing-blas"));

    CHECK_THAT(variables(pytorch("2.7.1", flexiblas + ", 'protobuf/28.0', 'FFmpeg/7.0'")),
               has("BUILD_CUSTOM_PROTOBUF=0") && has("USE_GLOG=0") && !has("USE_FFMPEG") && !has("USE_METAL"));
    CHECK_THAT(variables(pytorch("2.1.2", flexiblas, "", "power9")), has("USE_FBGEMM=0") && has("USE_XNNPACK=0"));
}

TEST_CASE("PyTorch is built for the host's GPUs") {
    const Value nvidia = pytorch("2.1.2", with_cuda + ", 'NCCL/2.18.3'", "", "zen4-h100");
    CHECK_THAT(commands_in(nvidia, "build"), has("USE_CUDA=1") && has("USE_SYSTEM_NCCL=1") && has("CUDNN_LIB_DIR="));
    CHECK_THAT(to_json(nvidia["steps"]), has("TORCH_CUDA_ARCH_LIST") && has("--gpus nvidia"));
    CHECK(suite_in(nvidia)["gpus"] == true);
    const Value amd = pytorch("2.6.0", flexiblas + ", 'ROCm/6.2.4'", "", "zen2-radeon");
    CHECK_THAT(commands_in(amd, "configure"), has("build_amd.py\n") && has("USE_ROCM=1 ROCM_PATH=/p/software/ROCm/"));
    CHECK_THAT(to_json(amd["steps"]), has("PYTORCH_ROCM_ARCH") && has("--gpus amd"));
    CHECK_THAT(to_json(pytorch("2.1.2")["steps"]), !has("--gpus"));
}

TEST_CASE("what will not work for PyTorch is said before the build") {
    const auto finds = [](const Value& plan, const char* finding) { return contains(findings_in(plan), finding); };
    const Value old = pytorch("1.13.1", flexiblas + ", 'CUDA/11.7.0'", "", "zen4-h100");
    for (const char* finding : {"error cuda-too-old", "warning pytorch-capability", "warning cuda-gcc"})
        CHECK(finds(old, finding));
    CHECK(finds(pytorch("1.13.1", with_cuda, "", "icelake-a100"), "warning pytorch-cuda-untested"));
    CHECK(finds(pytorch("2.1.2", with_cuda), "warning no-cuda-compute-capabilities"));
    CHECK(finds(pytorch("2.1.2", with_cuda + ", 'ROCm/6.2.4'"), "error conflicting-parameters"));
    CHECK(finds(pytorch("3.0.0"), "warning pytorch-unknown-version"));
    CHECK(finds(pytorch("2.1.2", flexiblas, "custom_opts = ['-DA=1']"), "error invalid-parameter"));
    CHECK(finds(pytorch("2.1.2", flexiblas, "excluded_tests = {aarch64 = ['a']}"), "warning unused-parameter"));
    CHECK(finds(pytorch("2.1.2", flexiblas, "excluded_tests = {POWER = 'a'}"), "error wrong-type"));
}

TEST_CASE("excluded_tests hold by architecture, for every file that starts so") {
    const std::string table = "excluded_tests = {'' = ['test_ops'], POWER = ['test_nn'], x86_64 = ['test_fx']}\n";
    const std::string named = table + "runtest = 'cd test && %(python)s run_test.py %(excluded_tests)s'";
    const Value suite = suite_in(pytorch("2.1.2", flexiblas, named, "power9"));
    CHECK(suite["runner"] == "pytorch");
    CHECK_THAT(to_json(suite["exclusions"]), has("test_ops*") && has("test_nn*") && !has("test_fx"));
    CHECK(suite["allowances"]["other"] == 10);
    CHECK(ends_with(suite["command"].as_text(), "run_test.py"));
    CHECK(suite_in(pytorch("2.1.2", flexiblas, table + "runtest = './mine %(excluded_tests)s'"))["command"] ==
          "./mine -x test_ops test_fx");
    CHECK(suite_in(pytorch("2.1.2", flexiblas, "runtest = false")).is_none());
}

TEST_CASE("torchvision is built for its PyTorch, and with its GPU kernels on any node") {
    const auto vision = [](const std::string& dependencies) {
        return plan_of(
            "name = 'torchvision'\nversion = '0.16.0'\ncuda_compute_capabilities = ['8.0']\n"
            "dependencies = ['Python/3.11.3', " +
            dependencies + "]");
    };
    const Value full = vision("'PyTorch/2.1.2', 'CUDA/12.1.1', 'libjpeg-turbo/2.1.5'");
    CHECK_THAT(fields_in(full, "set_variable", "name"), has("PYTORCH_VERSION") && has("FORCE_CUDA") &&
                                                            has("TORCH_CUDA_ARCH_LIST") && has("TORCHVISION_INCLUDE"));
    CHECK_THAT(commands_in(full, "sanitycheck"), has("ops.nms") && has("encode_jpeg"));
    CHECK(fields_in(full, "probe", "name") == "torchvision-gpu");
    CHECK_THAT(to_json(vision("'PyTorch/2.1.2'")["steps"]), !has("FORCE_CUDA") && !has("encode_jpeg"));
    CHECK(contains(findings_in(vision("")), "error missing-dependency"));
}
