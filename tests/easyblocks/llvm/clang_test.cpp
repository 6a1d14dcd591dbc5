#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value clang(const std::string& version, const std::string& rest, const std::string& host = "zen2") {
    return plan_of("name = 'Clang'\nversion = '" + version + "'\ntoolchain = 'GCCcore/12.3.0'\n" + rest, host);
}

}  // namespace

TEST_CASE("Clang is built three times with the parts that its recipe asks for") {
    const Value plan = clang("16.0.6", "llvm_projects = ['lld', 'libcxx']\nusepolly = true", "icelake-a100");
    CHECK_THAT(commands_in(plan, "configure"),
               has("-DLLVM_ENABLE_PROJECTS='lld;llvm;clang;polly'") &&
                   has("-DLLVM_ENABLE_RUNTIMES='libcxx;compiler-rt;openmp;libunwind;libcxxabi'") &&
                   has("-DGCC_INSTALL_PREFIX=/p/software/GCCcore/12.3.0") && has("-DLLVM_TARGETS_TO_BUILD=X86 "));
    CHECK_THAT(commands_in(plan, "build"), has("/llvm.obj.1/bin/clang++") && has("/llvm.obj.2/bin/clang++"));
    CHECK_THAT(fields_in(plan, "test", "directory"), has("/llvm.obj.3"));
    CHECK_THAT(plan["modulefile"].as_text(), has("lib/x86_64-unknown-linux-gnu") && !has("CPATH"));
    CHECK(commands_in(clang("16.0.6", "bootstrap = false"), "build") == "make -j 4");
}

TEST_CASE("Clang offloads to the GPUs whose runtime is a dependency") {
    const Value cuda = clang("16.0.6", "dependencies = ['CUDA/12.1']\ncuda_compute_capabilities = ['8.0', '7.5']");
    CHECK_THAT(commands_in(cuda, "configure"),
               has("'X86;NVPTX'") && has("_DEFAULT_ARCH=sm_75") && has("_COMPUTE_CAPABILITIES=80,75"));
    CHECK_THAT(fields_in(cuda, "expect_file", "any"), has("lib/libomptarget-nvptx-sm_80.bc"));
    const std::string rocm = "dependencies = ['ROCR-Runtime/5']\n";
    CHECK_THAT(commands_in(clang("16.0.6", rocm, "zen2-radeon"), "configure"), has("_AMDGCN_GFXLIST=gfx"));
    CHECK(findings_in(clang("16.0.6", rocm)) == Strings{"error missing-parameter"});
}

TEST_CASE("the archives of an older Clang are put together in LLVM's tree") {
    const std::string sources =
        "sources = ['llvm-13.src.tar.xz', 'clang-tools-extra-13.src.tar.xz', 'clang-13.src.tar.xz', "
        "'compiler-rt-13.src.tar.xz', 'openmp-13.src.tar.xz']\n";
    const Value plan = clang("13.0.1", sources + "build_extra_clang_tools = true");
    CHECK_THAT(fields_in(plan, "move", "from"), has("/clang-13.src\n") && has("/clang-tools-extra-13.src\n"));
    CHECK_THAT(fields_in(plan, "move", "to"), has("/llvm-13.src/tools/clang\n") && has("/tools/clang/tools/extra\n"));
    CHECK_THAT(commands_in(plan, "configure"), !has("LLVM_ENABLE_PROJECTS"));
    CHECK(contains(findings_in(clang("13.0.1", sources + "build_lld = true")), "error missing-source"));
}

TEST_CASE("pocl is configured again for the native processor if the real CMake fails without") {
    const Site site;
    const std::string source = site.archive("pocl", {{"poclcc", "#!/bin/sh\n"}, {"CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.20)
project(stand_in NONE)
if(NOT LLC_HOST_CPU STREQUAL "native" OR ENABLE_ICD)
  message(FATAL_ERROR "LLVM could not recognize your CPU model")
endif()
install(PROGRAMS poclcc DESTINATION bin)
)"}});
    const std::string recipe = source + "sanity_check_paths.files = ['bin/poclcc']\n";
    site.succeed({"install", site.recipe("pocl/6.0", recipe)});
    CHECK_THAT(site.blocksmith({"install", site.recipe("pocl/7.0", recipe + "configopts = '-DENABLE_ICD=1'")}).all(),
               has("could not recognize"));
}

TEST_CASE("a part of ROCm is built with ROCm's toolchain for the target AMD GPUs") {
    const Site site;
    site.recipe("ROCm-LLVM/19", "easyblock = 'Bundle'");
    site.recipe("rocm-compilers/19", "easyblock = 'Bundle'\ndependencies = ['ROCm-LLVM/19']");
    const std::string recipe = site.recipe("rocBLAS/4", R"(easyblock = 'ROCmComponent'
toolchain = 'rocm-compilers/19'
amdgcn_capabilities = ['gfx908']
buildopts = 'FOR=%(amdgcn_capabilities)s')");
    const auto commands = [&](Strings options) {
        options.emplace_back("--robot-paths=.");
        const Value plan = site.explain(recipe, options);
        CHECK_THAT(fields_in(plan, "set_variable", "value"), has("\nclang++\n") && has("\nflang\n"));
        return commands_in(plan, "configure") + commands_in(plan, "build");
    };
    CHECK_THAT(commands({}), has("-DHIP_PLATFORM=amd -DAMDGPU_TARGETS=gfx908 -DGPU_TARGETS=gfx908"));
    const std::string setting = "--amdgcn-capabilities=gfx90a,gfx942";
    CHECK_THAT(commands({setting}), has("-DGPU_TARGETS='gfx90a;gfx942'") && has("FOR=gfx90a,gfx942"));
    site.write("rules.toml", R"([[rule]]
id = "one-gpu"
why = "a test"
when.name = "rocBLAS"
then.set.amdgcn_capabilities = ["gfx1100"]
)");
    CHECK_THAT(commands({setting, "--hooks=rules.toml"}), has("-DGPU_TARGETS=gfx1100 ") && has("FOR=gfx1100"));
}
