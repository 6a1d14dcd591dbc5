#include "project.hpp"

#include <filesystem>

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

namespace {

// Debian keeps the test programs of the reference BLAS and LAPACK in a folder for each architecture.
std::string reference_folder(const std::string& program) {
    const Strings found = glob_paths("/usr/lib", "*/" + program);
    REQUIRE_FALSE(found.empty());
    return parent_path(found.front());
}

// LAPACK's own script, with a stand-in for each program that prints what `outputs` has under "PROGRAM INPUT".
Suite lapack_suite(Project& project, const Dict& outputs) {
    const std::string testing = project.root / "TESTING", reference = reference_folder("lapack/lapack_testing.py");
    for (const std::string& input : glob_paths(reference, "*.in"))
        write_file(join_path(testing, base_name(input)), base_name(input) + "\n");
    write_file(testing + "/stand-in", R"sh(#!/bin/sh
read -r input
echo " All tests for DGE routines passed the threshold (   10 tests run)"
test ! -e "${0##*/} $input" || . "./${0##*/} $input"
)sh",
               0777);
    for (const std::string& program : glob_paths(reference, "x*"))
        std::filesystem::create_symlink("stand-in", join_path(testing, base_name(program)));
    for (const auto& [name, script] : outputs) write_file(join_path(testing, name), script.as_text() + "\n");
    return {"LAPACK", Runner::lapack, "python3 " + shell_quote(reference + "/lapack_testing.py") + " -r -b " + testing};
}

}  // namespace

TEST_CASE("Automake's tests are named with their directories") {
    Project project;
    write_file(project.root / "configure.ac",
               "AC_INIT([a], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_CONFIG_FILES([Makefile one/Makefile two/Makefile])\n"
               "AC_OUTPUT\n");
    write_file(project.root / "Makefile.am", "SUBDIRS = one two\n");
    write_file(project.root / "one/Makefile.am", "TESTS = good bad known skips\nXFAIL_TESTS = known\n");
    write_file(project.root / "two/Makefile.am", "TESTS = good\n");
    for (const auto& [test, status] :
         Dict{{"one/good", "0"}, {"one/bad", "1"}, {"one/known", "1"}, {"one/skips", "77"}, {"two/good", "0"}})
        write_file(project.root / test, "#!/bin/sh\necho 'FAIL: noise'\nexit " + status.as_text() + "\n", 0777);
    REQUIRE(project.shell("autoreconf -i && ./configure").exit.ok());
    const Suite suite{"a", Runner::automake, "export VERBOSE=1 && make check"};

    const Results results = project.run(suite);
    CHECK(results.suites.at(0).passed == Strings{"one/good", "two/good"});
    CHECK(tests_of(results.not_run) == Strings{"one/known", "one/skips"});
    CHECK(results.problems == Strings{"test suite 'a': 1 test failed: one/bad"});

    const Results excluded = project.run(suite, {.exclusions = {{"one/b*", "why", "rule"}}});
    CHECK(excluded.ok());
    CHECK(tests_of(excluded.excluded) == Strings{"one/bad"});

    remove_tree(project.root / "two/good");
    CHECK_THAT(project.run(suite, {.allowed_failures = 5}).problems.at(0), has("could not build or run all its tests"));
}

