#include "suites/following.hpp"
#include "suites/project.hpp"
#include "support/bazel_workspace.hpp"

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

namespace {

// Each sample suite has the tests a to e, which run this script with their letter. b fails, and d may hang.
constexpr const char* step_script = R"(#!/bin/sh
cd "${0%/*}"; echo $1 >> ran
if [ $1 = d ] && [ -e hangs ]; then exec sleep 60; fi
[ $1 != b ]
)";
const Strings letters{"a", "b", "c", "d", "e"};

/// `text` once for each letter, which takes the place of @. STEP is the script.
std::string for_each_letter(const Project& project, const std::string& text) {
    std::string all;
    for (const std::string& letter : letters)
        all += replace_all(replace_all(text, "@", letter), "STEP", project.root / "step");
    return all;
}

Suite sample_suite(Project& project, const std::string& runner) {
    const auto each = [&](const std::string& text) { return for_each_letter(project, text); };
    const auto write_each = [&](const std::string& name, const std::string& text) {
        for (const std::string& letter : letters) {
            write_file(project.root / replace_all(name, "@", letter),
                       replace_all(replace_all(text, "@", letter), "STEP", project.root / "step"));
        }
    };
    const auto suite = [&](const std::string& command) { return Suite{"s", runner_from_text(runner), command}; };
    write_file(project.root / "step", step_script, 0755);
    if (runner == "ctest") {
        write_file(project.root / "CTestTestfile.cmake", "add_test(other false)\n" + each("add_test(@ STEP @)\n"));
        return suite("ctest -E other --no-tests=error");
    }
    if (runner == "pytest") {
        write_file(project.root / "test_x.py", "import os\n" + each("def test_@(): assert not os.system('STEP @')\n"));
        return suite("/usr/bin/python3 -m pytest -q");
    }
    if (runner == "googletest") {
        project.environment["SAMPLE_STEP"] = project.root / "step";
        return suite(shell_quote(build_path("tests/googletest_steps")));
    }
    if (runner == "tap") {
        write_each("t/@.t", "print qq(1..1\\n), system('STEP @') ? qq(not ok\\n) : qq(ok\\n);\n");
        return suite("prove");
    }
    if (runner == "lit") {
        const Strings found = glob_paths("/usr/lib", "llvm-*/build/utils/lit/lit.py");
        REQUIRE_FALSE(found.empty());
        write_file(project.root / "t/lit.cfg",
                   "import lit.formats\nconfig.name = 'x'\nconfig.suffixes = ['.t']\n"
                   "config.test_format = lit.formats.ShTest(True)\n");
        write_each("t/@.t", "RUN: STEP @\n");
        return suite("/usr/bin/python3 " + found.back() + " -v -j 1 --order=lexical t");
    }
    if (runner == "go") {
        write_file(project.root / "go.mod", "module x\n");
        write_file(
            project.root / "x_test.go",
            "package x\nimport (\"os/exec\"; \"testing\")\n" +
                each("func Test_@(t *testing.T) { if exec.Command(\"STEP\", \"@\").Run() != nil { t.Fail() } }\n"));
        return suite("go test -vet=off -count=1 ./...");
    }
    write_file(project.root / "Cargo.toml", "[package]\nname = 'x'\nversion = '1.0.0'\n[lib]\ndoctest = false\n");
    write_file(project.root / "src/lib.rs",
               each("#[test] fn t_@() { assert!(std::process::Command::new(\"STEP\").arg(\"@\")"
                    ".status().unwrap().success()); }\n"));
    return suite("RUST_TEST_THREADS=1 cargo test --offline");
}

/// The letters of the tests that have run since the last call.
std::string take_runs(const Project& project) {
    Strings ran = split_words(try_read_file(project.root / "ran").value_or(""));
    remove_tree(project.root / "ran");
    std::sort(ran.begin(), ran.end());
    return join(ran, "");
}

