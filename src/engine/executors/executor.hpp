#pragma once

#include "suites/results.hpp"
#include "system/environment.hpp"

namespace blocksmith::engine {

/// What came of an action.
struct Outcome {
    bool known = false;  ///< false if it was only recorded
    int exit_code = 0;
    std::string output;
    Value value;  ///< depends on the kind: the file that was fetched, the folder that was unpacked
    std::optional<Environment> environment;  ///< from loading modules
    std::optional<suites::Results> tests;
    Findings findings;
    std::optional<Error> failure;  ///< a command failed, and the step decides what that means
};

/// All that a build does to the world and learns from it. A build runs the same code with either executor.
class Executor {
public:
    virtual ~Executor() = default;

    /// {name, extension, component, iteration, parallel}
    virtual void begin_step(const Value& step) = 0;
    /// The jobs that this step had in the earlier run with which it is compared; 0 if there is none.
    virtual int earlier_jobs() const { return 0; }
    /// The action's paths are absolute.
    virtual Outcome perform(const Value& action, const Environment& environment) = 0;
    /// Answers a read-only query; nothing if it cannot.
    virtual std::optional<Value> look(const Value& query, const Environment& environment) = 0;
    /// Whether an error finding ends the work, or is only listed.
    virtual bool stops_at_errors() const = 0;
};

}  // namespace blocksmith::engine
