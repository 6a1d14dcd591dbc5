#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value plan_for(const std::string& module, const std::string& toolchain, const std::string& rest = "") {
    const Strings parts = split(module, '/');
    return plan_of("name = '" + parts[0] + "'\nversion = '" + parts[1] + "'\ntoolchain = '" + toolchain + "'\n" + rest);
}

std::string expected_files(const Value& plan) {
    return fields_in(plan, "expect_file", "any");
}

constexpr const char* with_mpi = "toolchainopts = { usempi = true, pic = true }\n";

}  // namespace

TEST_CASE("netCDF is told where its dependencies are") {
    const Value plan = plan_for("netCDF/4.9.2", "gompi/2023a",
                                "dependencies = ['HDF5/1.14', 'cURL/8']\nconfigopts = '-DCURL_LIBRARY:PATH=/own'");
    CHECK_THAT(commands_in(plan, "configure"),
               has("-DHDF5_HL_LIBRARY=/p/software/HDF5/1.14-gompi-2023a/lib/libhdf5_hl.so") &&
                   has("-DCURL_INCLUDE_DIR=/p/software/cURL/") && !has("libcurl.so") && !has("SZIP"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("ncgen -k netCDF-4"));
    CHECK_THAT(commands_in(plan_for("netCDF/4.9.2", "GCC/12.3.0"), "sanitycheck"), has("ncgen -k classic"));

    const std::string pnetcdf = "dependencies = ['PnetCDF/1.12']";
    CHECK_THAT(commands_in(plan_for("netCDF/4.9.2", "gompi/2023a", pnetcdf), "configure"), has("-DENABLE_PNETCDF=ON"));
    CHECK_THAT(commands_in(plan_for("netCDF/4.9.3", "gompi/2023a", pnetcdf), "configure"),
               has("-DNETCDF_ENABLE_PNETCDF=ON"));
}

TEST_CASE("the tests of a parallel netCDF count as MPI processes") {
    const std::string tested = "runtest = 'test'\n";
    const Value test = first_command(plan_for("netCDF/4.9.2", "gompi/2023a", tested + with_mpi), "test");
    CHECK(test["runner"] == "ctest");
    CHECK(test["env"]["OMPI_MCA_rmaps_base_oversubscribe"] == "1");
    CHECK(first_command(plan_for("netCDF/4.9.2", "GCC/12.3.0", tested), "test")["env"]["OMPI_ALLOW_RUN_AS_ROOT"]
              .is_none());
}

TEST_CASE("each kind of library that an iteration builds is expected") {
    const auto files = [](const char* module, const std::string& rest) {
        return expected_files(plan_for(module, "gompi/2023a", rest));
    };
    CHECK_THAT(files("netCDF/4.9.2", ""), has("libnetcdf.so") && !has("libnetcdf.a"));
    CHECK_THAT(files("netCDF/4.9.2", "build_shared_libs = false"), has("libnetcdf.a") && !has("libnetcdf.so"));
    CHECK_THAT(files("netCDF/4.9.2", "configopts = ['-DBUILD_SHARED_LIBS:BOOL=off', '-DBUILD_SHARED_LIBS=ON']"),
               has("libnetcdf.a") && has("libnetcdf.so"));
    CHECK_THAT(files("METIS/5.1.0", ""), has("libmetis.a") && !has("libmetis.so"));
    CHECK_THAT(files("METIS/5.1.0", "configopts = ['', 'shared=1']"), has("libmetis.a") && has("libmetis.so"));
    CHECK_THAT(files("ParMETIS/4.0.3", "configopts = '-DSHARED=0'"), has("libparmetis.a") && !has("libparmetis.so"));
    CHECK_THAT(files("ParMETIS/4.0.3", "configopts = '-DSHARED=1'"), has("libparmetis.so") && !has("libparmetis.a"));
}

TEST_CASE("netCDF-Fortran takes the toolchain's compiler, under EasyBuild's name too") {
    const std::string rest = std::string(with_mpi) + "easyblock = 'EB_netCDF_minus_Fortran'";
    CHECK_THAT(commands_in(plan_for("netCDF-Fortran/4.6.1", "gompi/2023a", rest), "configure"),
               has(R"(--with-pic FC="$F90" FCFLAGS="$FFLAGS")"));
    CHECK_THAT(commands_in(plan_for("netCDF-Fortran/4.6.1", "system"), "configure"), !has("FC="));
}

TEST_CASE("SCOTCH's integers and threads follow the recipe") {
    const Value usual = plan_for("SCOTCH/7.0.3", "gompi/2023a", "threadedmpi = false");
    CHECK_THAT(commands_in(usual, "build"), has("make ptesmumps") && has(R"(CFLAGS="$CFLAGS -fPIC)") &&
                                                !has("INTSIZE64") && !has("SCOTCH_PTHREAD") && !has("-j"));
    CHECK_THAT(commands_in(usual, "build"), !has("IDXSIZE64"));
    CHECK_THAT(commands_in(plan_for("SCOTCH/7.0.4", "iimpi/2023b"), "build"), has("-DIDXSIZE64"));
    CHECK(commands_in(usual, "test").empty());
    CHECK_THAT(fields_in(usual, "remove", "path"), has("/include/metis.h") && has("/include/parmetis.h"));
    CHECK_THAT(commands_in(usual, "sanitycheck"), has("'version 7.0.3'"));

    const Value wide = plan_for("SCOTCH/7.0.3", "gompi/2023a",
                                "threadedmpi = true\ntoolchainopts = { i8 = true }\nruntest = 'ptcheck'");
    for (const char* step : {"build", "test"}) CHECK_THAT(commands_in(wide, step), has("-DINTSIZE64 -DSCOTCH_PTHREAD"));
    CHECK(first_command(wide, "test")["env"]["OMPI_MCA_rmaps_base_oversubscribe"] == "1");
}

TEST_CASE("METIS is built below its top makefile") {
    const Value plan = plan_for("METIS/5.1.0", "GCC/12.3.0", "configopts = 'shared=1'");
    CHECK(commands_in(plan, "configure") ==
          "make config BUILDDIR=objects prefix=/p/software/METIS/5.1.0-GCC-12.3.0 shared=1");
    CHECK(commands_in(plan, "build") == "make -C objects -j 4");
    CHECK(commands_in(plan, "install") == "make -C objects install");
}

TEST_CASE("ParMETIS installs the METIS that it brings") {
    const Value plan = plan_for("ParMETIS/4.0.3", "gompi/2023a");
    CHECK_THAT(commands_in(plan, "configure"), has(R"(/metis/GKlib -DCMAKE_C_COMPILER="$MPICC")") && !has("OPENMP"));
    CHECK_THAT(fields_in(plan, "copy", "to"), has("/lib/libmetis.a") && has("/include/metis.h"));
    CHECK_THAT(fields_in(plan, "symlink", "path"), has("/Lib\n") && has("/lib/parmetis.h"));
    CHECK_THAT(commands_in(plan_for("ParMETIS/4.0.3", "gompi/2023a", "toolchainopts = { openmp = true }"), "configure"),
               has("-DOPENMP=ON"));
}

TEST_CASE("Armadillo links the toolchain's BLAS") {
    CHECK_THAT(commands_in(plan_for("Armadillo/12.6.2", "foss/2023a"), "configure"),
               has(R"(-DBLAS_LIBRARY:PATH="$LIBBLAS" -DLAPACK_LIBRARY:PATH="$LIBLAPACK")") && !has("ALLOW_FLEXIBLAS"));
    CHECK_THAT(commands_in(plan_for("Armadillo/12.6.2", "intel/2023a"), "configure"), has("ALLOW_FLEXIBLAS_LINUX=OFF"));
    CHECK_THAT(commands_in(plan_for("Armadillo/12.6.2", "GCC/12.3.0"), "configure"), !has("BLAS"));
}

TEST_CASE("MUMPS uses the orderings that it depends on") {
    const auto command = [](const std::string& rest) {
        return commands_in(plan_for("MUMPS/5.7.2", "foss/2023a", rest), "build");
    };
    const std::string mpi = with_mpi;
    CHECK_THAT(command(mpi + "dependencies = ['SCOTCH/7', 'METIS/5']"),
               has("'-Dpord -Dptscotch -Dmetis'") && has("/METIS/5-foss-2023a/lib -lmetis") && has("$LIBSCALAPACK"));
    CHECK_THAT(command(mpi + "dependencies = ['METIS/5', 'ParMETIS/4']"),
               has("'-Dpord -Dparmetis'") && has("LSCOTCH=''") && !has("/METIS/"));
    CHECK_THAT(command("dependencies = ['SCOTCH/7']"),
               has("'-Dpord -Dscotch'") && has("-lmpiseq") && !has("ptscotch") && !has("$MPI"));
    CHECK_THAT(command(""), has(" all "));
    CHECK_THAT(command("buildopts = 'd A=1'"), !has(" all "));
}

TEST_CASE("MUMPS starts from the makefile for its compilers, with or without MPI") {
    const Value serial = plan_for("MUMPS/5.7.2", "foss/2023a");
    CHECK_THAT(fields_in(serial, "copy", "from"), has("Makefile.debian.SEQ") && has("libseq/libmpiseq.a"));
    const Value intel = plan_for("MUMPS/5.7.2", "intel/2023a", with_mpi);
    CHECK_THAT(fields_in(intel, "copy", "from"), has("Makefile.INTEL.PAR") && !has("libmpiseq"));
    CHECK_THAT(commands_in(intel, "build"), has("-Dintel_ -nofor-main"));
}

TEST_CASE("a library that its toolchain or parameters cannot build is refused") {
    const auto [module, toolchain, rest, finding] = GENERATE(table<const char*, const char*, const char*, const char*>({
        {"SCOTCH/7.0.3", "GCC/12.3.0", "", "error missing-mpi"},
        {"SCOTCH/7.0.3", "gompi/2023a", "configopts = '--a'", "warning unused-parameter"},
        {"ParMETIS/4.0.3", "GCC/12.3.0", "", "error missing-mpi"},
        {"ParMETIS/4.0.3", "gompi/2023a", "build_shared_libs = true", "error unsupported-parameter"},
        {"MUMPS/5.7.2", "gompi/2023a", with_mpi, "error missing-blas"},
        {"MUMPS/5.7.2", "system", "", "error unknown-compiler"},
        {"MUMPS/5.7.2", "foss/2023a", "dependencies = ['ParMETIS/4']", "error conflicting-parameters"},
    }));
    CAPTURE(module, toolchain, rest);
    CHECK(contains(findings_in(plan_for(module, toolchain, rest)), finding));
}
