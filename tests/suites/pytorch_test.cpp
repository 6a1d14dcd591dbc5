// With the real unittest and pytest, under a stand-in for run_test.py.

#include "suites/following.hpp"
#include "suites/project.hpp"

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/generators/catch_generators.hpp>
#endif

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

namespace {

struct TorchProject : Project {
    TorchProject() {
        write_file(root / "test/run_test.py", read_file(source_path("tests/fixtures/run_test.py")));
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1";
    }

    /// Each test is a name and one line of Python, and leaves its name in the file "ran".
    void add_file(const std::string& name, const Dict& tests, const std::string& first = "") const {
        std::string text = "import os, subprocess, sys, time, unittest\n" + first + "\nclass T(unittest.TestCase):\n";
        for (const auto& [test, code] : tests) {
            text += join({"  def ", test, "(self):\n    open('", root / "ran", "', 'a').write('", test, " ')\n    ",
                          code.as_text(), "\n"},
                         "");
        }
        write_file(root / ("test/" + name + ".py"), text + "if __name__ == '__main__': unittest.main()\n");
    }

    Strings take_ran() const {
        Strings names = split_words(read_file(root / "ran"));
        write_file(root / "ran", "");
        return names;
    }
};

Suite torch_suite(const std::string& options = "") {
    return {"s", Runner::pytorch, "cd test && A=1 /usr/bin/python3 run_test.py " + options};
}

std::string detail_of(const Results& results, const std::string& test) {
    for (const FailedTest& failed : results.failed) {
        if (failed.test == test) return failed.detail;
    }
    return "(it has not failed)";
}

}  // namespace

TEST_CASE("a crash in one of PyTorch's tests costs only that test, and an unimportable file has failed") {
    const std::string options = GENERATE("", "--pytest");
    TorchProject project;
    project.add_file("nn/test_one", {{"test_a", "pass"},
                                     {"test_b", "os.abort()"},
                                     {"test_c", "self.assertEqual(1, 2)"},
                                     {"test_d", "self.skipTest('no GPU')"},
                                     {"test_e", "assert False"},
                                     {"test_f", "sys.stdout.write('test_g ... FAIL')"}});
    project.add_file("test_two", {{"test_a", "pass"}}, "import absent");
    project.add_file("test_three", {{"test_a", "pass"}}, "import absent");
    const Results results = project.run(
        torch_suite(options),
        {.exclusions = {{"nn/test_one::T::test_e", "w", "r"}, {"test_th*", "w", "r"}}, .own = {.other = 10}});
    CHECK(results.suites.at(0).passed == Strings{"nn/test_one::T::test_a", "nn/test_one::T::test_f"});
    CHECK(tests_of(results.failed) == Strings{"nn/test_one::T::test_b", "nn/test_one::T::test_c", "test_two"});
    CHECK_THAT(detail_of(results, "nn/test_one::T::test_b"), has("SIGABRT"));
    CHECK_THAT(detail_of(results, "test_two"), has("No module named 'absent'"));
    CHECK(tests_of(results.excluded) == Strings{"nn/test_one::T::test_e", "test_three"});
    CHECK(results.not_run.at(0).why == "no GPU");
    CHECK(project.take_ran() == Strings{"test_a", "test_b", "test_c", "test_d", "test_f"});
    CHECK(results.charged == 2);  // the allowance for failed tests covers no crash
}

TEST_CASE("a test of PyTorch's that hangs is ended with what it has started") {
    TorchProject project;
    project.add_file("test_one",
                     {{"test_a", "open('pid', 'w').write(str(subprocess.Popen(['sleep', '99']).pid)); time.sleep(99)"},
                      {"test_b", "assert not os.path.exists('/proc/%s/cwd' % open('pid').read())"}});
    const Results results = project.run(torch_suite(), {.own = {.crashes = 1}, .time_limit_seconds = 3});
    CHECK(detail_of(results, "test_one::T::test_a") == timed_out);
    CHECK(results.suites.at(0).passed == Strings{"test_one::T::test_b"});
    CHECK_THAT(project.log, has("in test_a"));
    CHECK(results.ok());
}

TEST_CASE("PyTorch's fixtures and subtests can fail, and what a test runs itself is not counted") {
    TorchProject project;
    project.add_file(
        "test_one",
        {{"test_inner", "unittest.main(argv=['x', 'T.test_sub'], exit=False)"},
         {"test_sub", "with self.subTest(): assert False"}},
        "class U(unittest.TestCase):\n  setUpClass = classmethod(lambda _: 1 / 0)\n  def test_a(self): pass");
    project.add_file("test_two", {{"test_site", "assert sys.was_customized"}},
                     "import atexit; atexit.register(os.abort)");
    write_file(project.root / "site/sitecustomize.py", "import sys; sys.was_customized = True");
    project.environment["PYTHONPATH"] = project.root / "site";
    project.add_file("test_unavailable", {{"test_a", "pass"}}, "sys.exit()");
    const Results results = project.run(torch_suite());
    CHECK(tests_of(results.not_run) == Strings{"test_unavailable"});
    CHECK(results.suites.at(0).passed == Strings{"test_one::T::test_inner", "test_two::T::test_site"});
    CHECK(tests_of(results.failed) == Strings{"test_one::T::test_sub", "test_one::U", "test_two"});
}

