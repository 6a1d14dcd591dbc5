#include "engine/resume/tracing_executor.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

namespace {

/// Stands in for the real one. A command prints its own text, and `false` fails.
struct StandInExecutor final : Executor {
    void begin_step(const StepStart&) override {}
    Outcome perform(const engine::Action& action, const Environment&) override {
        ran.push_back(action.shell()->command);
        Outcome outcome{.known = true, .output = ran.back()};
        if (ran.back() == "false") outcome.failure = Error::failure("it failed");
        return outcome;
    }
    std::optional<Value> look(const Look&, const Environment&) override { return answer; }
    bool stops_at_errors() const override { return true; }

    Strings ran;
    std::string answer;
};

Fingerprint print_of(const std::string& json, const Redactor& redactor = {}) {
    return Tracker(redactor).fingerprint(decode<engine::Action>(parse_json(json)));
}

}  // namespace

TEST_CASE("a later run gets the outcomes and answers of the trace") {
    const TemporaryDirectory folder;
    const std::string path = folder / "trace.jsonl";
    const Job job;
    const engine::Action make{action::Run{{"make"}}};
    StandInExecutor real;
    real.answer = "/old/gcc";
    {
        TracingExecutor first(real, job, {}, path, {{"id"}});
        first.begin_step({StepName::configure});
        first.ask(look::Which{"gcc"});
        first.perform(make, {});
        first.begin_step({StepName::build});
        first.perform({action::Run{{"false"}}}, {});
    }
    write_file(path, read_file(path) + R"({"index": 1, "act)");
    Trace trace = read_trace(path).value_or(Trace());
    REQUIRE(trace.steps.size() == 2);
    CHECK(trace.steps[0].done);
    CHECK_FALSE(trace.steps[1].actions.at(0).succeeded());

    trace.steps.pop_back();
    real.answer = "/new/gcc";
    TracingExecutor second(real, job, {}, path, trace);
    second.begin_step({StepName::configure});
    CHECK(second.ask(look::Which{"gcc"}) == "/old/gcc");
    CHECK(second.perform(make, {}).output == "make");
    second.begin_step({StepName::build});
    CHECK(second.ask(look::Which{"gcc"}) == "/new/gcc");
    CHECK(real.ran == Strings{"make", "false"});
}

TEST_CASE("a trace of another format is not read") {
    const TemporaryDirectory folder;
    write_file(folder / "trace.jsonl", "{\"id\": \"a\", \"format\": 99}\n");
    CHECK_FALSE(read_trace(folder / "trace.jsonl"));
}

TEST_CASE("actions differ by what they do, and not by their reasons or jobs") {
    const Fingerprint then = print_of(R"({"kind":"run","command":"make -j 4","env":{"CC":"gcc"},"why":"a","jobs":4})");
    const auto change_to = [&](const std::string& fields) {
        return difference(then, print_of(R"({"kind":"run",)" + fields + "}"), false);
    };
    CHECK(change_to(R"("command":"make -j 8","env":{"CC":"gcc"},"id":"b")").empty());
    CHECK(change_to(R"("command":"ninja")") == "the command `make -j 4` is now `ninja`");
    CHECK(change_to(R"("command":"make -j 4")") == "the variable CC was `gcc` and is now unset");
    CHECK_THAT(change_to(R"("command":"make -j 4","env":{"CC":"gcc"},"input":"y")"), has("has another 'input'"));
}

TEST_CASE("a trace holds a digest in place of a secret") {
    Redactor redactor;
    for (const char* secret : {"write", "hunter2"}) redactor.add_secret(secret);
    const Fingerprint then = print_of(R"({"kind":"write","path":"a","text":"hunter2"})", redactor);
    CHECK_THAT(to_json(encode(then)), !has("hunter2"));
    CHECK_THAT(difference(then, print_of(R"({"kind":"write","path":"a","text":"write"})", redactor), false),
               has("a secret of"));
}

TEST_CASE("of the numbers in a suite's variables, only those of threads and jobs may differ") {
    const auto suite_with = [](const std::string& name, const std::string& value) {
        action::Test test;
        test.shell.env.set(name, value);
        return Fingerprint{engine::Action{test}};
    };
    const auto differs = [&](const std::string& name) {
        return has_other_variables(suite_with(name, "0").action, suite_with(name, "1").action);
    };
    CHECK(differs("USE_GPU"));
    for (const char* name : {"OMP_NUM_THREADS", "TEST_JOBS", "CUDA_VISIBLE_DEVICES"}) CHECK_FALSE(differs(name));
    CHECK(difference(suite_with("USE_GPU", "0"), suite_with("USE_GPU", "1"), true) ==
          "the variable USE_GPU was `0` and is now `1`");
    CHECK(has_other_variables({action::SetVariable{{"USE_GPU", "0"}}}, {action::SetVariable{{"USE_GPU", "1"}}}));
}
