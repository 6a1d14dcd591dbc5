#include "easyblocks/plan_with.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("SuiteSparse gets its BLAS from make before 6, and from CMake after") {
    const Value old = plan_with("SuiteSparse/5.13.0", "foss/2022b", "dependencies = ['CMake/3.24', 'METIS/5.1.0']");
    CHECK_THAT(commands_in(old, "build"), has("AUTOCC=no make") && has("/lib/libmetis.a"));
    CHECK_THAT(commands_in(old, "install"), has("INSTALL=/p/software/SuiteSparse/") && has("BLAS=\"$LIBBLAS_MT\""));
    const std::string cmake = "builddependencies = ['CMake/3.26']\n";
    const Value recent = plan_with("SuiteSparse/7.1.0", "foss/2023a", cmake);
    CHECK_THAT(commands_in(recent, "build"), has("-DBLA_VENDOR=") && !has("AUTOCC"));
    CHECK(first_command(recent, "build")["env"]["JOBS"] == "4");
    CHECK_THAT(
        commands_in(plan_with("SuiteSparse/7.1.0", "foss/2023a", cmake + "cmake_options = '-DBLA_VENDOR=X'"), "build"),
        has("foss-2023a -DBLA_VENDOR=X\""));
}

TEST_CASE("ELPA's kernels follow the host, and OpenMP is a second library") {
    const Value plan = plan_with("ELPA/2023.05.001", "foss/2023a", with_mpi_and_openmp);
    const Strings commands = split(commands_in(plan, "configure"), '\n');
    REQUIRE(commands.size() == 2);
    CHECK_THAT(commands[0], has("--disable-openmp") && has("--enable-avx2 --disable-avx512 --disable-vsx"));
    CHECK_THAT(commands[1], has("--enable-openmp") && has("LIBS=\"$LIBSCALAPACK\""));
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("lib/libelpa_openmp.so"));

    const Value serial = plan_with("ELPA/2023.05.001", "foss/2023a", "use_avx2 = false", "icelake-a100");
    CHECK_THAT(commands_in(serial, "configure"), has("--disable-avx2 --enable-avx512") && has("--with-mpi=no"));
    CHECK_THAT(fields_in(serial, "expect_file", "any"), has("lib/libelpa_onenode.a"));
}

TEST_CASE("ELPA is built for one generation of GPUs") {
    const auto plan = [](const std::string& rest) {
        return plan_with("ELPA/2023.05.001", "foss/2023a", "dependencies = ['CUDA/12.1']\n" + rest, "icelake-a100");
    };
    CHECK_THAT(commands_in(plan(""), "configure"), has("capability=sm_80 --enable-nvidia-sm80-gpu"));
    CHECK(has_error(plan("cuda_compute_capabilities = ['8.0', '9.0']"), "invalid-parameter"));
}

TEST_CASE("Hypre expects the library of each iteration") {
    const Value plan = plan_with("Hypre/2.29.0", "foss/2023a", "configopts = ['', '--enable-shared']");
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("libHYPRE.a") && has("libHYPRE.so"));
    CHECK_THAT(commands_in(plan, "configure"), has("--with-blas-libs=") && !has("=-l"));
    CHECK(has_error(plan_with("Hypre/2.29.0", "GCC/12.3.0"), "missing-mpi"));
}

TEST_CASE("SuperLU is tested unasked, and SuperLU_DIST on several ranks") {
    const Value test = first_command(plan_with("SuperLU/6.0.1", "foss/2023a"), "test");
    CHECK(test["runner"] == "ctest");
    CHECK(test["env"]["OMPI_ALLOW_RUN_AS_ROOT"].is_none());
    const Value plan =
        plan_with("SuperLU_DIST/8.1.2", "foss/2023a", "easyblock = 'EB_SuperLU'\ndependencies = ['ParMETIS/4']");
    CHECK_THAT(commands_in(plan, "configure"), has("-DTPL_ENABLE_PARMETISLIB=ON") && has("-DBUILD_SHARED_LIBS=OFF"));
    CHECK(first_command(plan, "test")["env"]["OMPI_ALLOW_RUN_AS_ROOT"] == "1");
}

TEST_CASE("PETSc is told of each dependency, unless the recipe turns it off") {
    const Value plan = plan_with("PETSc/3.20.3", "foss/2023a",
                                 "dependencies = ['Hypre/2.29', 'Boost/1.82', 'SCOTCH/7.0.3', 'SuiteSparse/7.1.0']\n"
                                 "builddependencies = ['Bison/3']\nconfigopts = '--with-boost=0'\nshared_libs = 1");
    CHECK_THAT(commands_in(plan, "configure"),
               has("--with-hypre=1 --with-hypre-dir=/p/software/Hypre/") && has("/lib/libptesmumps.a,") &&
                   has("/lib/libspex.so") && has("--with-shared-libraries=1") && !has("boost-dir") && !has("bison"));
    CHECK(commands_in(plan, "build") == "make MAKE_NP=4");
    CHECK(commands_in(plan, "test") == "make -j 4 test");
    CHECK_THAT(plan["modulefile"].as_text(), has("setenv(\"PETSC_DIR\", root)") && !has("PETSC_ARCH"));
}

TEST_CASE("with sourceinstall, PETSc is built in its prefix") {
    const Site site;
    const Value plan = site.explain(site.recipe("PETSc/3.20.3", "sourceinstall = true\npetsc_arch = 'ours'"),
                                    {"--waive=missing-blas"});
    CHECK_FALSE(has_error(plan, "missing-parameter"));
    CHECK_THAT(commands_in(plan, "configure"), !has("--prefix"));
    CHECK(commands_in(plan, "install").empty());
    CHECK_THAT(plan["modulefile"].as_text(), has("petsc-3.20.3/ours/lib") && has("\"PETSC_ARCH\", \"ours\""));
}

TEST_CASE("SLEPc and CGAL need what they build on") {
    CHECK(has_error(plan_with("SLEPc/3.20.1", "foss/2023a"), "missing-dependency"));
    CHECK(has_error(plan_with("CGAL/4.14.3", "gompi/2022a", "dependencies = ['Boost/1.79', 'GMP/6']"),
                    "missing-dependency"));
    const Value plan = plan_with("SLEPc/3.20.1", "foss/2023a", "dependencies = ['PETSc/3.20.3', 'ELPA/2023']");
    CHECK_THAT(commands_in(plan, "configure"), has("--with-elpa=1") && !has("--with-petsc"));
    CHECK_THAT(plan["modulefile"].as_text(), has("SLEPC_DIR"));
}
