#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value llvm(const std::string& version, const std::string& rest, const std::string& host = "zen2") {
    return plan_of("name = 'LLVM'\nversion = '" + version + "'\ntoolchain = 'GCCcore/13.3.0'\n" + rest, host);
}

/// CMake's command for each stage.
Strings stages_in(const Value& plan) {
    Strings commands = split(commands_in(plan, "configure") + "\n" + commands_in(plan, "build"), '\n');
    std::erase_if(commands, [](const std::string& command) { return !command.starts_with("cmake "); });
    return commands;
}

// A stand-in for LLVM's sources. Its Clang is GCC, with no RPATH wrapper for it or for its linker. The first build of
// the last stage fails. Its tests run under the real lit.
std::string stand_in(const Site& site) {
    const Strings lit = glob_paths("/usr/lib", "llvm-*/build/utils/lit/lit.py");
    REQUIRE_FALSE(lit.empty());
    const std::string project = R"cmake(cmake_minimum_required(VERSION 3.20)
project(LLVM C)
add_executable(llc llc.c)
target_compile_definitions(llc PRIVATE "COMPILER=\"${CMAKE_C_COMPILER}\"")
file(COPY clang DESTINATION bin)
if(LLVM_ENABLE_RUNTIMES)
  add_custom_target(race ALL sh -c "test -e lost || ! touch lost" VERBATIM)
endif()
add_custom_target(check-all /usr/bin/python3 LIT -s ${CMAKE_SOURCE_DIR}/test)
install(TARGETS llc)
install(FILES llc.c DESTINATION include)
install(FILES llc.c DESTINATION lib/${LLVM_HOST_TRIPLE})
)cmake";
    return site.archive("llvm-project",
                        {{"llvm/CMakeLists.txt", replace_all(project, "LIT", lit.back())},
                         {"llvm/llc.c", "#include <stdio.h>\nint main(void) { return puts(COMPILER) < 0; }\n"},
                         {"llvm/clang", "#!/bin/sh\nPATH=/usr/bin exec gcc \"$@\"\n"},
                         {"llvm/test/lit.cfg",
                          "import lit.formats\nconfig.name = 'LLVM'\nconfig.suffixes = ['.ll']\n"
                          "config.test_format = lit.formats.ShTest(True)\n"},
                         {"llvm/test/good.ll", "RUN: true\n"},
                         {"llvm/test/bad.ll", "RUN: false\n"},
                         {"llvm/test/ignored.ll", "RUN: false\n"},
                         {"clang/CMakeLists.txt", "add_subdirectory(bindings/python/tests)\n"},
                         {"compiler-rt/test/CMakeLists.txt", "compiler_rt_test_runtime(lsan)\n"},
                         {"compiler-rt/test/lit.common.cfg.py", "if config.has_no_default_config_flag:\n"}});
}

}  // namespace

TEST_CASE("a minimal LLVM is one stage, and takes only the libraries that it depends on") {
    const Value plan = llvm("16.0.6",
                            "minimal = true\nbuild_shared_libs = true\ndependencies = ['zlib/1', 'libffi/3']\n"
                            "builddependencies = ['zstd/1']\nconfigopts = '-DLLVM_ENABLE_RTTI:BOOL=OFF'");
    REQUIRE(stages_in(plan).size() == 1);
    const std::string command = stages_in(plan).front();
    CHECK_THAT(command, has("PROJECTS=llvm -DLLVM_TARGETS_TO_BUILD=X86 ") && has("-DLLVM_LINK_LLVM_DYLIB=ON"));
    CHECK_THAT(command, has("_ZLIB=ON") && has("_ZSTD=OFF") && has("_LIBEDIT=OFF") && has("-DFFI_INCLUDE_DIR=/p/"));
    CHECK_THAT(command, !has("BUILD_SHARED_LIBS") && !has("RTTI=ON") && !has("LIBCXX") && !has("LIBOMP"));
    CHECK(commands_in(plan, "test") == "make -j 4 check-all");
    CHECK_THAT(plan["modulefile"].as_text(), has("ASAN_SYMBOLIZER_PATH") && !has("CPATH"));
    CHECK(commands_in(llvm("16.0.6", "minimal = true\nskip_all_tests = true"), "test").empty());
}

TEST_CASE("only the last stage of a bootstrap builds all of LLVM") {
    const std::string parts = "build_lld = true\nbuild_runtimes = true\nbuilddependencies = ['Python/3.12']\n";
    const Strings stages = stages_in(llvm("20.1.8", parts + "build_targets = ['all']"));
    REQUIRE(stages.size() == 3);
    CHECK_THAT(stages[0], has("PROJECTS='llvm;clang;lld' -DLLVM_TARGETS_TO_BUILD=Native") && !has("_COMPILER="));
    CHECK_THAT(stages[1], has("llvm.obj.1/bin/clang++") && !has("RUNTIMES"));
    CHECK_THAT(stages[2], has("llvm.obj.2/bin/clang++") && has("'llvm;mlir;clang;flang;lld'") &&
                              has("libcxxabi;openmp;offload'") && has("PLUGINS_TO_BUILD='host;cuda;amdgpu'"));
    for (const std::string& stage : stages) CHECK_THAT(stage, has(" -DPython3_EXECUTABLE=/p/software/Python/"));

    const Value own = llvm("20.1.8", parts + "full_llvm = true\ndependencies = ['libxml2/2']");
    CHECK_THAT(stages_in(own).at(0), !has("CLANG_DEFAULT_RTLIB"));
    CHECK_THAT(stages_in(own).at(1), has("RTLIB=compiler-rt") && has("libcxxabi'") && has("_LIBXML2=OFF"));
    CHECK_THAT(fields_in(own, "expect_libraries", "banned"), has("libstdc++"));
}

