#include "suites/project.hpp"
#include "support/bazel_workspace.hpp"

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

namespace {

const std::string odd_name = "odd (a+b)|$HOME 'c' \xc3\xa9";

void configure_cmake_project(Project& project, const std::string& generator) {
    write_file(project.root / "CMakeLists.txt", R"(
        cmake_minimum_required(VERSION 3.19)
        project(sample NONE)
        enable_testing()
        add_test(NAME passes COMMAND true)
        add_test(NAME fails COMMAND false)
        add_test(NAME fails_not COMMAND true)
        add_test(NAME once COMMAND sh -c "! mkdir ran")
        add_test(NAME skips COMMAND sh -c "exit 77")
        set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
        add_test(NAME missing COMMAND no-such-program)
        add_test(NAME [=[)" + odd_name + "]=] COMMAND false)\n");
    REQUIRE(project.shell("cmake -B build -G " + shell_quote(generator)).exit.ok());
}

void write_python_tests(const Project& project) {
    write_file(project.root / "lib/helper.py", "");
    write_file(project.root / "tests/test_a.py", R"(
import os, pytest, helper
def test_passes(): pass
def test_fails(): assert 1 == 2
def test_fails_not(): pass
def test_once():
    first = not os.path.exists("ran")
    open("ran", "w").close()
    assert not first
def test_skips(): pytest.skip("needs a GPU")
def test_crash():
    if os.environ.get("SAMPLE_CRASH"): os.abort()
@pytest.mark.parametrize("text", ["a+b", "$x 'y'"])
def test_text(text): assert text == "a+b"
)");
}

// The system's own, since another Python on the PATH would not see the system's pytest.
const Suite python_suite{"py", Runner::pytest, "PYTHONPATH=lib /usr/bin/python3 -m pytest tests"};

}  // namespace

TEST_CASE("CTest results come by name and a retry tells flaky from broken") {
    Project project;
    configure_cmake_project(project, "Unix Makefiles");
    const Results results =
        project.run({"unit", Runner::ctest, "cd build && ctest -j 2 2>&1 | tee log"}, {.retry_failed = true});
    CHECK(results.suites[0].passed == Strings{"fails_not", "passes"});
    CHECK(tests_of(results.failed) == Strings{"fails", "missing", odd_name});
    CHECK(tests_of(results.flaky) == Strings{"once"});
    CHECK(tests_of(results.not_run) == Strings{"skips"});
    CHECK(results.problems == Strings{"test suite 'unit': 3 tests failed: fails, missing, " + odd_name});
    CHECK_THAT(project.commands.back(), has("-j 1 -R"));
    CHECK(list_directory(project.root / "the $scratch").empty());
}

TEST_CASE("CTest exclusions are exact and join the command's own however CTest is called") {
    const Strings commands{
        "cd build; ctest -E 'missing|once'",
        "make -C build test ARGS=\"-E 'missing|once'\"",
        "ARGS='-E \"missing|once\"' cmake --build build --target test",
    };
    Project project;
    configure_cmake_project(project, "Unix Makefiles");
    const Exclusions exclusions{
        {"fails", "broken", "a"}, {odd_name, "odd", "a"}, {"pass*", "was broken", "b"}, {"gone", "", "c"}};
    for (const std::string& command : commands) {
        const Results results =
            project.run({"unit", Runner::ctest, command}, {.exclusions = exclusions, .run_excluded = true});
        CHECK(results.problems.empty());
        CHECK(results.suites[0].passed == Strings{"fails_not"});
        CHECK(tests_of(results.excluded) == Strings{"fails", odd_name, "passes"});
        CHECK(results.excluded[1].outcome == Status::failed);
        CHECK_THAT(project.log, has("out of 2\n"));
        CHECK(rendered(review_exclusions(results, exclusions)) ==
              "warning: the exclusion of 'gone' (rule c) is stale: it matches no test [stale-exclusion]\n"
              "note: the exclusions of rule b are no longer needed on this node: their tests passed "
              "[exclusion-not-needed]\n");
    }
}

TEST_CASE("the exclusion of a test outside the command's own filter is not stale") {
    Project project;
    const auto check = [&](const Suite& suite, const std::string& outside) {
        const Exclusions exclusions{{outside, "", "a"}, {"gone", "", "b"}};
        const Results results = project.run(suite, {.exclusions = exclusions});
        CHECK(results.ok());
        CHECK(results.passed() == 1);
        CHECK(results.excluded.empty());
        CHECK_THAT(rendered(review_exclusions(results, exclusions)), has("'gone' (rule b) is stale") && !has("rule a"));
    };
    configure_cmake_project(project, "Unix Makefiles");
    for (const char* command : {"cd build; ctest -R '^passes$'", "env -C build ctest --tests-regex '^passes$' -E fails",
                                "make -C build test ARGS='-R passes'"})
        check({"unit", Runner::ctest, command}, "fails");
    const std::string program = shell_quote(build_path("tests/googletest_sample"));
    check({"g", Runner::googletest, program + " --gtest_filter=Sample.Passes"}, "Sample.Fails");
    check({"g", Runner::googletest, "GTEST_FILTER=Sample.Passes " + program}, "Sample.Fails");
}

