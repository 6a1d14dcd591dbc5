#pragma once

#include "engine/steps/python_hooks.hpp"
#include "engine/steps/testing.hpp"

namespace blocksmith::engine {

/// Takes one step at a time from the easyblock, through the hooks, to the executor.
class Runner {
public:
    explicit Runner(Session& session) : session_(session), testing_(session) {}

    /// Changes the actions that the easyblock returned, before the hooks see them.
    using Adjust = std::function<void(Actions& actions)>;

    void begin(Unit& unit, StepName step);
    /// Carries out actions of the engine's own.
    void perform(Unit& unit, Actions actions);
    /// Asks the easyblock for the actions of the current step, and carries them out.
    void run(Unit& unit, const Adjust& adjust = {});
    /// The same for a step that only declares: its actions are returned.
    Actions plan(Unit& unit, StepName step, const Adjust& adjust = {});

    /// Throws at the first error finding, if the executor stops at those.
    void stop_at_error() const;
    PythonHooks& python() { return python_; }
    const PythonHooks& python() const { return python_; }
    Testing& testing() { return testing_; }

    /// Called ahead of each suite of a test step, even if that cannot run on this node. It may throw.
    std::function<void(const Unit&)> before_suite;

private:
    Actions hooked(Unit& unit, Actions actions) const;
    void perform_one(Unit& unit, Action action);
    Environment environment_for(Unit& unit, Action& action) const;
    void add_to_transcript(Action& action);
    void take_outcome(Unit& unit, const Action& action, Outcome outcome);
    std::optional<Error> take_findings(const Findings& findings);
    void ignore_failure(const Unit& unit, const Action& action, const Error& failure);
    void take_file(Unit& unit, const action::Fetch& fetch, const sources::Obtained& file);

    Session& session_;
    Testing testing_;
    PythonHooks python_{*this};
    std::optional<Error> deferred_;  ///< a failed suite or check: the step's others still run
};

}  // namespace blocksmith::engine
