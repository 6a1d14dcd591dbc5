#include "invocations.hpp"
#include "workflow/reports/collecting.hpp"
#include "workflow/reports/delivery.hpp"
#include "workflow/reports/forms.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;
using workflow::Form;

TEST_CASE("the name of a report file tells its form") {
    TestRun run;
    run.set(setting::report, run.home / "a.md");
    run.set(setting::report, run.home / "a.toml");
    const auto files = output_files(run.invocation, workflow::matrix_forms);
    CHECK(files.at(0).second == Form::markdown);
    CHECK(files.at(1).second == Form::rules);
    CHECK(error_of([&] { output_files(run.invocation, workflow::report_forms); }).message ==
          "this name must end in one of .txt, .md, .xml, .json");
    run.invocation.operands = {run.home / "a.md"};
    CHECK_THAT(error_of([&] { output_files(run.invocation, workflow::matrix_forms); }).message, has("overwrite"));
}

TEST_CASE("each file that is no report is named") {
    const TestRun run;
    for (const char* name : {"a.json", "b.json"}) write_file(run.home / name, "[");
    const Error last = error_of([&] { read_reports(workflow::report_files({run.home.path()}), run.invocation); });
    CHECK_THAT(run.told(), has("a.json"));
    CHECK_THAT(last.render(), has("b.json"));
}

TEST_CASE("a complete report names what was tested, and holds no token") {
    TestRun run;
    run.invocation.tokens = {{"GITHUB_TOKEN", "token-of-the-site"}};
    run.invocation.tested = {{"site/recipes", 12, "bbb", "aaa"}};
    report::Report report{{.name = "node1", .cpu = {.arch = "x86_64"}},
                          {{.module = "solver/1.0", .why = "it printed token-of-the-site"}}};
    complete_report(report, run.invocation);
    CHECK(report.changes.at(0).commit == "bbb");
    CHECK_THAT(report.builds.at(0).why, has("it printed") && !has("token-of-the-site"));
}