TEST_CASE("PyTorch's tests are retried, run although excluded, resumed and split") {
    TorchProject project;
    project.add_file("test_one",
                     {{"test_a", "pass"}, {"test_b", "assert os.path.exists('second') or os.mkdir('second')"}});
    project.add_file("test_two", {{"test_c", "pass"}});
    Policy policy;
    SECTION("retried") {
        policy.exclusions = {{"test_two", "w", "r"}};
        policy.retry_failed = policy.run_excluded = true;
        const Results results = project.run(torch_suite(), policy);
        CHECK(tests_of(results.flaky) == Strings{"test_one::T::test_b"});
        CHECK(results.excluded.at(0).outcome == Status::passed);
        CHECK(project.take_ran() == Strings{"test_a", "test_b", "test_b", "test_c"});
    }
    SECTION("resumed") {
        policy.keeping.directory = project.root / "kept";
        CHECK_FALSE(project.run(torch_suite(), policy).ok());
        project.take_ran();
        CHECK(project.run(torch_suite(), policy).passed() == 3);
        CHECK(project.take_ran() == Strings{"test_b"});
    }
    SECTION("split") {
        policy.keeping.directory = project.root / "kept";
        make_directories(project.root / "test/second");
        for (const Strings& share : {Strings{"test_a", "test_b"}, Strings{"test_c"}}) {
            policy.part = {policy.part.number + 1, 2};
            project.run(torch_suite(), policy);
            CHECK(project.take_ran() == share);
        }
        policy.part = {};
        write_file(project.root / "test/test_two.py", "raise Exception('a finished file is not even imported')");
        CHECK(project.run(torch_suite(), policy).passed() == 3);
        CHECK(project.take_ran().empty());
    }
}

TEST_CASE("a file of PyTorch's that has crashed after its tests runs them again") {
    TorchProject project;
    project.add_file("test_one", {{"test_a", "import atexit; atexit.register(os.abort)"}});
    const Policy policy{.keeping = {project.root / "kept"}};
    for (int round = 0; round < 2; ++round) {
        CHECK(tests_of(project.run(torch_suite(), policy).failed) == Strings{"test_one"});
        CHECK(project.take_ran() == Strings{"test_a"});
    }
}

TEST_CASE("after a kill, a file of PyTorch's runs whole again only if it has a check at its end") {
    const bool checks = GENERATE(true, false);
    TorchProject project;
    project.add_file("test_one", {{"test_a", "pass"}}, "def tearDownModule(): pass");
    project.add_file("test_two", {{"test_b", "T.left = True"}, {"test_c", "os.path.exists('go') or time.sleep(60)"}},
                     checks ? "def tearDownModule(): assert not hasattr(T, 'left')" : "");
    std::string shown;
    const Policy policy{.keeping = {project.root / "kept"},
                        .show_progress = [&](const Progress& progress) { shown = progress.text(); }};
    const RunShell run = [&](const std::string& command, const Watch& watch) -> ShellResult {
        project.shell(command, {watch.hear, [&] { return watch.is_overdue() || starts_with(shown, "2 tests"); }});
        throw Error::failure("interrupted");
    };
    REQUIRE(catch_error([&] { run_suite(torch_suite(), policy, project.root / "scratch", run); }));
    CHECK(shown == "2 tests done, 0 failed, 1 file left");
    project.take_ran();
    make_directories(project.root / "test/go");
    CHECK(tests_of(project.run(torch_suite(), policy).failed) ==
          (checks ? Strings{"test_two::tearDownModule"} : Strings()));
    CHECK(project.take_ran() == (checks ? Strings{"test_b", "test_c"} : Strings{"test_c"}));
}

TEST_CASE("that a file of PyTorch's has skipped itself is not stored while the suite runs") {
    const TemporaryDirectory folder;
    write_file(folder / "results.jsonl", R"({"event": "skipped", "test": "test_one"}
{"event": "skipped", "test": "test_one::T::test_a"}
)");
    const auto driver = pytorch_driver(torch_suite());
    const Selection all;
    Strings stored;
    Monitor(*driver, all, folder.path(), 0, {[&](const Case& test) { stored.push_back(test.name); }}).look();
    CHECK(stored == Strings{"test_one::T::test_a"});
}

TEST_CASE("a run_test.py that cannot start fails its suite") {
    TorchProject project;
    write_file(project.root / "test/run_test.py", "import torch_is_absent");
    CHECK_THAT(project.run(torch_suite()).problems.at(0), has("wrote no results"));
    CHECK_THAT(error_of([&] { project.run({"s", Runner::pytorch, "pytest"}); }).message, has("run_test.py"));
}
