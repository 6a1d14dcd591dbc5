#include "easyblocks/plan_with.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value gromacs_plan(const std::string& rest, const std::string& host = "zen2") {
    return plan_with("GROMACS/2024.4", "foss/2023b", with_mpi_and_openmp + rest, host);
}

// It prints what GROMACS's does, and installs files of the same names. One test fails if it can see an earlier variant.
std::string gromacs_stand_in(const Site& site, const std::string& lapack = "found") {
    return site.archive("gromacs", {{"CMakeLists.txt", "set(lapack \"" + lapack + "\")\n" + R"cmake(
cmake_minimum_required(VERSION 3.20)
project(Gromacs NONE)
message("Using external FFT library\nLooking for dgemm_ - found\nLooking for cheev_ - ${lapack}")
if(GMX_DOUBLE)
  set(suffix _d)
endif()
enable_testing()
add_custom_target(tests touch built)
add_test(Built test -e built)
add_test(Alone test ! -e ${CMAKE_INSTALL_PREFIX}/lib/libgromacs.so)
add_test(physicalvalidationtests/long false)
install(PROGRAMS gmx DESTINATION bin RENAME gmx${suffix})
install(FILES gmx DESTINATION lib RENAME libgromacs${suffix}.so)
install(FILES gmx DESTINATION lib/pkgconfig)
install(FILES gmx DESTINATION include/gromacs)
)cmake"},
                                    {"gmx", "#!/bin/sh\n"}});
}

}  // namespace

TEST_CASE("GROMACS is built in each precision with each kind of MPI") {
    const Value plan = gromacs_plan("");
    const Strings commands = split(commands_in(plan, "configure"), '\n');
    REQUIRE(commands.size() == 4);
    CHECK_THAT(commands[0], has("-DGMX_DOUBLE=OFF -DGMX_MPI=OFF -DGMX_THREAD_MPI=ON") && !has("MPIEXEC"));
    CHECK_THAT(commands[3], has("-DGMX_DOUBLE=ON -DGMX_MPI=ON -DGMX_THREAD_MPI=OFF") && has("MPIEXEC_EXECUTABLE"));
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("bin/gmx_mpi_d") && has("lib/libgromacs_d.so"));
    CHECK(split(commands_in(gromacs_plan("mpi_only = true\ndouble_precision = false"), "configure"), '\n').size() == 1);
    CHECK(has_error(gromacs_plan("single_precision = false\ndouble_precision = false"), "invalid-parameter"));
}

TEST_CASE("GROMACS has no double precision on GPUs") {
    const std::string cuda = "dependencies = ['CUDA/12.4']\n";
    CHECK_THAT(commands_in(gromacs_plan(cuda, "icelake-a100"), "configure"),
               has("-DGMX_GPU=CUDA") && has("-DGMX_CUDA_TARGET_SM=80") && !has("-DGMX_DOUBLE=ON"));
    CHECK(has_error(gromacs_plan(cuda + "double_precision = true", "icelake-a100"), "conflicting-parameters"));
}

TEST_CASE("GROMACS takes PLUMED's patches unless the recipe says no") {
    const std::string plumed = "dependencies = ['PLUMED/2.9']\n";
    CHECK_THAT(commands_in(gromacs_plan(plumed), "configure"),
               has("plumed-patch -l") && has("plumed-patch -p -e gromacs-2024.4 -m shared"));
    CHECK_THAT(commands_in(gromacs_plan(plumed + "ignore_plumed_version_check = true"), "configure"), !has("patch -l"));
    CHECK_THAT(commands_in(gromacs_plan(plumed + "plumed = false"), "configure"), !has("plumed-patch"));
    CHECK(has_error(gromacs_plan("plumed = true"), "missing-dependency"));
}

TEST_CASE("GROMACS's extensions are built once, after the last variant") {
    const Value plan = gromacs_plan(
        "dependencies = ['Python/3.11.5']\nexts_defaultclass = 'PythonPackage'\n"
        "exts_list = [{ name = 'gmxapi', version = '0.4.2' }]");
    const Strings installs = split(commands_in(plan, "install"), '\n');
    REQUIRE(installs.size() > 4);
    CHECK(Strings(installs.begin(), installs.begin() + 4) == Strings(4, "make install"));
    CHECK_THAT(join(installs, "\n"), has("pip install"));
}

TEST_CASE("GROMACS's kernels follow --optarch") {
    const Site site;
    const std::string recipe = site.recipe("GROMACS/2024.4", "");
    const auto plan = [&](const std::string& optarch) {
        return site.explain(recipe, {"--waive=missing-blas", "--host=zen2", "--optarch=" + optarch});
    };
    CHECK(decision_on(plan("GENERIC"), "simd")["value"] == "SSE2");
    CHECK(decision_on(plan("-march=haswell -mno-avx512f"), "simd")["value"] == "AVX2_256");
    CHECK(contains(findings_in(plan("-march=bdver2")), "warning unused-optarch"));
}

TEST_CASE("each variant of a stand-in for GROMACS is tested by name, apart from the earlier ones") {
    const Site site;
    site.succeed({"install", site.recipe("GROMACS/2024.4", gromacs_stand_in(site)), "--waive=missing-blas",
                  "--report=report.json"});
    const Value suites = parse_json(read_file(site.path("report.json")))["builds"].items().at(0)["tests"]["suites"];
    REQUIRE(suites.items().size() == 2);
    CHECK(suites.items()[1]["name"] == "GROMACS (double precision, thread-MPI)");
    CHECK(suites.items()[1]["passed"].texts() == Strings{"Alone", "Built"});
    CHECK(is_file(site.installed("GROMACS/2024.4/lib/libgromacs.so")));
}

TEST_CASE("the libraries of GROMACS's earlier variants are hidden where install_libdir has put them") {
    CHECK_THAT(fields_in(gromacs_plan("\ninstall_libdir = 'lib64'"), "move", "to"),
               has("/lib64.earlier") && !has("/lib.earlier"));
}

TEST_CASE("a GROMACS that would use its own LAPACK is refused") {
    const Site site;
    const Ran ran = site.blocksmith(
        {"install", site.recipe("GROMACS/2024.4", gromacs_stand_in(site, "not found")), "--waive=missing-blas"});
    CHECK(ran.status != 0);
    CHECK_THAT(ran.all(), has("slow-linear-algebra"));
}
