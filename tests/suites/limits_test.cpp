#include "support/testing.hpp"

#include "suites/driver.hpp"

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

TEST_CASE("a suite that reports too many tests fails with that cause") {
    const TemporaryDirectory scratch;
    // A stand-in for the runner.
    const RunShell run = [&](const std::string& /*command*/, const Watch& /*watch*/) {
        std::string report = "<testsuite>";
        for (std::size_t count = 0; count <= max_cases; ++count) report += "<testcase/>";
        write_file(glob_paths(scratch.path(), "*").at(0) + "/ctest.xml", report + "</testsuite>");
        return ShellResult();
    };
    const Results results = run_suite({"large", Runner::ctest, "ctest"}, {}, scratch.path(), run);
    CHECK_THAT(join(results.problems, "\n"), has("'large' reported more than the limit of 1000000 tests"));
}
