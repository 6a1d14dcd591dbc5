#pragma once

#include "engine/resume/trace.hpp"
#include "engine/resume/tracker.hpp"

#include <set>

namespace blocksmith::engine {

/// Answers from the trace for what an earlier run did, and hands the rest to the real executor while it writes that
/// down. It compares nothing: plan_resumption() has left in the trace only what still holds.
class TracingExecutor final : public Executor {
public:
    /// Suites store their results beside the trace at `path`.
    TracingExecutor(Executor& real, const Job& job, Redactor redactor, const std::string& path, Trace earlier);

    void begin_step(const StepStart& step) override;
    Outcome perform(const Action& action, const Environment& environment) override;
    std::optional<Value> look(const Look& look, const Environment& environment) override;
    bool acts() const override { return !current_ || !is_replaying(); }
    bool stops_at_errors() const override { return true; }

    /// The step that was begun last has succeeded.
    void end_step();
    /// Whether --resume would have anything to go on from.
    bool has_steps() const { return has_steps_; }

private:
    bool is_replaying() const { return current_->done || tracker_.count() < current_->actions.size(); }
    Outcome perform_anew(const Action& action, const Environment& environment);

    Executor& real_;
    const Job& job_;
    Tracker tracker_;
    TraceWriter writer_;
    std::string work_dir_;
    std::string results_;  ///< of the current step
    std::map<std::string, TracedStep> earlier_;
    std::optional<TracedStep> current_;  ///< as the earlier run left it; nothing in a step that is not traced
    std::set<std::string> seen_;
    bool has_steps_;
};

}  // namespace blocksmith::engine
