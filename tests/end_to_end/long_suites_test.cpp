#include "end_to_end/marked_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// A package with the tests t1 to t6, of which t2 fails and t3 skips itself. While the file `kill` exists, t4 ends
/// Blocksmith and all below it at once; while `hang` does, t5 hangs.
class SuiteSite : public MarkedSite {
public:
    explicit SuiteSite(const std::string& runner) {
        write("step", "#!/bin/bash\ncd " + shell_quote(path("")) + R"(
if [ $1 = 4 ] && [ -e kill ]; then
    rm kill; pid=$$; above=
    while [ $pid != $(cat main) ]; do
        pid=$(awk '/^PPid/ { print $2 }' /proc/$pid/status); above="$pid $above"; [ $pid -gt 1 ] || exit
    done
    kill -KILL $above; exit
fi
if [ $1 = 5 ] && [ -e hang ]; then exec sleep 60; fi
echo t$1 >> tested
case $1 in 2) [ -e mended ];; 3) exit 77;; esac
)");
        const std::string step = path("step");
        const std::string sources = archive(
            "app-1.0", {{"CMakeLists.txt", "project(app NONE)\nenable_testing()\nadd_custom_target(x ALL " +
                                               mark("compile") + ")\nforeach(n RANGE 1 6)\nadd_test(t${n} " + step +
                                               " ${n})\nendforeach()\n"
                                               "set_tests_properties(t3 PROPERTIES SKIP_RETURN_CODE 77)\n"
                                               "install(FILES CMakeLists.txt DESTINATION bin)\n"},
                        {"configure", "#!/bin/sh\n"},
                        {"Makefile", "all:\n\t" + mark("compile") + "\ninstall:\n"},
                        {"test_x.py",
                         "import pytest, subprocess\n@pytest.mark.parametrize('n', '123456')\ndef test(n):\n"
                         "    status = subprocess.call(['" +
                             step +
                             "', n])\n"
                             "    if status == 77: pytest.skip('no GPU')\n    assert status == 0\n"}});
        recipe_ =
            sources + "sanity_check_paths = { files = [], dirs = ['bin'] }\nparallel = 1\n" +
            (runner == "ctest" ? "easyblock = 'CMakeMake'\nruntest = true\ninstall_cmd = 'cmake --install .'\n"
                               : "easyblock = 'ConfigureMake'\ntest_runner = 'pytest'\n"
                                 "test_cmd = '/usr/bin/python3 -m pytest'\n"
                                 "install_cmd = 'mkdir -p %(installdir)s/bin; cp test_x.py %(installdir)s/bin'\n");
    }

    std::string package(const std::string& more = {}) const { return recipe("app/1.0", recipe_ + more); }

    /// Since the last call.
    std::string tested() const {
        std::string names = join(split_words(try_read_file(path("tested")).value_or("")), " ");
        remove_tree(path("tested"));
        return names;
    }

    /// Of report.json, without what differs between any two runs.
    std::string reported_tests() const {
        Value tests = parse_json(read_file(path("report.json")))["builds"].items().at(0)["tests"];
        for (Value& suite : tests.as_dict().find("suites")->as_list()) suite.as_dict().erase("seconds");
        return to_pretty_json(tests);
    }

private:
    std::string recipe_;
};

}  // namespace

TEST_CASE("a suite that is killed half way runs no test twice, and has the report of an unbroken run") {
    const std::string runner = GENERATE("ctest", "pytest");
    INFO(runner);
    const SuiteSite site(runner);
    const std::string app = site.package();
    site.fails({"install", app, "--report=report.json"});
    const std::string unbroken = site.reported_tests();
    CHECK(site.tested() == "t1 t2 t3 t4 t5 t6");

    site.write("kill", "");
    site.shell("echo $$ > main; exec " + site.command_line({"install", app}));
    CHECK(site.tested() == "t1 t2 t3");
    site.ran();
    CHECK_THAT(site.fails({"install", app, "--resume", "--report=report.json"}).errors,
               has("has the results of 3 tests already"));
    CHECK(site.tested() == "t4 t5 t6");
    CHECK(site.reported_tests() == unbroken);

    site.write("known.toml",
               "[[rule]]\nid = 'two'\nwhy = 'It rounds'\nwhen = { name = 'app' }\n"
               "then = { known_failures = ['*2*'] }\n");
    CHECK_THAT(site.succeed({"install", app, "--resume", "--hooks=known.toml"}).output,
               has("tests: 4 passed, 1 known to fail, 1 skipped"));
    CHECK(site.tested() == "t2 t3");
    CHECK(site.ran().empty());
}

TEST_CASE("stored results go when the build changes") {
    const SuiteSite site("ctest");
    site.fails({"install", site.package()});
    site.tested();
    const std::string changed = site.package("buildopts = 'V=1'");
    site.fails({"install", changed, "--resume"});
    CHECK(site.tested() == "t1 t2 t3 t4 t5 t6");
    site.fails({"install", changed, "--resume"});
    CHECK(site.tested() == "t2 t3");
    REQUIRE(site.shell("sleep 0.02; touch prefix/build/app/1.0/system-system/libapp.so").status == 0);
    CHECK_THAT(site.fails({"install", changed, "--resume"}).errors, has("libapp.so is newer than its results"));
    CHECK(site.tested() == "t1 t2 t3 t4 t5 t6");
}

