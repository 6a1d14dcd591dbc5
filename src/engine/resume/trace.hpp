#pragma once

#include "engine/executors/executor.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"

#include <map>

// What a build did and saw, step by step. An easyblock is a function of what it is told, so telling it the same again
// brings it, and its `state`, back to where the build ended. That is all that --resume needs.

namespace blocksmith::engine {

/// What decides the effect of an action.
struct Fingerprint {
    Action action;
    std::map<std::string, std::string> installs;  ///< when each package that it loaded was installed, by its root
    std::string secrets;                          ///< a digest of those that are blanked in it
    BLOCKSMITH_FIELDS(flat(action), sparse(installs), sparse(secrets))
};

struct TracedOutcome {
    int exit_code = 0;
    std::string value;  ///< Outcome::folder
    std::optional<Error> failure;
    std::optional<suites::Results> tests;
    // What a report leaves out of the tests.
    Findings findings;
    std::vector<Strings> matched;
    bool names_known = false;

    std::string output;
    bool created = false;  ///< the folder was not there before
    BLOCKSMITH_FIELDS(exit_code, sparse(value), sparse(failure), sparse(tests), sparse(findings), sparse(matched),
                      sparse(names_known), output, sparse(created))

    static TracedOutcome of(const Outcome& outcome, bool created);
    Outcome replayed() const;
};

struct TracedAction : Fingerprint {
    std::optional<TracedOutcome> outcome;  ///< nothing if it did not end

    bool succeeded() const { return outcome && (!outcome->failure || action.may_fail); }
    Outcome replayed() const { return outcome ? outcome->replayed() : Outcome{.known = true}; }
    bool created_folder() const { return outcome && outcome->created; }
};

struct StepIdentity {
    struct Budget {
        int parallel = 0, host_cores = 0;
        std::int64_t memory_mib = 0, host_memory_mib = 0;
        BLOCKSMITH_FIELDS(parallel, memory_mib, host_cores, host_memory_mib)
        bool operator==(const Budget&) const = default;
    };

    std::string key;  ///< unique in a build
    StepName name = StepName::amend;
    StepPlace place;
    Budget budget;
    Dict sources;  ///< the digest of each that it unpacks
    BLOCKSMITH_FIELDS(required(key), required(name), flat(place), budget, sources)

    std::string label() const { return step_label(name, place); }
};

struct TracedStep : StepIdentity {
    std::map<std::string, Value> looks;
    std::vector<TracedAction> actions;
    bool done = false;
};

struct TraceHeader {
    std::string id;
    // What must be the same for a build to go on.
    Dict conditions, variables;
    int format = 0;
    BLOCKSMITH_FIELDS(id, conditions, variables, format)
};

struct Trace {
    TraceHeader header;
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
    void begin(const StepIdentity& step);
    void add_look(const std::string& key, const Value& answer);
    void add_action(std::size_t index, const Fingerprint& action);
    void add_outcome(const TracedOutcome& outcome, const Redactor& redactor = {});
    void end_step();

private:
    void flush(const std::string& line = {});

    std::string path_;
    Descriptor file_;
    std::string waiting_;
};

}  // namespace blocksmith::engine