TEST_CASE("CTest allows a number of failures and is found behind Ninja") {
    Project project;
    configure_cmake_project(project, "Ninja");
    const Suite suite{"unit", Runner::ctest, "ninja -C build test"};
    const Results allowed = project.run(suite, {.allowed_failures = 4});
    CHECK(allowed.ok());
    CHECK(allowed.failed.size() == 4);
    CHECK_THAT(rendered(allowed.findings), has("4 tests failed"));
    CHECK_THAT(project.run(suite, {.allowed_failures = 2}).problems.at(0), has("(2 may fail)"));
    CHECK(project.run(suite, {.exclusions = {{"*", "", "all"}}}).not_run.at(0).why == "all its tests are excluded");
    CHECK_FALSE(
        project.run({"unit", Runner::ctest, "cd build; ctest --stop-on-failure"}, {.allowed_failures = 4}).ok());
    CHECK(project.run({"none", Runner::ctest, "ctest"}).not_run.at(0).why == "it found no test");
}

TEST_CASE("a CTest that writes no JUnit is read from its log") {
    Project project;
    configure_cmake_project(project, "Unix Makefiles");
    const Results results = run_suite({"unit", Runner::ctest, "cd build && ctest"}, {}, project.root / "scratch",
                                      [&](const std::string& command, const Watch&) {
                                          return project.shell(command + "; s=$?; rm ../scratch/*/*.xml; exit $s");
                                      });
    CHECK(results.suites[0].passed == Strings{"fails_not", "passes"});
    CHECK(tests_of(results.failed) == Strings{"fails", "missing", odd_name, "once"});
    CHECK(tests_of(results.not_run) == Strings{"skips"});
}

TEST_CASE("GoogleTest results exclusions and crashes") {
    Project project;
    const std::string program = shell_quote(build_path("tests/googletest_sample"));
    const Results results = project.run({"g", Runner::googletest, program}, {.retry_failed = true});
    CHECK(results.passed() == 4);
    REQUIRE(tests_of(results.failed) == Strings{"Sample.Fails"});
    CHECK_THAT(results.failed[0].detail, has("caf\xc3\xa9 <&>"));
    CHECK(tests_of(results.flaky) == Strings{"Sample.FailsOnce"});
    CHECK_THAT(results.not_run.at(0).why, has("needs a GPU"));

    project.environment["SAMPLE_CRASH"] = "1";
    CHECK_THAT(project.run({"g", Runner::googletest, program}, {.allowed_failures = 50}).problems.at(0),
               has("test suite 'g' wrote no results") && has("Crash.OnRequest"));

    const Exclusions exclusions{
        {"Sample.Fails", "", "a"}, {"Crash.*", "", "a"}, {"Small/*/1", "", "b"}, {"x-y:*", "", "c"}};
    const Results excluded = project.run({"g", Runner::googletest, program + " --gtest_filter=-*.Skips"},
                                         {.exclusions = exclusions, .run_excluded = true});
    CHECK(excluded.ok());
    CHECK(excluded.suites[0].passed == Strings{"Sample.FailsOnce", "Sample.Passes", "Small/Sized.IsPositive/0"});
    CHECK(excluded.not_run.empty());
    CHECK(tests_of(excluded.excluded) == Strings{"Crash.OnRequest", "Sample.Fails", "Small/Sized.IsPositive/1"});
    const std::string review = rendered(review_exclusions(excluded, exclusions));
    CHECK_THAT(review, has("'x-y:*' (rule c) is stale") && has("rule b are no longer") && !has("rule a"));
}

TEST_CASE("pytest results come by node id") {
    Project project;
    write_python_tests(project);
    const Results results = project.run(python_suite, {.retry_failed = true});
    CHECK(results.passed() == 4);
    CHECK(tests_of(results.failed) == Strings{"tests/test_a.py::test_fails", "tests/test_a.py::test_text[$x 'y']"});
    CHECK(results.failed.at(0).detail == "assert 1 == 2");
    CHECK(tests_of(results.flaky) == Strings{"tests/test_a.py::test_once"});
    CHECK_THAT(results.not_run.at(0).why, has("needs a GPU"));
}

TEST_CASE("a pytest test that fails while open is patched is counted") {
    Project project;
    write_file(project.root / "tests/test_a.py", R"(import json, os
from unittest import mock
def test_once():
    os.mkdir("ran") if not os.path.exists("ran") else os.mkdir("again")
    assert os.path.exists("again")
def test_patched(monkeypatch):
    monkeypatch.setattr("builtins.open", mock.mock_open())
    monkeypatch.setattr(json, "dumps", lambda *_: "")
    assert False
)");
    const Results results = project.run(python_suite, {.retry_failed = true});
    CHECK(tests_of(results.failed) == Strings{"tests/test_a.py::test_patched"});
    CHECK(tests_of(results.flaky) == Strings{"tests/test_a.py::test_once"});
    CHECK_FALSE(results.ok());
}

