#pragma once

#include "engine/executors/executor.hpp"
#include "system/files.hpp"

#include <map>

// What a build did and saw, step by step. An easyblock is a function of what it is told, so telling it the same again
// brings it, and its `state`, back to where the build ended. That is all that --resume needs.

namespace blocksmith::engine {

using Looks = std::map<std::string, Value>;

struct TracedAction {
    Value action;   ///< as Tracker::fingerprint() has it
    Value outcome;  ///< none if it did not end

    bool succeeded() const {
        return !outcome.is_none() && (outcome["failure"].is_none() || action["may_fail"].truthy());
    }
};

struct TracedStep {
    /// {key, name, extension, component, iteration, budget, sources}; `key` is unique in a build.
    Value step;
    Looks looks;
    std::vector<TracedAction> actions;
    bool done = false;

    const std::string& name() const { return step["name"].as_text(); }
    const std::string& key() const { return step["key"].as_text(); }
    /// "build numpy (iteration 2)"
    std::string label() const;
};

struct Trace {
    Value header;  ///< {format, id} and what must be the same for a build to go on
    std::vector<TracedStep> steps;
};

/// Nothing if there is none that this release can read. A last line that a kill cut short is left out.
std::optional<Trace> read_trace(const std::string& path);

/// Lines are only ever added, so the file is usable whenever the process dies.
class TraceWriter {
public:
    /// Replaces the file by `start`.
    TraceWriter(std::string path, const Trace& start);

    /// The calls that follow are about this step, which may be in the file already.
    void begin(const Value& step);
    void add_look(const std::string& key, const Value& answer);
    void add_action(std::size_t index, const Value& action);
    void add_outcome(const Value& outcome);
    void end_step();

private:
    void flush();

    std::string path_;
    Descriptor file_;
    std::string waiting_;
};

Value to_value(const Outcome& outcome);
Outcome outcome_from_value(const Value& value);

}  // namespace blocksmith::engine
