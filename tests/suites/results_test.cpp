#include "suites/project.hpp"

using namespace blocksmith;
using namespace blocksmith::suites;
using namespace blocksmith::testing;

TEST_CASE("exclusions go into the part of a command that calls the runner") {
    const auto shown = [](Runner runner, const std::string& command, const std::string& test) {
        return shown_command({"s", runner, command, {"//a/..."}}, {{test, "", "r"}});
    };
    CHECK(shown(Runner::ctest, "ctest", "a.b*") == R"(ctest -E '^a\.b.*$')");
    CHECK(shown(Runner::ctest, "(cd \"a;b\" && ctest 2>&1) | tee x # ctest", "a") ==
          "(cd \"a;b\" && ctest 2>&1 -E '^a$') | tee x # ctest");
    CHECK(shown(Runner::ctest, "ctest -j $(nproc; true) -E \"$SKIP\" && rm ctest", "a") ==
          "ctest -j $(nproc; true) -E \"$SKIP\" -E \"$SKIP\"'|^a$' && rm ctest");
    CHECK(shown(Runner::googletest, "if true; then ./t --gtest_filter=A.* || cat log; fi", "A.b") ==
          "if true; then ./t --gtest_filter=A.*-A.b || cat log; fi");
    CHECK(shown(Runner::pytest, "python -m pytest; echo done", "t.py::a") ==
          "python -m pytest -p blocksmith_pytest --blocksmith-exclude=t.py::a; echo done");
    CHECK(shown(Runner::bazel, "bazel test -c opt -- //b/... > log", "//a:x") ==
          "bazel test -c opt > log --keep_going -- //a/... //b/... -//a:x");
    CHECK(shown_command({"s", Runner::ctest, "make test"}, {}) == "make test");
    CHECK(shown_command({"s", Runner::ctest, "ctest 'unclosed \\"}, {}) == "ctest 'unclosed \\");
    CHECK(error_of([] { shown_command({"s", Runner::bazel, "bazel test"}, {}); }).status == ExitStatus::bad_input);
    CHECK(runner_from_text(enum_name(Runner::googletest)) == Runner::googletest);
    CHECK_THAT(error_of([] { runner_from_text("tox"); }).suggestion, has("pytest"));
}

TEST_CASE("a plain command takes no exclusion and no allowance") {
    Project project;
    CHECK(summary_line(project.run({"check", Runner::plain, "true"})) == "passed, with no results by name");

    const Results failed = project.run({"check", Runner::plain, "exit 3"}, {.allowed_failures = 5});
    CHECK(failed.problems == Strings{"test suite 'check' failed: `exit 3` exited with status 3"});
    CHECK_THAT(rendered(failed.findings), has("cannot be counted"));

    project.commands.clear();
    const Results refused = project.run({"check", Runner::plain, "make check"}, {.exclusions = {{"a", "", "r"}}});
    CHECK_THAT(refused.problems.at(0), has("cannot exclude the test 'a' (rule r): `make check`"));
    CHECK(project.commands.empty());
}

TEST_CASE("a suite that reports nothing fails and makes no exclusion stale") {
    Project project;
    const Policy policy{.exclusions = {{"a", "", "r"}}, .allowed_failures = 50};
    for (const Runner runner : {Runner::ctest, Runner::pytest, Runner::googletest, Runner::bazel}) {
        const Results results = project.run({"s", runner, "sh -c 'kill -SEGV $$' test", {"//..."}}, policy);
        CHECK_THAT(results.problems.at(0), has("test suite 's' wrote no results"));
        CHECK(review_exclusions(results, policy.exclusions).empty());
        CHECK_FALSE(project.run({"s", runner, "true test", {"//..."}}).ok());
    }
    const Suite damaged{"s", Runner::googletest, R"(sh -c 'echo "<testsuites" > "${0#*xml:}"')"};
    CHECK_THAT(project.run(damaged).problems.at(0), has("wrote damaged results"));
}

TEST_CASE("results of several suites merge into one report") {
    const Exclusions exclusions{{"x", "slow", "r"}, {"y", "gone", "s"}};
    Results results{.suites = {{"cpu", "bazel", {"a", "b"}}},
                    .excluded = {{"x", "slow", "r", Status::passed}},
                    .matched = {exclusions[0]}};
    CHECK(review_exclusions(results, exclusions).size() == 2);
    results.merge({.suites = {{"gpu", "bazel", {"a"}}},
                   .failed = {{"c", "gpu", "timeout"}},
                   .excluded = {{"x", "slow", "r", Status::failed}},
                   .problems = {"c failed"}});
    CHECK(review_exclusions(results, exclusions).size() == 1);
    results.merge({.not_run = {{"tpu", "no TPU"}}});
    CHECK(review_exclusions(results, exclusions).empty());

    CHECK(encode(results) == parse_json(R"({"passed": 3, "failed": [{"test": "c", "suite": "gpu", "detail": "timeout"}],
        "flaky": [], "suites": [{"name": "cpu", "runner": "bazel", "passed": ["a", "b"]},
                                {"name": "gpu", "runner": "bazel", "passed": ["a"]}],
        "excluded": [{"test": "x", "why": "slow", "rule": "r", "outcome": "failed"}],
        "not_run": [{"suite": "tpu", "why": "no TPU"}], "problems": ["c failed"]})"));
    CHECK(encode(decode<Results>(encode(results))) == encode(results));
    CHECK(summary_line(results) == "3 passed, 1 failed, 1 excluded, 1 suite not run");
    CHECK(detail_lines(results) ==
          Strings{"failed: c (timeout)", "excluded: x (rule r: slow); it was run and failed", "not run: tpu (no TPU)"});
}