TEST_CASE("pytest exclusions are exact and cover files that do not import") {
    Project project;
    write_python_tests(project);
    write_file(project.root / "tests/test_b.py", "import no_such_module\n");
    const Exclusions exclusions{{"tests/test_a.py::test_fails", "", "a"},
                                {"*[$x 'y']", "", "a"},
                                {"tests/test_b.py", "", "a"},
                                {"*::test_once", "", "a"},
                                {"*::test_passes", "", "b"},
                                {"test_fails", "", "c"}};
    const Results results = project.run(python_suite, {.exclusions = exclusions, .run_excluded = true});
    CHECK(results.problems.empty());
    CHECK(results.suites[0].passed ==
          Strings{"tests/test_a.py::test_crash", "tests/test_a.py::test_fails_not", "tests/test_a.py::test_text[a+b]"});
    CHECK(results.excluded.size() == 5);
    const std::string review = rendered(review_exclusions(results, exclusions));
    CHECK_THAT(review, has("'test_fails' (rule c) is stale") && has("rule b are no longer") && !has("rule a"));
}

TEST_CASE("a pytest run that does not finish fails whatever is allowed") {
    Project project;
    write_python_tests(project);
    const Policy lenient{.allowed_failures = 50};
    const Suite stops{"py", Runner::pytest, "PYTHONPATH=lib sh -c '/usr/bin/python3 -m pytest -x tests'"};
    CHECK_THAT(project.run(stops, lenient).problems.at(0), has("stopped early"));
    project.environment["SAMPLE_CRASH"] = "1";
    CHECK_THAT(project.run(python_suite, lenient).problems.at(0),
               has("test suite 'py' ended before") && has("test_crash"));
    write_file(project.root / "tests/test_b.py", "import no_such_module\n");
    CHECK_THAT(project.run(python_suite, lenient).problems.at(0), has("could not collect") && has("tests/test_b.py"));
}

TEST_CASE("Bazel results exclusions and a stale one") {
    const BazelWorkspace workspace;
    Project project;
    project.folder = workspace.path();
    project.environment = bazel_environment();
    write_file(workspace.path() + "/a/run.sh", "#!/bin/sh\n[ $# = 1 ] && exit $1\n! mkdir \"$2\"\n", 0755);
    write_file(workspace.path() + "/a/BUILD", R"(
sh_test(name = "passes", srcs = ["run.sh"], args = ["0"])
sh_test(name = "fails", srcs = ["run.sh"], args = ["1"])
sh_test(name = "old+one", srcs = ["run.sh"], args = ["0"])
sh_test(name = "gpu", srcs = ["run.sh"], args = ["1"], tags = ["gpu"])
genrule(name = "source", outs = ["made.sh"], cmd = "false", tags = ["manual"])
sh_test(name = "unbuilt", srcs = ["made.sh"])
sh_test(name = "once", srcs = ["run.sh"], local = True, args = ["mkdir", ")" +
                                                  project.root / "ran" + "\"])\n");
    write_file(workspace.path() + "/b/c/run.sh", "#!/bin/sh\nexit 1\n", 0755);
    write_file(workspace.path() + "/b/c/BUILD", "sh_test(name = 'c', srcs = ['run.sh'])\n");

    const Suite suite{"bazel", Runner::bazel, workspace.bazel() + " test --test_tag_filters=-gpu", {"//..."}};
    const Exclusions exclusions{
        {"//b/...", "", "a"}, {"//a:old*", "", "b"}, {"//a:gone", "", "c"}, {"//no/such:test", "", "c"}};
    const Results results = project.run(suite, {.exclusions = exclusions, .retry_failed = true, .run_excluded = true});
    CHECK(results.suites[0].passed == Strings{"//a:passes"});
    CHECK(tests_of(results.failed) == Strings{"//a:fails", "//a:unbuilt"});
    CHECK(tests_of(results.flaky) == Strings{"//a:once"});
    CHECK(tests_of(results.excluded) == Strings{"//a:old+one", "//b/c:c"});
    CHECK_THAT(results.problems.at(0), has("test suite 'bazel': 2 tests failed"));
    CHECK_THAT(rendered(review_exclusions(results, exclusions)), has("'//a:gone' (rule c) is stale") &&
                                                                     has("'//no/such:test'") && has("rule b are no") &&
                                                                     !has("rule a"));

    const Suite wrong{"bazel", Runner::bazel, workspace.bazel() + " test -- //a:fails //a:typo"};
    CHECK_THAT(project.run(wrong, {.allowed_failures = 50}).problems.at(0), has("could not load its targets"));
    const Suite filtered{"bazel", Runner::bazel, suite.command + " --build_tests_only", {"//a:gpu"}};
    CHECK(project.run(filtered).not_run.at(0).why == "it found no test");
}