TEST_CASE("LAPACK's numerical errors and its other errors have an allowance each") {
    Project project;
    const Suite suite =
        lapack_suite(project, {{"xeigtstd nep.in", "echo ' DHS:   12 out of  2016 tests failed to pass the threshold'"},
                               {"xeigtstz svd.in",
                                "echo ' ZBD:    3 out of  100 tests failed to pass the threshold'\n"
                                "echo ' ZCHKBD: ZBDSQR returned INFO=     1.'"}});
    const Results within = project.run(suite, {.own = {.numerical = 15, .other = 1}});
    CHECK(within.ok());
    CHECK(within.charged == 0);
    CHECK(tests_of(within.failed) == Strings{"dnep", "zsvd"});
    CHECK(contains(within.suites.at(0).passed, "stest_rfp"));
    CHECK(project.run(suite, {.own = {.numerical = 14, .other = 1}}).problems ==
          Strings{"test suite 'LAPACK': 2 tests failed: dnep, zsvd (15 numerical errors, of which 14 are allowed; "
                  "1 other errors, of which 1 are allowed)"});
    CHECK_FALSE(project.run(suite, {.own = {.numerical = 150}}).ok());
    CHECK(project.run(suite, {.allowed_failures = 1, .own = {.numerical = 150}}).ok());
    CHECK(project.run(suite, {.exclusions = {{"zsvd", "why", "rule"}}, .own = {.numerical = 12}}).ok());
}

TEST_CASE("a LAPACK program that crashes fails although the summary has no error") {
    Project project;
    const Results results = project.run(lapack_suite(project, {{"xeigtstz nep.in", "exit 139"}}));
    CHECK_FALSE(results.ok());
    CHECK(tests_of(results.failed) == Strings{"znep"});
    CHECK_THAT(project.run({"LAPACK", Runner::lapack, "true"}).problems.at(0), has("printed no summary"));
}

TEST_CASE("the reference BLAS tests are named after their routines") {
    Project project;
    const std::string folder = reference_folder("blas/xblat1d");
    // They replace routines of the reference library, and the system's libblas may be another.
    const Results results = project.run(
        {"BLAS", Runner::blas,
         "B=" + folder + "; export LD_LIBRARY_PATH=$B; $B/xblat1d && $B/xdcblat1 && $B/xdcblat3 < $B/din3"});
    CHECK(results.ok());
    for (const char* name : {"DDOT", "CBLAS_DDOT", "cblas_dgemm"}) CHECK(contains(results.suites.at(0).passed, name));
}

TEST_CASE("a BLAS test that fails is found although its program succeeds") {
    Project project;
    write_file(project.root / "stand-in", R"(gcc -c a.c && printf(" ******* FATAL ERROR - only source text")
 Test of subprogram number  1             DDOT
                                       FAIL
 ******* FATAL ERROR - COMPUTED RESULT IS LESS THAN HALF ACCURATE *******
 ******* DGEMM  FAILED ON CALL NUMBER:
TEST 1/2 max:smax_zero [OK]
TEST 2/2 fork:safety [FAIL]
)");
    const Results results = project.run({"BLAS", Runner::blas, "cat stand-in"});
    CHECK(results.problems == Strings{"test suite 'BLAS': 3 tests failed: DDOT, DGEMM, fork:safety"});
    CHECK(results.suites.at(0).passed == Strings{"max:smax_zero"});
    CHECK(project.run({"BLAS", Runner::blas, "cat stand-in"}, {.own = {.other = -1}}).ok());
    CHECK_THAT(project.run({"BLAS", Runner::blas, "cat stand-in; false"}, {.allowed_failures = 9}).problems.at(0),
               has("stopped early"));
}

TEST_CASE("DejaGnu's tests are named after their files, and fail although make succeeds") {
    Project project;
    write_file(project.root / "old.sum", "FAIL: of-an-earlier-run.c\n");
    write_file(project.root / "tool.tests/all.exp",
               "pass {dg/good.c (test for errors)}\npass {dg/bad.c compilation}\nfail {dg/bad.c execution test}\n"
               "pass {dg/bad.c scan}\nunsupported dg/arm.c\nsetup_xfail *-*-*\nfail dg/known.c\n");
    const Suite suite{"GCC", Runner::dejagnu, "runtest --tool tool --srcdir . || true"};
    const Results results = project.run(suite);
    CHECK(results.suites.at(0).passed == Strings{"dg/good.c"});
    CHECK(tests_of(results.not_run) == Strings{"dg/arm.c", "dg/known.c"});
    CHECK(results.problems == Strings{"test suite 'GCC': 1 test failed: dg/bad.c"});
    CHECK(results.failed.at(0).detail == "FAIL execution test");
    CHECK(project.run(suite, {.exclusions = {{"dg/b*", "why", "rule"}}}).ok());

    write_file(project.root / "tool.tests/all.exp", "pass dg/good.c\nerror broken\n");
    CHECK_THAT(project.run(suite).problems.at(0), has("could not run all its tests"));
}