TEST_CASE("Clang is pointed to the toolchain's GCC in the way of its release") {
    const Value old = llvm("18.1.8", "bootstrap = false"), recent = llvm("19.1.7", "bootstrap = false");
    CHECK_THAT(stages_in(old).at(0), has("-DGCC_INSTALL_PREFIX=/p/software/GCCcore/13.3.0") && !has(";offload"));
    CHECK_THAT(fields_in(old, "write", "path"), !has(".cfg"));
    CHECK_THAT(stages_in(recent).at(0), !has("GCC_INSTALL_PREFIX"));
    CHECK_THAT(fields_in(recent, "write", "path"), has("/p/software/LLVM/19.1.7-GCCcore-13.3.0/bin/flang.cfg"));
    CHECK_THAT(fields_in(recent, "write", "text"), has("--gcc-install-dir=/p/software/GCCcore/13.3.0/lib/gcc/"));
}

TEST_CASE("LLVM's targets follow the host and its GPUs") {
    const auto last = [](const Value& plan) { return stages_in(plan).back(); };
    const Value hopper = llvm("19.1.7", "", "zen4-h100");
    CHECK_THAT(last(hopper), has("BUILD='X86;NVPTX'") && has("ARCHITECTURES=sm_90 ") && has("DLOPEN_PLUGINS=cuda "));
    CHECK_THAT(fields_in(hopper, "expect_file", "any"), has("libomptarget-nvptx-sm_90.bc"));
    CHECK_THAT(last(hopper), has(" -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON "));
    CHECK_THAT(commands_in(hopper, "test"), has("nvptx64"));
    CHECK_THAT(last(llvm("18.1.8", "", "zen2-radeon")), has("BUILD='X86;AMDGPU'") && has("ARCHITECTURES=gfx906 "));
    CHECK_THAT(last(llvm("20.1.8", "", "zen4-h100")), !has("ARCHITECTURES"));
    CHECK_THAT(last(llvm("20.1.8", "", "neoverse-v1")), has("BUILD=AArch64 ") && has("TRIPLE=aarch64-unknown-"));
    CHECK_THAT(last(llvm("19.1.7", "build_targets = ['X86', 'SPIRV']")),
               has("BUILD=X86 -DLLVM_EXPERIMENTAL_TARGETS_TO_BUILD=SPIRV"));

    const Value newer = llvm("19.1.7", "cuda_compute_capabilities = ['9.0a', '10.0']");
    CHECK_THAT(last(newer), has("ARCHITECTURES=sm_90 "));
    CHECK(contains(findings_in(newer), "warning gpu-not-covered"));
}

TEST_CASE("what LLVM cannot build is refused beforehand") {
    const auto refuses = [](const std::string& version, const std::string& rest, const std::string& id) {
        return contains(findings_in(llvm(version, rest)), "error " + id);
    };
    CHECK(refuses("19.1.7", "minimal = true\nbuild_lld = true", "conflicting-parameters"));
    CHECK(refuses("19.1.7", "full_llvm = true\nbuild_lld = true", "conflicting-parameters"));
    CHECK(refuses("19.1.7", "build_openmp = false\nbuild_openmp_tools = true", "conflicting-parameters"));
    CHECK_FALSE(refuses("19.1.7", "build_openmp = false", "conflicting-parameters"));
    CHECK(refuses("19.1.7", "build_targets = ['X86']\ndependencies = ['CUDA/12.6']", "conflicting-parameters"));
    CHECK(refuses("19.1.7", "build_targets = ['x86']", "invalid-parameter"));
    CHECK(refuses("19.1.7", "test_suite_ignore_timeouts = true", "unsupported-parameter"));
    CHECK(refuses("16.0.6", "", "unsupported-parameter"));
}

TEST_CASE("a stand-in for LLVM is bootstrapped, tested by name, and installed with an RPATH") {
    const Site site;
    const std::string recipe = stand_in(site) +
                               "build_runtimes = true\ntest_suite_ignore_patterns = ['ignored']\n"
                               "sanity_check_paths = { files = ['bin/llc'], dirs = [] }\n"
                               "sanity_check_commands = ['llc | grep llvm.obj.2/bin/clang']\n";
    const Ran strict = site.blocksmith({"install", site.recipe("LLVM/20.1.8", recipe), "--parallel=2"});
    CHECK(strict.status != 0);
    CHECK_THAT(strict.all(), has("1 test failed: LLVM :: bad.ll"));

    const Ran ran =
        site.succeed({"install", site.recipe("LLVM/20.1.8", recipe + "test_suite_max_failed = 1"), "--parallel=2"});
    CHECK_THAT(ran.all(), has("1 passed, 1 failed, 1 excluded"));
    CHECK_THAT(site.shell("readelf -d " + site.installed("LLVM/20.1.8/bin/llc")).output,
               has("rpath: [$ORIGIN:$ORIGIN/../lib:"));
    CHECK_THAT(site.shell("module load LLVM && echo $LIBRARY_PATH").output, has("-unknown-linux-gnu"));
}