/// As an interruption does, it ends the command and throws, here while d runs and once so many tests are done.
void interrupt_at_d(Project& project, const Suite& suite, Policy policy, std::size_t awaited = 0) {
    std::size_t done = 0;
    policy.show_progress = [&](const Progress& progress) { done = progress.done; };
    write_file(project.root / "hangs", "");
    const RunShell run = [&](const std::string& command, const Watch& watch) {
        const auto has_come = [&] {
            if (watch.is_overdue) watch.is_overdue();
            return done >= awaited && contains(try_read_file(project.root / "ran").value_or(""), "d");
        };
        ShellResult result = project.shell(command, {watch.hear, has_come});
        if (result.exit.timed_out) throw Error::failure("interrupted");
        return result;
    };
    REQUIRE(catch_error([&] { run_suite(suite, policy, project.root / "scratch", run); }));
    remove_tree(project.root / "hangs");
}

Value without_times(Results results) {
    for (SuiteResult& suite : results.suites) suite.seconds.clear();
    return encode(results);
}

}  // namespace

TEST_CASE("an interrupted suite goes on with the tests that have no result") {
    const std::string runner = GENERATE("ctest", "pytest", "googletest", "tap", "lit", "go", "cargo");
    INFO(runner);
    Project project;
    const Suite suite = sample_suite(project, runner);
    // Go names a package only at its end, unless its tests were listed, as they are for a time limit.
    Policy policy{.time_limit_seconds = runner == "go" ? 600.0 : 0};
    const Results unbroken = project.run(suite, policy);
    REQUIRE(unbroken.passed() == 4);
    REQUIRE(take_runs(project) == "abcde");

    policy.keeping.directory = project.root / "the $results";
    interrupt_at_d(project, suite, policy, runner == "lit" ? 3 : 0);  // it may start d before it has printed the others
    REQUIRE(take_runs(project) == "abcd");
    CHECK(to_json(without_times(project.run(suite, policy))) == to_json(without_times(unbroken)));
    const bool checks_at_end = runner == "googletest" || runner == "go";
    CHECK(take_runs(project) == (checks_at_end ? "abcde" : runner == "tap" ? "bde" : "de"));

    // A failure that has been reported gets another try.
    CHECK(to_json(without_times(project.run(suite, policy))) == to_json(without_times(unbroken)));
    CHECK(take_runs(project) == "b");
    policy.exclusions = {{unbroken.failed.at(0).test, "why", "rule"}};
    const Results excluded = project.run(suite, policy);
    CHECK(excluded.problems.empty());
    CHECK(summary_line(excluded) == "4 passed, 1 excluded");
    CHECK(take_runs(project).empty());
}

TEST_CASE("a check at pytest's end still sees what a test has left before a kill") {
    const std::string check = "if left: os._exit(9)\n";
    const std::string fixture = "@pytest.fixture(scope='session', autouse=True)\ndef leaks(request):\n";
    const std::string conftest =
        GENERATE_COPY(std::string("def pytest_sessionfinish(session):\n  if left: session.exitstatus = 1\n"),
                      "@atexit.register\ndef leaks():\n  " + check, fixture + "  yield\n  assert not left\n",
                      fixture + "  request.addfinalizer(lambda: left and 1 / 0)\n");
    INFO(conftest);
    Project project;
    const Suite suite = sample_suite(project, "pytest");
    project.environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1";
    write_file(project.root / "conftest.py",
               "import atexit, os, pytest\nleft = []\n"
               "def pytest_runtest_call(item):\n  if item.name == 'test_a': left.append(1)\n" +
                   conftest);
    Policy policy{.exclusions = {{"*_b", "why", "rule"}}};
    const Results unbroken = project.run(suite, policy);
    REQUIRE_FALSE(unbroken.ok());
    take_runs(project);
    policy.keeping.directory = project.root / "results";
    interrupt_at_d(project, suite, policy);
    CHECK(to_json(without_times(project.run(suite, policy))) == to_json(without_times(unbroken)));
}