TEST_CASE("FFTW's rounds of tests are read from a stand-in for its output") {
    Project project;
    write_file(
        project.root / "stand-in",
        "echo \"         FFTW transforms passed big tests!\"\n         FFTW transforms passed basic tests!\n"
        "         FFTW threaded transforms passed a few tests!\n      MPI FFTW transforms passed 10 tests, 2 CPUs\n");
    CHECK(project.run({"FFTW", Runner::fftw, "cat stand-in"}).suites.at(0).passed ==
          Strings{"FFTW threaded transforms", "FFTW transforms", "MPI FFTW transforms, 2 CPUs"});
    CHECK_THAT(project.run({"FFTW", Runner::fftw, "cat stand-in; echo 'FAILED ./bench:  --verify ofc8'; false"})
                   .problems.at(0),
               has("wrong transform (--verify ofc8)"));
}

TEST_CASE("HPL's solves are read from a stand-in for its output") {
    Project project;
    write_file(project.root / "stand-in",
               "WR00L2L2          29     1     2     2               0.00             1.2e-02\n"
               "||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.88e-02 ...... PASSED\n"
               "WR00L2L4          30     1     1     4               0.00             1.2e-02\n"
               "||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.88e+09 ...... FAILED\n");
    const Results results = project.run({"HPL", Runner::hpl, "cat stand-in; echo End of Tests."});
    CHECK(results.suites.at(0).passed == Strings{"WR00L2L2 N=29 NB=1 2x2"});
    CHECK(results.failed.at(0).test == "WR00L2L4 N=30 NB=1 1x4");
    CHECK_THAT(project.run({"HPL", Runner::hpl, "head -2 stand-in"}).problems.at(0), has("did not come to its end"));
}

TEST_CASE("HPC Challenge's sections are read from a stand-in for its output") {
    Project project;
    const auto run = [&](const std::string& errors, const std::string& success) {
        write_file(project.root / "stand-in", "Begin of StarDGEMM section.\nNode(s) with error " + errors +
                                                  "\nBegin of HPL section.\nWR11C2R4 1000 80 2 2 0.1 1e+01\n"
                                                  "   0 tests completed and failed residual checks,\nEnd of Tests.\n"
                                                  "Begin of Summary section.\nSuccess=" +
                                                  success + "\nEnd of HPC Challenge tests.\n");
        return project.run({"HPCC", Runner::hpl, "cat stand-in"});
    };
    CHECK(run("0", "1").suites.at(0).passed == Strings{"HPL", "StarDGEMM"});
    CHECK(run("0", "1").ok());
    CHECK(run("2", "0").failed.at(0).test == "StarDGEMM");
    CHECK(run("0", "0").failed.at(0).test == "Summary");
}

TEST_CASE("testcode's tests are read from a stand-in for its output") {
    Project project;
    write_file(project.root / "stand-in",
               "pw_scf - scf.in: Passed.\npw_scf - a.in: WARNING.\npw_relax - b.in (arg(s): 1): **FAILED**.\n"
               "pw_relax - c.in: SKIPPED.\nAll done. ERROR: only 2 out of 3 tests passed\n");
    const Results results = project.run({"QE", Runner::testcode, "cat stand-in; false"});
    CHECK(results.suites.at(0).passed == Strings{"pw_scf - a.in", "pw_scf - scf.in"});
    CHECK(results.failed.at(0).test == "pw_relax - b.in (arg(s): 1)");
    CHECK_THAT(project.run({"QE", Runner::testcode, "cat stand-in; head -1 stand-in"}).problems.at(0),
               has("printed no summary"));
}
