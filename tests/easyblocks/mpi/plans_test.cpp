#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string recipe(const std::string& name, const std::string& version, const std::string& dependencies) {
    const Strings names = split_words(dependencies);
    return "name = '" + name + "'\nversion = '" + version + "'\ndependencies = [" +
           (names.empty() ? "" : "'" + join(names, "', '") + "'") + "]\n";
}

}  // namespace

TEST_CASE("Open MPI gets each library from a dependency or not at all") {
    const Value plan =
        plan_of(recipe("OpenMPI", "4.1.5", "UCX/1.14 hwloc/2.9") + "configopts = '--with-cuda=internal'");
    CHECK(commands_in(plan, "configure") ==
          "./configure --prefix=/p/software/OpenMPI/4.1.5 --with-cuda=internal --enable-mpirun-prefix-by-default "
          "--enable-shared --with-hwloc=/p/software/hwloc/2.9 --with-libevent=internal --with-ofi=no "
          "--with-pmix=internal --with-ucx=/p/software/UCX/1.14 --with-ucc=no --without-verbs");
    CHECK(first_command(plan, "test")["runner"] == "automake");

    const std::string five =
        commands_in(plan_of(recipe("OpenMPI", "5.0.3", "") + "configopts = '--disable-shared'"), "configure");
    CHECK_THAT(five, has("--with-prrte=internal") && !has("verbs") && !has("--enable-shared"));
    CHECK(findings_in(plan_of(recipe("OpenMPI", "5.0.3", "PMIx/5"))) == Strings{"error pmix-without-libevent"});
}

TEST_CASE("the host's fabric chooses Open MPI's transport") {
    const std::string both = recipe("OpenMPI", "5.0.3", "UCX/1.16 libfabric/1.21");
    const Value infiniband = plan_of(both, "icelake-a100");
    CHECK(decision_on(infiniband, "transport for infiniband")["value"] == "UCX");
    CHECK_THAT(commands_in(infiniband, "sanitycheck"), has("ompi_info | grep 'MCA pml: ucx '"));
    CHECK(decision_on(plan_of(both, "neoverse-v1"), "transport for efa")["value"] == "libfabric");
    CHECK(findings_in(plan_of(both + "configopts = '--without-ofi'", "cascadelake-v100")) ==
          Strings{"warning fabric-without-transport"});
    CHECK_THAT(commands_in(plan_of(recipe("OpenMPI", "5.0.3", "PSM2/12"), "cascadelake-v100"), "configure"),
               has("--with-psm2=/p/software/PSM2/12"));
}

TEST_CASE("Open MPI's wrappers are compared with the compilers that configopts name") {
    const Value plan = plan_of(recipe("OpenMPI", "5.0.3", "") + R"(configopts = 'CC="nvc -m64" FC="$F90"')");
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("mpicc --showme:command | grep -F nvc\n") && !has("$F90"));
}

TEST_CASE("what is quoted in the recipe's options is no option") {
    const Value plan = plan_of(recipe("OpenMPI", "5.0.3", "") + R"(configopts = '--with-x="--a --disable-shared"')");
    CHECK_THAT(commands_in(plan, "configure"), has("--enable-shared"));
}

TEST_CASE("the ranks of a probe share the budget") {
    const Value plan = plan_of(recipe("OpenMPI", "5.0.3", ""));
    const Value ring = plan["steps"].items().back()["actions"].items().back();
    CHECK_THAT(ring["command"].as_text(), has("mpi-ring 4 'mpirun -n 4 ./ring'"));
    CHECK(ring["env"]["OMP_NUM_THREADS"] == "1");
    CHECK(ring["env"]["PRTE_MCA_rmaps_default_mapping_policy"] == ":oversubscribe");
}

TEST_CASE("NCCL is built for the host's GPUs unless the recipe has a list") {
    const std::string nccl = recipe("NCCL", "2.18.3", "CUDA/12.1.1");
    const Value plan = plan_of(nccl, "zen4-h100");
    CHECK_THAT(commands_in(plan, "build"), has("NVCC_GENCODE=") && has("-gencode=arch=compute_90,code=sm_90"));
    CHECK(decision_on(plan, "architectures")["why"] == "the GPUs of zen4-h100");
    CHECK_THAT(plan["modulefile"].as_text(), has("NCCL_HOME"));
    CHECK_THAT(commands_in(plan_of(nccl), "build"), !has("NVCC_GENCODE"));

    const std::string listed = nccl + "cuda_compute_capabilities = ['7.0', '8.0']";
    CHECK(findings_in(plan_of(listed, "icelake-a100")).empty());
    CHECK(findings_in(plan_of(listed, "zen4-h100")) == Strings{"warning gpu-not-covered"});
    CHECK(findings_in(plan_of(recipe("NCCL", "2.27.7", "CUDA/12.9.1"), "cascadelake-v100")).empty());
    CHECK(findings_in(plan_of(nccl, "broadwell-k80")) == Strings{"error cuda-too-new"});
    // The toolchain's recipe is not there to give the version of its CUDA.
    CHECK_FALSE(
        contains(findings_in(plan_of(recipe("NCCL", "2.8.3", "") + "toolchain = 'gcccuda/2020b'", "icelake-a100")),
                 "error cuda-too-old"));
}

TEST_CASE("UCX's plugins need UCX and a GPU platform") {
    const std::string block = "easyblock = 'EB_UCX_Plugins'\n";
    const Value plan = plan_of(recipe("UCX-ROCm", "1.14", "UCX/1.14 ROCm/5") + block);
    CHECK(commands_in(plan, "install") ==
          "make -C src/uct/rocm install\nmake -C src/ucm/rocm install\nmake -C src/tools/perf/rocm install");
    CHECK(findings_in(plan_of(recipe("UCX-CUDA", "1.14", "UCX/1.14") + block)) == Strings{"error missing-dependency"});
}