TEST_CASE("pytest repeats only the tests whose shared fixture a kill has kept from its teardown") {
    const bool tears_down = GENERATE(true, false);
    Project project;
    const Suite suite = sample_suite(project, "pytest");
    const auto test_class = [&](const std::string& name, const std::string& own) {
        std::string text = "class " + name + "(unittest.TestCase):\n";
        if (tears_down) text += "  tearDownClass = classmethod(lambda _: None)\n";
        for (const std::string& letter : split_words(own))
            text += join({"  def test_", letter, "(self): os.system('./step ", letter, "')\n"}, "");
        return text;
    };
    write_file(project.root / "test_x.py", "import os, unittest\n" + test_class("A", "a b") + test_class("B", "c d e"));
    const Policy policy{.keeping = {project.root / "results"}};
    interrupt_at_d(project, suite, policy);
    take_runs(project);
    CHECK(project.run(suite, policy).passed() == 5);
    CHECK(take_runs(project) == (tears_down ? "cde" : "de"));
}

TEST_CASE("a program that has failed at its exit still does after a kill or a hang in a later one") {
    const std::string runner = GENERATE("go", "cargo");
    INFO(runner);
    Project project;
    Suite suite = sample_suite(project, runner);
    if (runner == "go") {
        suite.command = "go test -vet=off -count=1 -p=1 ./first .";
        write_file(project.root / "first/x_test.go",
                   "package first\nimport (\"os\"; \"testing\")\nvar left bool\n"
                   "func Test_leaks(t *testing.T) { left = true }\n"
                   "func TestMain(m *testing.M) { m.Run(); if left { os.Exit(1) } }\n");
    } else {
        write_file(project.root / "tests/later.rs", read_file(project.root / "src/lib.rs"));
        write_file(project.root / "src/lib.rs",
                   "extern \"C\" { fn atexit(handler: extern \"C\" fn()) -> i32; }\n"
                   "extern \"C\" fn fail() { std::process::abort() }\n"
                   "#[test] fn leaks() { unsafe { atexit(fail); } }\n");
    }
    Policy policy{.exclusions = {{"*_b", "why", "rule"}}};
    const Results unbroken = project.run(suite, policy);
    REQUIRE_FALSE(unbroken.ok());
    take_runs(project);
    policy.keeping.directory = project.root / "results";
    interrupt_at_d(project, suite, policy);
    CHECK(to_json(without_times(project.run(suite, policy))) == to_json(without_times(unbroken)));
    if (runner != "go") return;
    write_file(project.root / "hangs", "");
    CHECK_THAT(project.run(suite, {.allowed_failures = 2, .time_limit_seconds = 1}).problems.at(0), has("x/first"));
}

TEST_CASE("a test that hangs is named as timed out, and its suite goes on") {
    const std::string runner = GENERATE("ctest", "pytest", "googletest", "tap", "go", "cargo");
    INFO(runner);
    Project project;
    const Suite suite = sample_suite(project, runner);
    write_file(project.root / "hangs", "");
    Strings shown;
    const Results results = project.run(
        suite, {.allowed_failures = 1, .time_limit_seconds = 2, .show_progress = [&](const Progress& progress) {
                    shown.push_back(progress.text());
                }});
    CHECK(take_runs(project) == (runner == "tap" ? "abbcde" : "abcde"));
    CHECK(results.passed() == 3);
    REQUIRE(results.failed.size() == 2);
    CHECK(results.failed[1].detail == "timed out");
    CHECK_THAT(results.problems.at(0), has("2 tests failed") && has(results.failed[1].test + " (timed out)"));
    if (runner != "tap") CHECK(contains(shown, "3 tests done, 1 failed, 2 left"));
}

TEST_CASE("parts run each test once, and the whole suite then runs only what a lost one has left") {
    const std::string runner = GENERATE("ctest", "pytest", "googletest", "lit", "go", "cargo");
    INFO(runner);
    Project project;
    const Suite suite = sample_suite(project, runner);
    REQUIRE(can_split(suite));
    Policy policy{.keeping = {project.root / "results"}};
    for (const int part : {1, 3}) {
        policy.part = {part, 3};
        policy.keeping.site = {"n" + std::to_string(part), "zen2", std::to_string(part) + "/3"};
        project.run(suite, policy);
        CHECK(take_runs(project) == (part == 1 ? "ad" : "c"));
    }
    const Results whole = project.run(suite, {.keeping = {project.root / "results", {"last", "zen4"}}});
    CHECK(take_runs(project) == "be");
    CHECK(summary_line(whole) == "4 passed, 1 failed");
    CHECK_THAT(join(detail_lines(whole), "\n"), has("ran: 2 tests of s, on last: zen4\n"
                                                    "ran: 2 tests of s, part 1/3 on n1: zen2\n"
                                                    "ran: 1 test of s, part 3/3 on n3: zen2"));
}

