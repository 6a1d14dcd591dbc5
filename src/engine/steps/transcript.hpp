#pragma once

#include "engine/actions/planned_step.hpp"
#include "engine/job/events.hpp"
#include "store/record.hpp"
#include "suites/results.hpp"

#include <set>
#include <tuple>

namespace blocksmith::engine {

/// What a build did or would do, and why. `explain` prints it, and an install keeps it.
class Transcript {
public:
    /// `notify`, if there is one, is told of each finding.
    Transcript(Strings waived, Notify notify) : waived_(std::move(waived)), notify_(std::move(notify)) {}

    /// A step that gets no action is left out.
    void begin_step(StepName name, StepPlace place);
    /// The result is valid until the next call.
    Action& add_action(Action action);
    /// `by` is an easyblock, "engine" or "rule ID". It stands in for a missing `source`.
    void decide(const std::string& subject, const Value& value, const std::string& why, const std::string& source = {},
                const std::string& by = "engine");
    /// `path` leads to the parameter at fault; the main process turns it into a place. Repeats are dropped.
    void report(Severity severity, const std::string& id, const std::string& message, const List& path = {}) {
        add_finding({severity, id, message, {}}, path);
    }
    void report(const Findings& findings) {
        for (const Finding& finding : findings) add_finding(finding, {});
    }

    const std::vector<PlannedStep>& steps() const { return steps_; }
    std::vector<PlannedStep> take_steps();
    const std::vector<PlanDecision>& decisions() const { return decisions_; }
    const std::vector<PlanFinding>& findings() const { return findings_; }
    /// The first error that is not waived.
    const std::optional<Error>& error() const { return error_; }

    suites::Results tests;
    std::vector<store::RecordedProbe> probes;
    std::vector<store::RecordedSource> sources;
    std::optional<needs::Needs> needs;

private:
    void add_finding(Finding finding, const List& path);

    Strings waived_;
    Notify notify_;
    PlannedStep step_;
    bool step_is_listed_ = false;
    std::vector<PlannedStep> steps_;
    std::vector<PlanDecision> decisions_;
    std::vector<PlanFinding> findings_;
    using Child = std::optional<std::string>;
    std::set<std::tuple<Child, Child, std::string, std::string, std::string, std::string, std::string>> decided_;
    std::set<std::string> seen_;
    std::optional<Error> error_;
};

}  // namespace blocksmith::engine
