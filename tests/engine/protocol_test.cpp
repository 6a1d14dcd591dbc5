#include "engine/install/protocol.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

namespace {

/// As the main process gets it from a worker that knows these secrets.
WorkerMessage across_socket(const WorkerMessage& message, const Strings& secrets = {}) {
    Redactor redactor;
    for (const std::string& secret : secrets) redactor.add_secret(secret);
    return read_message(message_line(message, redactor));
}

}  // namespace

TEST_CASE("a request reaches the worker with its job") {
    Job sent{.settings = Settings(),
             .recipe_paths = {"/r"},
             .indirect = {{.name = "zlib", .module = "zlib/1"}},
             .replace = true};
    sent.package.module = "a/1";
    sent.settings.assign(setting::parallel, "3", "test");
    sent.node.cores = 8;
    const auto [request, job] = read_request(request_line(request::Install{"/run"}, sent));
    CHECK(std::get<request::Install>(request).run_folder == "/run");
    CHECK(encode(job) == encode(sent));
    CHECK(job.indirect.at(0).module == "zlib/1");
    CHECK_THAT(error_of([] { read_request(R"({"request":"dance"})"); }).message, has("no such request"));
}

TEST_CASE("events and errors reach the main process without secrets") {
    const auto said = std::get<Event>(across_socket(Event(event::Say{"use hunter22"}), {"hunter22"}));
    CHECK(std::get<event::Say>(said).text == "use ***");
    const auto error = std::get<Error>(across_socket(Error::input("hunter22", {"a.toml", 3}), {"hunter22"}));
    CHECK(error.render() == "a.toml:3: error: ***");
    CHECK(error.status == ExitStatus::bad_input);
}

TEST_CASE("steps that are sent for printing are the text that a reply would have, without secrets") {
    const action::Run run{{"make hunter22", "/b", {{"CC", "gcc"}, {"DB_PASS", "hunter22"}}}};
    const std::vector<PlannedStep> steps{{StepName::build, {"numpy"}, {{.kind = run, .id = "make"}}},
                                         {StepName::test, {}, {{action::Run{{"true"}}}, {action::Say{"a\nb"}}}}};
    Redactor redactor;
    redactor.add_secret("hunter22");
    const std::string line = steps_line(steps, redactor);
    CHECK(line == to_json(redactor.redact(encode(steps))));
    CHECK_THAT(line, has(R"("env":{"CC":"gcc","DB_PASS":"***"},"id":"make")") && !has("hunter22"));
    CHECK(steps_line({}, redactor) == "[]");
}

TEST_CASE("a secret that is a word of the protocol breaks no message") {
    const Strings words =
        split_words("always never claim failed stopped passed test warning package files detected set_variable source");
    const auto claim = std::get<Event>(across_socket(Event(Claim{.most = 4}), words));
    CHECK(std::get<Claim>(claim).most == 4);

    const report::BuildResult result{.status = report::Status::failed,
                                     .outcome = report::Outcome::stopped,
                                     .probes = {{"gpu", suites::ProbeStatus::passed}}};
    CHECK(std::get<Value>(across_socket(encode(result), words)) == encode(result));

    const Actions actions{{action::SetVariable{{"A", "1", action::Lifetime::package}}},
                          {action::ModulePath{"PATH", "bin", action::Contents::files}},
                          {action::Fetch{"a.tar", action::Role::source}}};
    const PackagePlan plan{{.steps = {{StepName::test, {}, actions}}}, {{{Severity::warning, "a", "b"}}}};
    CHECK(encode(decode<PackagePlan>(std::get<Value>(across_socket(encode(plan), words)))) == encode(plan));
}