TEST_CASE("stored results go when a number in the test command changes") {
    const SuiteSite site("ctest");
    site.fails({"install", site.package("pretestopts = 'export USE_GPU=0 &&'")});
    site.tested();
    site.fails({"install", site.package("pretestopts = 'export USE_GPU=1 &&'"), "--resume"});
    CHECK(site.tested() == "t1 t2 t3 t4 t5 t6");
}

TEST_CASE("a test's time limit comes from a setting or a rule, and the terminal shows how far the suite is") {
    const SuiteSite site("ctest");
    const std::string app = site.package();
    site.write("hang", "");
    site.write("mended", "");
    CHECK_THAT(site.blocksmith({"install", app, "--test-time-limit=soon"}).errors, has("'soon' is not a time"));
    const std::string command = site.command_line({"install", app, "--test-time-limit=2s"});
    const Ran shown = site.shell("TERM=xterm script -qec " + shell_quote("stty cols 120; " + command) + " /dev/null");
    CHECK(shown.status == 1);
    CHECK_THAT(shown.output, has("4 tests done, 0 failed, 2 left") && has("failed: t5 (timed out)"));
    CHECK(site.tested() == "t1 t2 t3 t4 t6");

    site.write("limit.toml",
               "[[rule]]\nid = 'slow'\nwhy = 'It hangs'\nwhen = { name = 'app' }\n"
               "then = { test_time_limit_seconds = 7 }\n");
    CHECK(first_command(site.explain(app, {"--test-time-limit=2s", "--hooks=limit.toml"}), "test")["time_limit"] == 7);
}

TEST_CASE("the matrix writes known failures that replace a count, and hold only where they were seen") {
    const SuiteSite site("ctest");
    const std::string app = site.package("allowed_test_failures = 9");
    site.succeed({"install", app, "--host=icelake-a100", "--report=a100.json"});
    site.write("mended", "");
    site.succeed({"install", app, "--rebuild", "--host=zen2", "--report=zen2.json"});
    const std::string rules =
        site.succeed({"report", "matrix", "a100.json", "zen2.json", "--format=known-failures"}).output;
    CHECK_THAT(rules, has(R"(when = { name = "app", version = "==1.0", toolchain = "system", versionsuffix = "", )"
                          R"(cpu.microarchitecture = "icelake", gpu.name = "NVIDIA A100)") &&
                          has(R"(then = { known_failures = ["t2"] })") && !has("zen2"));
    site.write("known.toml", rules);
    const auto planned = [&](const std::string& host) {
        return first_command(site.explain(app, {"--hooks=known.toml", "--host=" + host}), "test");
    };
    CHECK(planned("icelake-a100")["allowed_failures"] == 0);
    CHECK(planned("cascadelake-v100")["allowed_failures"] == 9);
    CHECK(planned("cascadelake-v100")["known_failures"].is_none());

    const Strings install{
        "install",           app, "--rebuild", "--host=icelake-a100", "--hooks=known.toml", "--test-time-limit=1s",
        "--report=report.md"};
    CHECK_THAT(site.succeed(install).all(), has("fixed: t2") && has("[known-failure-fixed]"));
    remove_tree(site.path("mended"));
    site.write("hang", "");
    CHECK_THAT(site.fails(install).errors, has("1 test failed: t5 (timed out)"));
    CHECK_THAT(read_file(site.path("report.md")), has("known to fail: `t2`") && has("failed: `t5`"));
}

TEST_CASE("parts of an extension's suite see the unfinished install, and --resume only judges them") {
    MarkedSite site;
    if (site.shell("unshare -rm true").status != 0) return skip("no mount namespaces here");
    site.write("CTestTestfile.cmake", "add_test(one " + site.mark("one") + ")\nadd_test(two " + site.mark("two") +
                                          ")\nadd_test(sees test -e " + site.installed("app/1.0/bin/first") + ")\n");
    site.sources("first");
    site.sources("last");
    const std::string app = site.recipe("app/1.0", R"(easyblock = 'Bundle'
exts_defaultclass = 'ConfigureMake'
exts_filter = ['test -e %(installdir)s/bin/%(ext_name)s', '']
sanity_check_paths = { files = ['bin/last'], dirs = [] }
exts_list = [
    { name = 'first', version = '1.0', runtest = 'check' },
    { name = 'last', version = '1.0', test_runner = 'ctest', test_cmd = 'ctest --test-dir )" +
                                                       site.path("") + "' },\n]");
    CHECK_THAT(site.fails({"install", app, "--test-part=1/2"}).errors, has("no build waits for its tests"));
    CHECK_THAT(site.blocksmith({"install", app, "--test-part=3/2"}).errors, has("such as 2/3"));
    CHECK_THAT(site.succeed({"install", app, "--stop-before-tests"}).all(), has("before its tests"));
    CHECK(site.ran() == "configure-first build-first test-first install-first configure-last build-last");
    CHECK_THAT(site.succeed({"install", app, "--test-part=1/2"}).output, has("tests: 2 passed"));
    CHECK_THAT(site.succeed({"install", app, "--test-part=2/2"}).output, has("tests: 1 passed"));
    CHECK(site.ran() == "one two");
    CHECK_FALSE(path_exists(site.installed("app/1.0")));
    CHECK_THAT(site.succeed({"install", app, "--resume"}).output, has("tests: 3 passed") && has("part 2/2 on "));
    CHECK(site.ran() == "install-last");
}
