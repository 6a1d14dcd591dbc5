// With the system's real Open MPI. The sources are stand-ins.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// It installs links to the system's Open MPI, and empty files for the rest.
std::string open_mpi_stand_in(const Site& site) {
    return site.archive("openmpi", {{"configure", "#!/bin/sh\necho \"prefix=${1#--prefix=}\" > config.mk\n"},
                                    {"Makefile", R"make(include config.mk
all:
check:
	@echo PASS: atomic
install:
	mkdir -p $(prefix)/bin $(prefix)/lib $(prefix)/include
	for p in mpicc mpicxx mpif90 mpifort mpirun ompi_info opal_wrapper orterun; do ln -s /usr/bin/$$p $(prefix)/bin; done
	for h in mpi mpi-ext mpi_portable_platform mpif mpif-config; do touch $(prefix)/include/$$h.h; done
	for l in mpi mpi_mpifh open-pal ompitrace open-rte; do touch $(prefix)/lib/lib$$l.so; done
)make"}}) + "modextravars = { OMPI_MCA_btl = 'self,vader', OMPI_MCA_pml = 'ob1' }\n"
            "modluafooter = 'unsetenv(\"CPATH\") unsetenv(\"LIBRARY_PATH\")'\n";
}

}  // namespace

TEST_CASE("Open MPI's install is tried with programs in C and Fortran") {
    const Site site;
    const std::string recipe = site.recipe("OpenMPI/4.1.5", open_mpi_stand_in(site));
    const auto install = [&](const std::string& option) {
        return site.blocksmith(
            {"install", recipe, "--rebuild", "--parallel=2", "--host=zen2", "--report=r.json", option});
    };
    const Ran ran = install("--mpi-tests");
    INFO(ran.all());
    REQUIRE(ran.status == 0);
    CHECK_THAT(read_file(site.path("r.json")), has("atomic") && has("C, mpif.h and the Fortran module work with 2"));

    // Each process would be alone, as with the launcher of another MPI.
    const Ran alone = install("--mpi-cmd-template=mpirun -n 1 %(cmd)s");
    CHECK(alone.status == 1);
    CHECK_THAT(alone.all(), has("did not reach 2 processes"));

    CHECK(install("--disable-mpi-tests").status == 0);
    CHECK_THAT(read_file(site.path("r.json")), has("--disable-mpi-tests was given"));
}

TEST_CASE("the module of UCX's plugins adds them to the lists of UCX itself") {
    const Site site;
    site.write("ucx/bin/ucx_info", R"(#!/bin/sh
# A stand-in.
echo '#define ucm_MODULES ""
#define uct_MODULES ":ib:cma"
#define uct_cuda_MODULES ""
#define ucx_perftest_MODULES ""'
)");
    for (const std::string name : {"UCX", "CUDA", "GDRCopy"}) {
        write_file(site.module_file(name + "/1"), "setenv('EBROOT" + to_upper(name) + "', '" + site.path("ucx") +
                                                      "')\nprepend_path('PATH', '" + site.path("ucx/bin") + "')\n");
    }
    const Value folder =
        "include ../../../config.mk\nall:\ninstall:\n\tmkdir -p $(prefix)/ucx && cd $(prefix)/ucx && "
        "touch libucm_cuda.so libuct_cuda.so libucx_perftest_cuda.so libuct_cuda_gdrcopy.so\n";
    const std::string source =
        site.archive("ucx-1", {{"configure.ac", "AC_INIT([a], [1])\necho prefix=$prefix > config.mk\n"},
                               {"src/uct/cuda/Makefile", folder},
                               {"src/ucm/cuda/Makefile", folder},
                               {"src/tools/perf/cuda/Makefile", "all:\ninstall:\n"}});
    site.succeed({"install", site.recipe("UCX-CUDA/1", source + "easyblock = 'EB_UCX_Plugins'\n"
                                                                "unrecognized_configure_options = 'ignore'\n"
                                                                "dependencies = ['UCX/1', 'CUDA/1', 'GDRCopy/1']")});
    CHECK(site.shell("module load UCX-CUDA && echo $EB_UCX_uct_MODULES $EB_UCX_uct_cuda_MODULES $UCX_MODULE_DIR")
              .output == ":ib:cma:cuda :gdrcopy " + site.installed("UCX-CUDA/1/ucx") + "\n");
}
