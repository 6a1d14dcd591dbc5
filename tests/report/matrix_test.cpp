#include "report/matrix_formats.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::report;
using namespace blocksmith::testing;

namespace {

BuildResult build_with(const Strings& failed, const Strings& passed) {
    BuildResult build{.module = "solver/2.6-foss-2023a",
                      .status = failed.empty() ? Status::success : Status::failed,
                      .step = failed.empty() ? "" : "test",
                      .tests = {.suites = {{"unit", "ctest", passed}}}};
    for (const std::string& test : failed) build.tests.failed.push_back({test, "unit"});
    return build;
}

/// Each host is "fails|passes|skips VENDOR MICROARCHITECTURE [GPU MIB]".
std::vector<Report> reports_of(const Strings& hosts, const std::string& test = "solve") {
    std::vector<Report> reports;
    for (const std::string& description : hosts) {
        const Strings words = split_words(description);
        host::Host host{.name = "node" + std::to_string(reports.size() + 1),
                        .cpu = {.arch = "x86_64", .vendor = words[1], .microarchitecture = words[2]}};
        if (words.size() > 3)
            host.gpus = {{.vendor = "nvidia", .name = "Tesla " + words[3], .memory_mib = std::stoi(words[4])}};
        const auto only_if = [&](const char* word) { return words[0] == word ? Strings{test} : Strings(); };
        reports.push_back({host, {build_with(only_if("fails"), only_if("passes"))}});
    }
    return reports;
}

Failure failure_in(const Strings& hosts, const std::string& test = "solve") {
    const std::vector<Report> reports = reports_of(hosts, test);
    const Matrix matrix = make_matrix(reports);
    REQUIRE(matrix.failures.size() == 1);
    return matrix.failures[0];
}

}  // namespace

TEST_CASE("the matrix names what separates failing from passing hosts") {
    const Failure vendor = failure_in({"fails amd zen2", "fails amd zen3", "passes intel haswell",
                                       "passes intel icelake", "passes intel icelake", "skips amd zen4"});
    CHECK(vendor.headline() == "AMD only");
    CHECK(vendor.separation.evidence == "fails on 2 of 2 AMD, passes on 3 of 3 Intel");
    CHECK_THAT(vendor.rule, has(R"(when = { name = "solver", version = "2.6", cpu.vendor = "amd" })") &&
                                has(R"(then = { exclude_tests = ["solve"] })"));

    CHECK(failure_in({"fails amd zen2", "passes amd zen3"}).headline() == "zen2 only");
    CHECK_THAT(failure_in({"fails amd zen2", "passes intel haswell"}).rule, has(R"(cpu.microarchitecture = "zen2")"));
    CHECK_THAT(
        failure_in({"fails amd zen2 K80 11441", "fails intel haswell T4 15360", "passes amd zen2 V100 32768"}).rule,
        has(R"(gpu.memory_mib = "<=15360")"));
    CHECK(failure_in({"fails amd zen2 K80 1", "passes amd zen2 V100 1", "passes intel haswell K80 1"}).headline() ==
          "only AMD and K80 together");
    CHECK(failure_in({"fails amd zen2", "fails amd zen2", "fails amd zen3", "fails amd zen3", "passes amd zen4"})
              .headline() == "zen2 and zen3 only");

    std::vector<Report> reports = reports_of({"fails amd zen2", "fails intel haswell", "passes intel icelake"});
    for (Report& report : reports) report.host.cpu.features = {"avx2"};
    reports[2].host.cpu.features.emplace_back("avx512f");
    CHECK_THAT(to_rules(make_matrix(reports)), has(R"(not.cpu.features = "avx512f")"));
}

TEST_CASE("the matrix says when the data cannot tell") {
    const Strings confounded{"fails amd zen2 K80 1", "passes intel haswell V100 1"};
    CHECK(failure_in(confounded).separation.alternatives == Strings{"K80", "zen2"});
    CHECK(failure_in(confounded, "solve_gpu").headline() == "K80 only");
    for (const Strings& hosts : {Strings{"fails amd zen2", "passes amd zen2"},
                                 Strings{"fails amd zen2", "fails intel haswell", "passes intel icelake"}}) {
        CHECK_THAT(failure_in(hosts).separation.evidence, has("cannot tell"));
        CHECK(failure_in(hosts).rule.empty());
    }
    CHECK_THAT(failure_in({"fails amd zen2", "skips intel haswell"}).separation.evidence, has("passes on none"));
    CHECK(failure_in({"fails amd zen2", "passes intel haswell"}, "*").rule.empty());

    std::vector<Report> reports = reports_of({"fails amd zen2", "passes amd zen2"});
    reports[1].host.cpu = {.arch = "x86_64"};
    CHECK(make_matrix(reports).failures.at(0).separation.label.empty());
}

TEST_CASE("the newest result counts and an earlier commit is no evidence") {
    std::vector<Report> reports = reports_of({"passes amd zen2", "fails amd zen2", "fails intel haswell"});
    reports[1].host.name = "node1";
    for (Report& report : reports) report.changes = {{"site/recipes", 12, "new"}};
    reports[0].time = "2024-05-18T00:00:00Z";
    reports[2].changes[0].commit = "old";
    const Matrix matrix = make_matrix(reports);
    REQUIRE(matrix.columns.size() == 2);
    CHECK(matrix.rows.at(0).cells[0].text() == "ok");
    CHECK(matrix.rows[0].cells[1].text() == "(FAIL 1)");
    CHECK(matrix.failures.empty());
    CHECK_FALSE(matrix.is_green());
    CHECK(make_matrix(reports, "old").failures.size() == 1);
}

