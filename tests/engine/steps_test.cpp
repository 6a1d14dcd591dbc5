#include "engine/steps/probes.hpp"
#include "engine/steps/step_selection.hpp"
#include "engine/steps/variables.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

TEST_CASE("a variable lasts for its step, its unit or its package") {
    using enum action::Lifetime;
    const int one = 1, other = 2;
    Variables variables;
    variables.reset({{"PATH", "/bin"}, {"GONE", "x"}}, true);
    variables.change({action::SetVariable{{"STEP", "1", step}}}, &one);
    variables.change({action::UnsetVariable{{"GONE"}}}, &one);
    variables.change({action::PrependVariable{{"PATH", "/new", package}}}, &one);
    CHECK(variables.changed_for(&one) == Dict{{"STEP", "1"}, {"GONE", {}}, {"PATH", "/new:$PATH"}});
    variables.end_step();
    CHECK(variables.for_unit(&one) == Environment{{"PATH", "/new:/bin"}});
    CHECK(variables.for_unit(&other) == Environment{{"PATH", "/new:/bin"}, {"GONE", "x"}});

    variables.change({action::PrependVariable{{"PATH", "/own", unit}}}, &other);
    variables.change({action::PrependVariable{{"PATH", "/last", package}}}, &one);
    CHECK(variables.changed_for(&other) == Dict{{"PATH", "/last:/own:/new:$PATH"}});
    CHECK(variables.value_for("PATH", &other) == "/last:/own:/new:/bin");
    CHECK(variables.value_for("GONE", &other) == "x");
    CHECK(variables.value_for("GONE", &one).empty());
}

TEST_CASE("a transcript leaves out empty steps and repeats") {
    int told = 0;
    Transcript transcript({"waived"}, [&](const Event&) { ++told; });
    transcript.begin_step(StepName::configure, {});
    transcript.begin_step(StepName::build, {.extension = "numpy"});
    transcript.add_action({action::Say{"hello"}});
    for (int round = 0; round < 2; ++round) {
        transcript.decide("jobs", 4, "there are 4 cores", "", "engine");
        transcript.report(Severity::error, "waived", "it does not matter");
    }
    CHECK(encode(transcript.steps()) == parse_json(R"([{"name": "build", "extension": "numpy", "component": null,
        "iteration": 0, "actions": [{"kind": "say", "text": "hello"}]}])"));
    CHECK(transcript.decisions().size() == 1);
    CHECK(told == 1);
    CHECK_FALSE(transcript.error());
}

TEST_CASE("a selection ends at its last step, and adds only extensions to an install") {
    const StepSelection stopping{.last_step = StepName::install};
    CHECK_FALSE(stopping.stops_after(StepName::test));
    CHECK(stopping.stops_after(StepName::extensions));
    const StepSelection extending{.mode = StepSelection::Mode::add_extensions};
    CHECK(extending.skips(false, StepName::build));
    CHECK_FALSE(extending.skips(true, StepName::build));
    CHECK_FALSE(extending.skips(false, StepName::postproc));
}

TEST_CASE("a probe's exit status and last line are its result") {
    CHECK(probe_result("a", 0, "").status == suites::ProbeStatus::passed);
    CHECK(probe_result("a", 1, "").status == suites::ProbeStatus::failed);
    CHECK(encode(probe_result("a", 77, "looking\nno GPU\n")) ==
          Dict{{"name", "a"}, {"status", "not run"}, {"detail", "no GPU"}});
}
