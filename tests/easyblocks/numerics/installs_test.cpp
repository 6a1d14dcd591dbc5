#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// It prints what OpenBLAS's tests would, with 344 numerical errors, and installs files of the same names.
std::string openblas_stand_in(const Site& site) {
    return site.archive("OpenBLAS", {{"Makefile", R"make(LIBPREFIX = libopenblas
OPENBLAS_INCLUDE_DIR := $(PREFIX)/include
libs netlib shared:
tests:
	@echo "TEST 1/1 threads:$$OMP_NUM_THREADS [OK]"
lapack-test:
	@echo "Testing REAL Nonsymmetric-Eigenvalue-Problem-EIG/xeigtsts < nep.in > snep.out passed: 8820"
	@echo "failing to pass the threshold: 344"
	@echo "--> ALL PRECISIONS 8820 344 (3.900%) 0 (0.000%) "
install:
	mkdir -p $(OPENBLAS_INCLUDE_DIR) $(PREFIX)/lib/pkgconfig $(PREFIX)/lib/cmake/openblas
	echo cblas_dgemm$(SYMBOLSUFFIX) $(if $(INTERFACE64),long,int) > $(OPENBLAS_INCLUDE_DIR)/cblas.h
	echo $(LIBPREFIX)$(SYMBOLSUFFIX) > $(PREFIX)/lib/cmake/openblas/OpenBLASConfig.cmake
	cd $(OPENBLAS_INCLUDE_DIR) && touch f77blas.h lapacke.h lapacke_config.h lapacke_mangling.h lapacke_utils.h openblas_config.h
	cd $(PREFIX)/lib && touch $(LIBPREFIX)$(SYMBOLSUFFIX).a $(LIBPREFIX)$(SYMBOLSUFFIX).so
	printf 'libsuffix=$(SYMBOLSUFFIX)\nName: openblas\n' > $(PREFIX)/lib/pkgconfig/openblas$(if $(INTERFACE64),64).pc
)make"}});
}

}  // namespace

TEST_CASE("OpenBLAS's allowance holds for each library and a rule widens it on Neoverse V1") {
    const Site site;
    const std::string recipe =
        site.recipe("OpenBLAS/0.3.21",
                    openblas_stand_in(site) + "run_lapack_tests = true\nmax_failing_lapack_tests_num_errors = 150");
    const Ran refused = site.blocksmith({"install", recipe, "--host=zen2"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.all(), has("1 test failed: snep (344 numerical errors, of which 150 are allowed)"));

    site.succeed({"install", recipe, "--host=neoverse-v1", "--parallel=3", "--report=report.json"});
    const Value tests = parse_json(read_file(site.path("report.json")))["builds"].items().at(0)["tests"];
    CHECK(tests["suites"].items().at(0)["passed"].texts() == Strings{"threads:3"});
    REQUIRE(tests["failed"].items().size() == 3);
    CHECK(tests["failed"].items().front()["suite"] == "LAPACK in libopenblas64_");
    CHECK(read_file(site.installed("OpenBLAS/0.3.21/lib/pkgconfig/openblas64.pc")) ==
          "libsuffix=64\nName: openblas64\n");
}

TEST_CASE("OpenBLAS's usual headers and CMake files are not those of its 64-bit libraries") {
    const Site site;
    site.succeed({"install", site.recipe("OpenBLAS/0.3.21", openblas_stand_in(site))});
    const auto text_of = [&](const std::string& file) { return read_file(site.installed("OpenBLAS/0.3.21/" + file)); };
    CHECK(text_of("include/cblas.h") == "cblas_dgemm int\n");
    CHECK(text_of("include/openblas64/cblas.h") == "cblas_dgemm long\n");
    CHECK(text_of("include/openblas64_/cblas.h") == "cblas_dgemm64_ long\n");
    CHECK(text_of("lib/cmake/openblas/OpenBLASConfig.cmake") == "libopenblas\n");
}
