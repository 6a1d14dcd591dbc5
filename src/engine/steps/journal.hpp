#pragma once

#include "suites/results.hpp"

#include <functional>
#include <set>

namespace blocksmith::engine {

/// What a build did or would do, and why. `explain` prints it, and an install keeps it.
class Journal {
public:
    Journal(Strings waived, std::function<void(const Value& finding)> on_finding)
        : waived_(std::move(waived)), on_finding_(std::move(on_finding)) {}

    /// A step that gets no action is left out.
    void begin_step(Dict step);
    void add_action(Value action);
    /// `by` is an easyblock, "engine" or "rule ID". It stands in for a missing `source`.
    void decide(const std::string& subject, const Value& value, const std::string& why, const std::string& source,
                const std::string& by);
    /// `path` leads to the parameter at fault; the main process turns it into a place. Repeats are dropped.
    void report(Severity severity, const std::string& id, const std::string& message, const List& path = {});
    void report(const Findings& findings);

    const List& steps() const { return steps_; }
    const List& decisions() const { return decisions_; }
    const List& findings() const { return findings_; }
    /// The first error that is not waived.
    const std::optional<Error>& error() const { return error_; }

    suites::Results tests;
    List probes;   ///< {name, status, detail}
    List sources;  ///< {name, sha256, url}

private:
    void add_finding(Finding finding, const List& path);

    Strings waived_;
    std::function<void(const Value&)> on_finding_;
    Dict step_;
    bool step_is_listed_ = false;
    List steps_;
    List decisions_;
    List findings_;
    std::set<std::string> seen_;
    std::optional<Error> error_;
};

}  // namespace blocksmith::engine