TEST_CASE("parts are balanced by earlier times, and keep together what CTest ties") {
    Project project;
    const Suite suite = sample_suite(project, "ctest");
    const auto first_of_two = [&](const std::map<std::string, double>& seconds) {
        project.run(suite, {.part = {1, 2, seconds}});
        return take_runs(project);
    };
    CHECK(first_of_two({{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}, {"e", 9}}) == "e");
    write_file(project.root / "CTestTestfile.cmake", read_file(project.root / "CTestTestfile.cmake") +
                                                         "set_tests_properties(a PROPERTIES FIXTURES_SETUP data)\n"
                                                         "set_tests_properties(c PROPERTIES FIXTURES_REQUIRED data)\n"
                                                         "set_tests_properties(d PROPERTIES DEPENDS c)\n");
    CHECK(first_of_two({}) == "acd");
}

TEST_CASE("stored results do not hide a crash, or a failure that no test explains") {
    Project project;
    sample_suite(project, "pytest");
    Policy policy{.allowed_failures = 9, .keeping = {project.root / "results"}};
    const Suite fails_at_end{"s", Runner::pytest, "/usr/bin/python3 -m pytest -k 'test_a or test_c' && false"};
    for (int round = 0; round < 2; ++round) {
        CHECK_THAT(project.run(fails_at_end, policy).problems.at(0), has("failed outside its tests"));
        CHECK(take_runs(project) == "ac");
    }

    write_file(project.root / "test_y.py", "import os\ndef test_crash(): os.abort()\n");
    const Suite crashes{"s", Runner::pytest, "/usr/bin/python3 -m pytest"};
    policy.part = {1, 1};
    for (int round = 0; round < 2; ++round) project.run(crashes, policy);
    policy.part = {};
    CHECK_THAT(project.run(crashes, policy).problems.at(0), has("ended before its last test") && has("test_crash"));
    CHECK(take_runs(project) == "abcde");
}

TEST_CASE("a test that has crashed its program is not stored as passed") {
    Project project;
    const Suite suite = sample_suite(project, "cargo");
    write_file(project.root / "step", "#!/bin/sh\n[ $1 != d ] || kill -KILL $PPID\n", 0755);
    const Policy policy{.allowed_failures = 9, .keeping = {project.root / "results"}};
    for (int round = 0; round < 2; ++round)
        CHECK_THAT(project.run(suite, policy).problems.at(0), has("crashed") && has("1 test failed: t_d"));
}

TEST_CASE("a failure that a killed harness has not summed up is not stored as a pass") {
    Project project;
    const Suite suite = sample_suite(project, "tap");
    const Policy policy{.keeping = {project.root / "results"}};
    const std::string own = read_file(project.root / "t/d.t");
    write_file(project.root / "t/d.t", "kill 'KILL', getppid();\n");
    CHECK_FALSE(project.run(suite, policy).ok());
    write_file(project.root / "t/d.t", own);
    CHECK(tests_of(project.run(suite, policy).failed) == Strings{"t/b.t"});
}

TEST_CASE("a runner that fails after its last test runs them all again") {
    const std::string runner = GENERATE("pytest", "go");
    INFO(runner);
    Project project;
    const Suite suite = sample_suite(project, runner);
    write_file(project.root / "conftest.py",
               "import os, pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_sessionfinish(): os._exit(9)\n");
    write_file(project.root / "main_test.go",
               "package x\nimport (\"os\"; \"testing\")\nvar ran bool\n"
               "func Test_f(t *testing.T) { ran = true }\n"
               "func TestMain(m *testing.M) { m.Run(); if ran { os.Exit(1) } }\n");
    const Policy policy{.exclusions = {{"*_b", "why", "rule"}}, .keeping = {project.root / "results"}};
    for (int round = 0; round < 2; ++round) {
        CHECK_FALSE(project.run(suite, policy).ok());
        CHECK(take_runs(project) == "acde");
    }
}

