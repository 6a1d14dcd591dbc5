#include "engine/executors/log_excerpt.hpp"
#include "engine/executors/recording_executor.hpp"
#include "engine/executors/step_limit.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

TEST_CASE("a plan changes nothing, and does not look at what the build would make") {
    const TemporaryDirectory folder;
    Job job;
    job.package = {.name = "a", .version = "1", .module = "a/1", .install_subdir = "a/1"};
    job.settings.assign(setting::prefix, folder / "site", "test");
    RecordingExecutor executor(job, {});

    CHECK_FALSE(executor.perform({action::Write{folder / "new", "text"}}, {}).known);
    CHECK(executor.ask(look::FileType{{folder / "new"}}) == look::PathType::none);
    CHECK(executor.perform({action::Extract{"/a-1.tar.gz", "/b"}}, {}).folder == "/b/<unpacked a-1.tar.gz>");
    CHECK_FALSE(executor.ask(look::FileType{{layout_of(job).build_dir + "/configure"}}));
    CHECK_FALSE(executor.ask(look::Output{"true"}));
}

TEST_CASE("a step has its own time limit, or else the general one") {
    Settings settings;
    settings.assign_items(setting::step_time_limit, {"1h", "test=2d", "fetch=none"}, "test");
    StepLimit limit(settings);
    limit.begin(StepName::build);
    CHECK_THAT(limit.message(), has("the 1h "));
    limit.begin(StepName::test);
    CHECK(limit.seconds_left() > 3600);
    limit.begin(StepName::fetch);
    CHECK(limit.seconds_left() == 0);
    settings.assign(setting::step_time_limit, "module=1h", "another");
    CHECK_THAT(error_of([&] { StepLimit{settings}; }).message, has("'module' is not a step"));
}

TEST_CASE("an excerpt has the first error, known failures and the end of the log") {
    const TemporaryDirectory folder;
    std::string filler;
    for (int line = 0; line < 20; ++line) filler += "compiling\n";
    write_file(folder / "log", filler + "a.c:1: \x1b[31m error: no\n" + filler + "out of cheese\n" + filler + "end");
    const Excerpt excerpt = excerpt_of(folder / "log", 0, {{"cheese", "mice", "a cat"}, {"wine", "", ""}});
    CHECK_THAT(join(excerpt.lines, "|"), has("...|a.c:1:  error: no|") && has("...|out of cheese|...") && has("|end"));
    REQUIRE(excerpt.known_failures.size() == 1);
    CHECK(excerpt.known_failures[0].remedy == "a cat");
}
