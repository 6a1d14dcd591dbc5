#pragma once

#include "engine/actions/looks.hpp"
#include "engine/actions/planned_step.hpp"
#include "sources/obtain.hpp"
#include "suites/results.hpp"
#include "system/environment.hpp"

namespace blocksmith::engine {

struct StepStart {
    StepName name = StepName::amend;
    StepPlace place;
    std::string easyblock, plugin;
    int parallel = 1;
};

/// What came of an action.
struct Outcome {
    bool known = false;  ///< false if it was only recorded
    int exit_code = 0;
    std::string output;
    sources::Obtained file;                  ///< that was fetched
    std::string folder;                      ///< that an archive was unpacked to
    std::optional<Environment> environment;  ///< from loading modules
    std::optional<suites::Results> tests;
    Findings findings;
    std::optional<Error> failure;  ///< a command failed, and the step decides what that means
};

/// All that a build does to the world and learns from it. A build runs the same code with either executor.
class Executor {
public:
    virtual ~Executor() = default;

    virtual void begin_step(const StepStart& step) = 0;
    /// The jobs that this step had in the earlier run with which it is compared; 0 if there is none.
    virtual int earlier_jobs() const { return 0; }
    /// The action's paths are absolute.
    virtual Outcome perform(const Action& action, const Environment& environment) = 0;
    /// As look_at_system(); nothing if it cannot tell.
    virtual std::optional<Value> look(const Look& look, const Environment& environment) = 0;
    template <class Question>
    std::optional<typename Question::Answer> ask(Question question, const Environment& environment = {}) {
        const std::optional<Value> answer = look({std::move(question)}, environment);
        return answer ? std::optional(decode<typename Question::Answer>(*answer)) : std::nullopt;
    }
    /// Whether the next action would really be carried out.
    virtual bool acts() const { return stops_at_errors(); }
    /// Whether an error finding ends the work, or is only listed.
    virtual bool stops_at_errors() const = 0;
    /// Whether it reads any variables: those that are passed to it, or those in a command's action.
    virtual bool needs_environment() const { return true; }
};

}  // namespace blocksmith::engine