TEST_CASE("a runner that was cut off after its last test runs them all again") {
    const std::string runner = GENERATE("pytest", "googletest");
    INFO(runner);
    Project project;
    const Suite suite = sample_suite(project, runner);
    const Policy policy{.keeping = {project.root / "results"}};
    const RunShell run = [&](const std::string& command, const Watch& watch) -> ShellResult {
        project.shell(command, watch);
        throw Error::failure("interrupted");
    };
    REQUIRE(catch_error([&] { run_suite(suite, policy, project.root / "scratch", run); }));
    REQUIRE(take_runs(project) == "abcde");
    CHECK(summary_line(project.run(suite, policy)) == "4 passed, 1 failed");
    CHECK(take_runs(project) == "abcde");
    project.run(suite, policy);
    CHECK(take_runs(project) == "b");
}

TEST_CASE("no result is kept of a GoogleTest program that has crashed between its tests") {
    Project project;
    write_file(project.root / "stand-in",
               "#!/bin/sh\necho '[ RUN      ] Set.one'\necho '[       OK ] Set.one (0 ms)'\nexit 139\n", 0755);
    const Results results =
        project.run({"s", Runner::googletest, "./stand-in"}, {.keeping = {project.root / "results"}});
    CHECK(results.passed() == 1);
    CHECK_FALSE(results.ok());
    CHECK_THAT(read_file(project.root / "results/whole.jsonl"), !has("Set.one"));
}

TEST_CASE("a kill among the excluded tests does not hide a failure that no test explains") {
    Project project;
    sample_suite(project, "pytest");
    const Suite suite{"s", Runner::pytest, "/usr/bin/python3 -m pytest && false"};
    Policy policy{.exclusions = {{"*_b", "why", "rule"}}, .run_excluded = true, .keeping = {project.root / "results"}};
    const RunShell run = [&](const std::string& command, const Watch& watch) {
        if (contains(command, "--blocksmith-only")) throw Error::failure("interrupted");
        return project.shell(command, watch);
    };
    REQUIRE(catch_error([&] { run_suite(suite, policy, project.root / "scratch", run); }));
    take_runs(project);
    policy.run_excluded = false;
    project.run(suite, policy);
    CHECK(take_runs(project) == "acde");
}

TEST_CASE("a pass does not replace a failure, unless the test has run again") {
    const TemporaryDirectory folder;
    const auto driver = pytest_driver({"s", Runner::pytest, "pytest"});
    const Selection all;
    Strings stored;
    Monitor monitor(*driver, all, folder.path(), 0,
                    {[&](const Case& test) { stored.push_back(enum_name(test.status)); }});
    monitor.ended({"a", Status::failed});
    monitor.ended({"a", Status::passed});
    monitor.started("a", 0);
    CHECK(stored == Strings{"failed"});
    monitor.ended({"a", Status::passed});
    CHECK(stored == Strings{"failed", "passed"});
}

TEST_CASE("after a hang, a test still runs although another of its name has passed") {
    Project project;
    const Suite suite = sample_suite(project, "cargo");
    write_file(project.root / "tests/more.rs", "#[test] fn t_a() { panic!() }\n");
    write_file(project.root / "hangs", "");
    CHECK(tests_of(project.run(suite, {.time_limit_seconds = 2}).failed) == Strings{"t_a", "t_b", "t_d"});
}

