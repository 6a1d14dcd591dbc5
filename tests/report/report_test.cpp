#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "report/reader.hpp"
#include "support/testing.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::report;
using namespace blocksmith::testing;

namespace {

Report sample() {
    BuildResult failed{.module = "solver/1.0", .file = "/r/solver-1.0.toml", .status = Status::failed, .step = "test"};
    failed.error = Error::failure("1 test failed").with_context("mesh.cpp:3: error: too coarse");
    failed.tests = {.suites = {{"unit", "ctest", {"io"}}},
                    .failed = {{"mesh", "unit", "Timeout"}},
                    .flaky = {{"net", "unit", ""}},
                    .excluded = {{"large", "Rounds differently", "on-amd"}},
                    .not_run = {{"gpu", "no GPU was found", ""}}};
    failed.probes = {{"threads", suites::ProbeStatus::passed, "2 of 2"}};
    failed.comparison = {Verdict::regression, "it builds on the base commit", {{"mesh", Verdict::regression}}};
    return {.host = {.name = "node1",
                     .origin = host::Origin::profile,
                     .os = {"Rocky Linux", "8.5", ""},
                     .cores = 8,
                     .cpu = {.arch = "x86_64", .model = "Xeon E5", .microarchitecture = "broadwell"},
                     .gpus = {{.name = "Tesla K80", .driver = "470.57"}}},
            .builds = {{.module = "zlib/1.3", .status = Status::success}, failed},
            .time = "2024-05-17T09:30:00Z",
            .author = "tester",
            .changes = {{"site/recipes", 12, "abc123", "def456"}}};
}

Report with_text_everywhere(const std::string& text) {
    Report report = sample();
    BuildResult& build = report.builds[1];
    report.author = report.host.name = report.host.cpu.model = report.changes[0].repo = build.module = build.step =
        build.comparison.why = text;
    build.tests = {.suites = {{text, "ctest", {text}}},
                   .failed = {{text, text, text}},
                   .excluded = {{text, text, text, suites::Status::failed}},
                   .not_run = {{text, text, ""}}};
    build.error.reset();
    report.environment.set("LOADEDMODULES", text);
    return report;
}

/// Python's XML parser as the judge.
std::string evaluate_on_xml(const std::string& xml, const std::string& expression) {
    const std::string script =
        "import sys, xml.etree.ElementTree as E; root = E.parse(sys.stdin.buffer).getroot(); print(" + expression + ")";
    const Captured result = capture_command({{"python3", "-c", script}, current_environment(), "", xml});
    INFO(result.errors);
    REQUIRE(result.exit.ok());
    return std::string(trim(result.output));
}

std::string refusal(const std::string& json) {
    const Error error = error_of([&] { parse_report(json, "r.json"); });
    CHECK(error.status == ExitStatus::bad_input);
    CHECK(error.position.file == "r.json");
    return error.message;
}

std::string with_builds(const std::string& builds) {
    return R"({"format": 1, "host": {"name": "n", "cores": 2, "cpu": {"arch": "x86_64"}}, "builds": )" + builds + "}";
}

}  // namespace

TEST_CASE("a report that is read keeps its host's fabrics, and passes over words of a later release") {
    Report written{.host = {.name = "node", .cpu = {.arch = "x86_64"}, .fabrics = {"infiniband"}},
                   .builds = {{.module = "a/1", .outcome = Outcome::checked}}};
    const std::string json = to_json(to_value(written));
    CHECK(to_json(to_value(parse_report(json, "r.json"))) == json);
    CHECK(parse_report(replace_all(json, "checked", "later"), "r.json").builds.at(0).outcome == Outcome::whole);
}

TEST_CASE("Markdown has the form that reviewers know and what they lacked") {
    const std::string text = to_markdown(sample());
    CHECK(text.starts_with("Test report by @tester\n\n**FAILED**\n"));
    CHECK(text.find("**SUCCESS** `zlib/1.3`") < text.find("**FAIL** `solver/1.0` from `solver-1.0.toml`"));
    for (const char* part :
         {"Build succeeded for 1 out of 2", "pull request 12 of site/recipes at commit abc123",
          "node1: Rocky Linux 8.5, x86_64, Xeon E5 (broadwell), 8 cores, 1 x Tesla K80, driver 470.57",
          "taken from a profile", "failed: `mesh` (Timeout): **regression**", "flaky: `net`",
          "excluded: `large` by rule `on-amd` (Rounds differently)", "not run: suite `gpu` (no GPU was found)",
          "probe: `threads` passed (2 of 2)", "\n  mesh.cpp:3: error: too coarse\n"})
        CHECK_THAT(text, has(part));
}

TEST_CASE("JUnit counts the build and each test") {
    const std::string xml = to_junit(sample());
    CHECK(evaluate_on_xml(xml, "root.get('tests'), root.get('failures'), root.get('skipped')") == "8 2 2");
    CHECK(evaluate_on_xml(xml, "len(root.findall('.//testcase')), len(root.findall('.//failure'))") == "8 2");
    CHECK(evaluate_on_xml(xml, "root.find('.//*[@name=\"mesh\"]/failure').get('message')") == "regression: Timeout");
}

