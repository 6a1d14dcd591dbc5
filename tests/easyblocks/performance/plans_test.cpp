#include "easyblocks/plan_with.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("HPL and HPCC are built with the toolchain, and tested on four ranks") {
    const Value hpl = plan_with("HPL/2.3", "foss/2023a"), hpcc = plan_with("HPCC/1.5.0", "foss/2023a");
    CHECK_THAT(commands_in(hpl, "build"), has("LAlib=\"$LIBLAPACK_MT\"") && !has("CCNOOPT"));
    CHECK_THAT(commands_in(plan_with("HPL/2.3", "intel/2023a"), "build"), has("CCNOOPT"));
    CHECK(commands_in(hpl, "test") == "mpirun -n 4 ./xhpl");
    CHECK(first_command(hpl, "test")["runner"] == "hpl");
    CHECK_THAT(commands_in(hpcc, "build"), has("TOPdir=../../.."));
    CHECK_THAT(commands_in(hpcc, "test"), has("mpirun -n 4 ./hpcc && cat hpccoutf.txt"));
    CHECK(commands_in(plan_with("HPL/2.3", "foss/2023a", "runtest = false"), "test").empty());
    CHECK(has_error(plan_with("HPL/2.3", "gompi/2023a"), "missing-blas"));
}

TEST_CASE("HPCG is tested on request") {
    CHECK(commands_in(plan_with("HPCG/3.1", "foss/2023a"), "test").empty());
    CHECK_THAT(commands_in(plan_with("HPCG/3.1", "foss/2023a", "runtest = true"), "test"),
               has("mpirun -n 2 obj/bin/xhpcg"));
}

TEST_CASE("Score-P is told of the toolchain and of the recipe's own dependencies") {
    const Value plan = plan_with("Score-P/8.4", "gompi/2023a", "dependencies = ['OTF2/3.0.3', 'PAPI/7']");
    CHECK_THAT(commands_in(plan, "configure"), has("--with-nocross-compiler-suite=gcc --with-mpi=openmpi") &&
                                                   has("--with-otf2=/p/software/OTF2/") && has("--with-papi-lib=") &&
                                                   !has("cuda"));
    CHECK_THAT(fields_in(plan, "unset_variable", "name"), has("LDFLAGS"));
    CHECK_THAT(fields_in(plan, "edit", "path"), has("build-mpi/configure"));
    const Value intel = plan_with("Score-P/9.2", "iimpi/2025a", "toolchainopts = { oneapi = true }");
    CHECK_THAT(commands_in(intel, "configure"), has("suite=oneapi --with-mpi=intel2"));
    CHECK(fields_in(intel, "edit", "path").empty());
    CHECK_THAT(commands_in(plan_with("OTF2/3.0.3", "GCCcore/12.3.0", "easyblock = 'EB_Score_minus_P'"), "configure"),
               has("suite=gcc") && !has("--with-mpi"));
}

TEST_CASE("what a stand-in for PDT's configure installs is kept, and linked from the prefix") {
    const Site site;
    const std::string source = site.archive("pdtoolkit", {{"configure", R"sh(#!/bin/sh
cd "${1#-prefix=}" && mkdir -p include x86_64/bin x86_64/lib && ln -s x86_64 craycnl
touch include/pdb.h x86_64/bin/cparse x86_64/lib/libpdb.a
)sh"},
                                                          {"Makefile", "install:\n"}});
    site.succeed({"install", site.recipe("PDT/3.25.2", source)});
    CHECK(is_file(site.installed("PDT/3.25.2/bin/cparse")));
}
