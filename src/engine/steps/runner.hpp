#pragma once

#include "engine/steps/testing.hpp"

namespace blocksmith::engine {

/// Takes one step at a time from the easyblock, through the hooks, to the executor.
class Runner {
public:
    explicit Runner(Session& session) : session_(session), testing_(session) {}

    /// Changes the actions that the easyblock returned, before the hooks see them.
    using Adjust = std::function<void(List& actions)>;

    void begin(Unit& unit, const std::string& step);
    /// Carries out actions of the engine's own.
    void perform(Unit& unit, List actions);
    /// Asks the easyblock for the actions of the current step, and carries them out.
    void run(Unit& unit, const Adjust& adjust = {});
    /// The same for a step that only declares: its actions are returned.
    List plan(Unit& unit, const std::string& step, const Adjust& adjust = {});

    /// Throws at the first error finding, if the executor stops at those.
    void stop_at_error() const;
    Testing& testing() { return testing_; }

private:
    List hooked(Unit& unit, List actions) const;
    void perform_one(Unit& unit, Value action);
    Environment environment_for(Unit& unit, Value& action) const;
    void take_outcome(Unit& unit, const Value& action, Outcome outcome);
    std::optional<Error> take_findings(const Findings& findings);
    void ignore_failure(const Unit& unit, const Value& action, const Error& failure);
    void take_file(Unit& unit, const Value& action, const Value& file);

    Session& session_;
    Testing testing_;
    std::optional<Error> deferred_;  ///< a failed suite or check: the step's others still run
};

}  // namespace blocksmith::engine
