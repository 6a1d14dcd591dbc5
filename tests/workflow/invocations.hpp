#pragma once

#include "support/testing.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::testing {

/// A stand-in for the terminal that keeps the messages and drops the results.
struct ConsoleStandIn final : workflow::Console {
    Strings messages;

    void tell(std::string_view message) override { messages.emplace_back(message); }
    std::unique_ptr<schedule::Observer> follow_builds(std::size_t) override { throw Error::failure("it builds"); }
    void show_summary(const report::Report&, const std::string&) override {}
    void show_report(const report::Report&) override {}
    void show_transition(const cluster::Task&, const cluster::TaskStatus&) override {}
    void show_jobs(const cluster::Submission&) override {}
    void show_gathered(const report::Report&) override {}
    void show_gathered(const report::Matrix&) override {}
    std::size_t width() const override { return 80; }
};

/// An invocation with a home folder of its own.
struct TestRun {
    TemporaryDirectory home;
    std::shared_ptr<ConsoleStandIn> console = std::make_shared<ConsoleStandIn>();
    workflow::Invocation invocation{
        {}, Settings(home.path()), {{"HOME", home.path()}}, Installation(build_path("")), {}, console};

    void set(SettingKey key, const std::string& text) { invocation.settings.assign(key, text, "command line"); }
    std::string told() const { return join(console->messages, "\n"); }
};

}  // namespace blocksmith::testing