TEST_CASE("names stay text in the matrix") {
    const std::string name = "<img src=x> a|b @someone \"\x1b[2J";
    std::vector<Report> reports = reports_of({"fails amd zen2", "passes intel haswell"}, name);
    reports[0].host.name = reports[0].host.cpu.vendor = reports[0].author = name;
    for (Report& report : reports) report.builds[0].module = name;
    const Matrix matrix = make_matrix(reports);
    CHECK_THAT(to_html(matrix), has("&lt;img src=x&gt; a|b @someone &quot;") && !has("<img") && !has("\x1b"));
    CHECK_THAT(to_markdown(matrix), !has("<img") && !has("a|b") && !has("@someone") && !has("\x1b"));
    CHECK_THAT(to_plain_text(matrix, 80, false), has("<img src=x>") && !has("\x1b"));
}

TEST_CASE("a wide matrix is folded to the terminal") {
    const std::vector<Report> reports = reports_of(Strings(40, "passes amd zen2"));
    const std::string text = to_plain_text(make_matrix(reports), 100, false);
    for (const std::string& line : split(text, '\n')) CHECK(line.size() <= 100);
    CHECK_THAT(text, has(" 40 node9: x86_64") && has("1 recipe on 40 hosts: 40 ok"));
}

TEST_CASE("the base commit tells regressions from old and flaky failures") {
    BuildResult head = build_with({"broken", "old", "unsteady", "added"}, {});
    head.tests.flaky = {{"retried", "unit"}};
    BuildResult base = build_with({"old"}, {"broken"});
    base.tests.flaky = {{"unsteady", "unit"}};
    const Comparison comparison = compare_with_base(head, base);
    CHECK(comparison.verdict == Verdict::regression);
    CHECK(comparison.verdict_on("broken") == Verdict::regression);
    CHECK(comparison.verdict_on("added") == Verdict::regression);
    CHECK(comparison.verdict_on("old") == Verdict::already_failing);
    CHECK(comparison.verdict_on("unsteady") == Verdict::flaky);
    CHECK(comparison.verdict_on("retried") == Verdict::flaky);

    const BuildResult unbuilt{.status = Status::failed, .step = "build"};
    CHECK(compare_with_base(head, unbuilt).verdict == Verdict::undecided);
    CHECK(compare_with_base(unbuilt, unbuilt).verdict == Verdict::already_failing);
    CHECK(compare_with_base(unbuilt, base).verdict == Verdict::regression);
    CHECK(without_base(head).verdict == Verdict::undecided);
}

TEST_CASE("a report with few fields still gives a narrow rule") {
    std::vector<Report> reports = reports_of({"fails intel haswell", "passes intel haswell"});
    reports[0].host.gpus = {{.vendor = "nvidia", .compute_capability = "3.7"}};
    reports[1].host.gpus = {{.vendor = "nvidia", .compute_capability = "7.0"}};
    for (Report& report : reports) report.builds[0].module = "solver/2020-06-01-foss-2023a";
    CHECK_THAT(make_matrix(reports).failures.at(0).rule,
               has(R"(version = "2020-06-01", gpu.compute_capability = "3.7")"));
}

TEST_CASE("a file or class that has failed as a whole does not make its tests known failures") {
    const auto rules_for = [](const std::string& runner, const std::string& test) {
        std::vector<Report> reports = reports_of({"fails amd zen2"}, test);
        reports[0].builds[0].tests.suites[0].runner = runner;
        return to_known_failures(make_matrix(reports));
    };
    CHECK_THAT(rules_for("pytorch", "test_nn"), has("No rule can name only test_nn") && !has("[[rule]]"));
    CHECK_THAT(rules_for("pytorch", "test_nn::TestNN"), !has("[[rule]]"));
    CHECK_THAT(rules_for("pytest", "tests/test_io.py"), !has("[[rule]]"));
    CHECK_THAT(rules_for("pytorch", "test_nn::TestNN::test_a"), has(R"(known_failures = ["test_nn::TestNN::test_a"])"));
    CHECK_THAT(rules_for("pytest", "test_io.py::test_a"), has(R"(known_failures = ["test_io.py::test_a"])"));
}

TEST_CASE("a known failure is for the hardware on which the test ran") {
    std::vector<Report> reports = reports_of({"fails amd zen2"});
    const host::Host other{.cpu = {.arch = "x86_64", .model = "Intel(R) Xeon(R) Gold", .microarchitecture = "icelake"},
                           .gpus = {{.vendor = "nvidia", .name = "NVIDIA A100"}}};
    reports[0].host.origin = host::Origin::detected;
    reports[0].builds[0].tests.suites[0].ran_on = {{{"gpu07", host::hardware_line(other), "1/2"}, {"solve"}, 1}};
    CHECK_THAT(to_known_failures(make_matrix(reports)),
               has(R"(cpu.microarchitecture = "icelake", gpu.name = "NVIDIA A100")") && has("Failed on gpu07") &&
                   !has("zen2"));
}