TEST_CASE("names stay text in every form") {
    const std::string name = "<img src=x> a|b @someone `c` [d](e) \"]]>&";
    const Report report = with_text_everywhere(name);
    CHECK(evaluate_on_xml(to_junit(report), "root[1].get('name')") == name);
    for (const char* part : {"<img", "a|b", "@someone", "`c`", "[d]"}) CHECK_THAT(to_markdown(report), !has(part));
    CHECK(markdown_code("@someone") == "<code>&#64;someone</code>");
    CHECK(markdown_text("ask @someone about #12") == "ask &#64;&#8288;someone about &#35;&#8288;12");
    CHECK(markdown_text("batch_norm _x_") == "batch_norm &#95;x&#95;");

    const Report controls = with_text_everywhere("a\x1b[2J\n/close\xff\xe2\x80\xa8");
    CHECK(evaluate_on_xml(to_junit(controls), "root[1].get('name')") == R"(a\x1b[2J\n/close\xff\u2028)");
    for (const std::string& text : {to_markdown(controls), to_plain_text(controls)}) {
        for (const char* part : {"\x1b", "\n/close", "\xff"}) CHECK_THAT(text, !has(part));
    }
    CHECK(markdown_block({"```", "/close"}, "  ") == "  ````\n  ```\n  /close\n  ````\n");
}

TEST_CASE("a short form fits and keeps the failures and totals") {
    Report report = sample();
    for (int index = 0; index < 3000; ++index) {
        report.builds.back().tests.failed.push_back({std::string(200, '@') + std::to_string(index), "unit", ""});
        report.builds.insert(report.builds.end() - 1, report.builds.front());
    }
    for (const std::size_t most : {60'000, 5000}) {
        const std::string text = to_short_markdown(report, most);
        CHECK(text.size() <= most);
        for (const char* part : {"**FAIL** `solver/1.0`", "3001 out of 3002", "left out for length"})
            CHECK_THAT(text, has(part));
    }
}

TEST_CASE("a report reads back as it was written") {
    for (const Report& report : {sample(), with_text_everywhere("caf\xe9\n")})
        CHECK(to_value(parse_report(to_json(to_value(report)), "r.json")) == to_value(report));
    const Report least = parse_report(
        with_builds(R"([{"module": "a/1", "status": "success", "tests": {"passed": 7}, "later": [1]}])"), "r.json");
    CHECK(test_counts(least.builds[0]) == "7 passed");
}

TEST_CASE("what is no report is refused with the field") {
    CHECK_THAT(refusal(""), has("not JSON"));
    CHECK_THAT(refusal("[]"), has("it must be"));
    CHECK_THAT(refusal("{}"), has("lacks 'format'"));
    CHECK_THAT(refusal(R"({"format": 2})"), has("has format 2"));
    CHECK_THAT(refusal(std::string(100'000, '[')), has("nested deeper"));
    CHECK_THAT(refusal(with_builds("[null]")), has("'builds[0]' lacks 'module'"));
    CHECK_THAT(refusal(with_builds(R"([{"module": "a", "status": "ok"}])")), has("'builds[0].status' is 'ok'"));
    CHECK_THAT(refusal(with_builds(R"([{"module": "a", "status": "failed", "tests": {"failed": [{"test": 3}]}}])")),
               has("'builds[0].tests.failed[0].test' must be text"));
    CHECK_THAT(refusal(with_builds(R"([{"module": "a", "status": "failed", "tests": {"passed": -1}}])")),
               has("must be from 0"));
    CHECK_THAT(refusal(with_builds("[{\"module\": \"" + std::string(2000, 'a') + "\"}]")), has("is longer than"));
    CHECK_THAT(refusal(std::string(3'000'000, ',')), has("too large"));
    CHECK_THAT(error_of([] { read_report("/dev/zero"); }).message, has("too large"));
    CHECK(error_of([] { read_report("/no/such/report.json"); }).status == ExitStatus::bad_input);
}

TEST_CASE("only listed variables and settings are reported and secrets are blanked") {
    const Environment environment{{"DB_PASS", "hunter2-db"}, {"PLAIN", "unlisted"}, {"LOADEDMODULES", "GCC/12"}};
    Settings settings;
    settings.assign(setting::http_header_fields_urlpat, "x::X-Key: unlisted", "command line");
    settings.assign(setting::parallel, "4", "command line");
    Report report = with_text_everywhere("hunter2-db https://u:in-url@example.org/a");
    report.author = report.host.name = report.host.cpu.model = report.builds[1].step = "plain";
    describe_run(report, settings, environment);
    const std::string json = to_json(to_value(redacted(report, Redactor(environment))));
    for (const char* secret : {"hunter2", "in-url", "unlisted"}) CHECK_THAT(json, !has(secret));
    CHECK(report.environment["LOADEDMODULES"] == "GCC/12");
    CHECK(report.settings["parallel"] == "4");
}
