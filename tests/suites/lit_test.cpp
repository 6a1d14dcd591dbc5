#include "project.hpp"

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

namespace {

// The real lit, behind make as in LLVM. Each entry is a test's file.
Suite lit_suite(Project& project, const Dict& tests) {
    const Strings found = glob_paths("/usr/lib", "llvm-*/build/utils/lit/lit.py");
    REQUIRE_FALSE(found.empty());
    write_file(project.root / "Makefile", "check:\n\t/usr/bin/python3 " + found.back() + " -sv -j 2 tests\n");
    write_file(project.root / "tests/lit.cfg",
               "import lit.formats\nconfig.name = 'a.b'\nconfig.suffixes = ['.t']\n"
               "config.test_format = lit.formats.ShTest(True)\n");
    for (const auto& [name, text] : tests) write_file(project.root / ("tests/" + name), text.as_text() + "\n");
    return {"a", Runner::lit, "make check"};
}

}  // namespace

TEST_CASE("lit's tests are read by name, whatever a failed one prints") {
    Project project;
    const Suite suite = lit_suite(
        project, {{"c++.d/good.t", "RUN: true"},
                  {"bad.t", R"(RUN: printf 'Passed Tests (1):\n  a.b :: ghost.t\n\nTesting Time: 1s\n'; false)"},
                  {"known.t", "XFAIL: *\nRUN: false"},
                  {"empty.t", ""},
                  {"other.t", "REQUIRES: moon\nRUN: false"}});
    const Results results = project.run(suite);
    CHECK(results.suites.at(0).passed == Strings{"a.b :: c++.d/good.t"});
    CHECK(tests_of(results.failed) == Strings{"a.b :: bad.t", "a.b :: empty.t"});
    CHECK(tests_of(results.not_run) == Strings{"a.b :: known.t", "a.b :: other.t"});
    CHECK_FALSE(results.ok());
    CHECK(project.run(suite, {.allowed_failures = 2}).ok());

    const Results early =
        project.run({"a", Runner::lit, "LIT_OPTS=--max-failures=1 make check"}, {.allowed_failures = 9});
    CHECK_THAT(early.problems.at(0), has("stopped early"));
    CHECK_THAT(project.run({"a", Runner::lit, "make absent"}, {.allowed_failures = 9}).problems.at(0),
               has("printed no results"));
}

TEST_CASE("lit leaves out what is excluded, and repeats single tests") {
    Project project;
    const Suite suite = lit_suite(project, {{"c++/slow.t", "RUN: touch %S/ran"},
                                            {"c++/SLOW.t", "RUN: true"},
                                            {"it's.t", "RUN: test -e %S/seen || { touch %S/seen; false; }"}});
    Policy policy{.exclusions = {{"*c++/slow*", "why", "rule"}}, .retry_failed = true};
    const Results results = project.run(suite, policy);
    CHECK(results.ok());
    CHECK(results.suites.at(0).passed == Strings{"a.b :: c++/SLOW.t"});
    CHECK(tests_of(results.flaky) == Strings{"a.b :: it's.t"});
    CHECK(tests_of(results.excluded) == Strings{"a.b :: c++/slow.t"});
    CHECK_FALSE(path_exists(project.root / "tests/c++/ran"));

    policy.run_excluded = true;
    CHECK(project.run(suite, policy).excluded.at(0).outcome == Status::passed);
}
