#pragma once

#include "engine/resume/trace.hpp"
#include "engine/resume/tracker.hpp"

namespace blocksmith::engine {

/// Follows the trace of a build that waits for its tests, and hands `real` the suites that come next. Other parts do
/// the same at the same time, so it ends the build at the first action that could get in their way.
class PartExecutor final : public Executor {
public:
    PartExecutor(Executor& real, const Job& job, Redactor redactor, std::string work_dir, Trace trace);

    void begin_step(const StepStart& step) override;
    Outcome perform(const Action& action, const Environment& environment) override;
    std::optional<Value> look(const Look& look, const Environment& environment) override;
    bool acts() const override { return false; }
    bool stops_at_errors() const override { return true; }

    /// Whether the Error that has ended the build was only thrown for that.
    bool has_ended() const { return has_ended_; }
    /// Of its own share.
    const suites::Results& results() const { return results_; }

private:
    [[noreturn]] void end();
    bool is_traced_as_done(std::size_t index) const;

    Executor& real_;
    const Job& job_;
    Tracker tracker_;
    std::string work_dir_;
    Trace trace_;
    const TracedStep* current_ = nullptr;
    suites::Results results_;
    bool has_ended_ = false;
};

}  // namespace blocksmith::engine