TEST_CASE("a suite goes on after its runner's own time limit") {
    const std::string runner = GENERATE("pytest", "go");
    INFO(runner);
    Project project;
    Suite suite = sample_suite(project, runner);
    if (runner == "go") suite.command = "go test -vet=off -count=1 -timeout=3s ./...";
    write_file(project.root / "hangs", "");
    // A stand-in for the two methods of pytest-timeout.
    write_file(project.root / "conftest.py", R"(import os, pytest
def pytest_runtest_setup(item):
    if item.name == 'test_b': pytest.fail('Timeout >3.0s')
    if item.name == 'test_d':
        item.config.pluginmanager.getplugin('capturemanager').suspend_global_capture()
        os.write(1, b'\n+++ Timeout +++\n')
        os._exit(1)
)");
    const Results results = project.run(suite);
    CHECK(results.passed() == 3);
    REQUIRE(results.failed.size() == 2);
    CHECK(results.failed[0].detail == (runner == "go" ? "" : "timed out"));
    CHECK(results.failed[1].detail == "timed out");
    CHECK_THAT(results.problems.at(0), has("'s': 2 tests failed"));
}

TEST_CASE("a part stores nothing for a build that was started again while it ran") {
    Project project;
    const Suite suite = sample_suite(project, "ctest");
    const Policy policy{.keeping = {project.root / "results"}, .part = {1, 2}};
    const RunShell run = [&](const std::string& command, const Watch& watch) {
        ShellResult result = project.shell(command, watch);
        if (contains(command, "--output-junit")) remove_tree(policy.keeping.directory);
        return result;
    };
    const auto error = catch_error([&] { run_suite(suite, policy, project.root / "scratch", run); });
    REQUIRE(error);
    CHECK_THAT(error->message, has("another run took over the build"));
    CHECK_FALSE(path_exists(policy.keeping.directory));
}

TEST_CASE("a result that a lost node has torn is run again") {
    Project project;
    const Suite suite = sample_suite(project, "ctest");
    const Policy policy{.keeping = {project.root / "results"}};
    project.run(suite, policy);
    take_runs(project);
    const std::string stored = read_file(project.root / "results/whole.jsonl");
    write_file(project.root / "results/whole.jsonl", stored.substr(0, stored.size() - 9) + std::string(9, '\0'));
    CHECK(summary_line(project.run(suite, policy)) == "4 passed, 1 failed");
    CHECK(take_runs(project) == "be");
}

TEST_CASE("known failures run, any other failure counts, and one that passes is fixed") {
    Project project;
    const Suite suite = sample_suite(project, "ctest");
    const Exclusions known{{"b", "why", "one"}, {"c", "why", "two"}, {"gone", "why", "two"}};
    const Results results = project.run(suite, {.retry_failed = true, .known_failures = known});
    CHECK(take_runs(project) == "abcde");
    CHECK(results.ok());
    CHECK(summary_line(results) == "4 passed, 1 known to fail, 1 fixed");
    CHECK(detail_lines(results) == Strings{"known to fail: b (rule one)", "fixed: c (rule two)"});
    CHECK(rendered(review_known_failures(results, known)) ==
          "warning: the known failure 'gone' (rule two) is stale: it matches no test [stale-known-failure]\n"
          "note: rule two names 1 test as known to fail that passed here: c [known-failure-fixed]\n");
    CHECK(project.run(suite, {.known_failures = {known[1]}}).problems == Strings{"test suite 's': 1 test failed: b"});
}

TEST_CASE("Bazel ends a test that hangs, and leaves out those that have passed") {
    const BazelWorkspace workspace;
    Project project;
    project.folder = workspace.path();
    project.environment = bazel_environment();
    write_file(project.root / "step", step_script, 0755);
    write_file(project.root / "hangs", "");
    write_file(workspace.path() + "/x/run.sh", "#!/bin/sh\nexec \"$@\"\n", 0755);
    write_file(
        workspace.path() + "/x/BUILD",
        for_each_letter(project, "sh_test(name = '@', srcs = ['run.sh'], local = True, args = ['STEP', '@'])\n"));
    const Suite suite{"s", Runner::bazel, workspace.bazel() + " test --nocache_test_results", {"//x/..."}};
    Policy policy{.time_limit_seconds = 3, .keeping = {project.root / "results"}};
    CHECK(project.run(suite, policy).problems == Strings{"test suite 's': 2 tests failed: //x:b, //x:d (timed out)"});
    CHECK(take_runs(project) == "abcde");
    remove_tree(project.root / "hangs");
    CHECK(summary_line(project.run(suite, policy)) == "4 passed, 1 failed");
    CHECK(take_runs(project) == "bd");
}
