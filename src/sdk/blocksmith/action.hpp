#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith {

/// How long a change to the environment holds.
enum class Lifetime {
    step,     ///< to the end of this step
    unit,     ///< for the later steps of this package, component or extension alone
    package,  ///< for its components and extensions too, to the end of this iteration
};

/// Something for the engine to do. Step makes them; docs/plugin-protocol.md lists the kinds and their fields.
class Action {
public:
    explicit Action(Dict fields) : fields_(std::move(fields)) {}

    const std::string& kind() const { return fields_["kind"].as_text(); }
    const Value& operator[](std::string_view field) const { return fields_[field]; }
    const Dict& fields() const { return fields_; }

    /// Sets any field.
    Action& with(std::string_view field, Value value);
    /// The name by which hooks and Step::result() find it.
    Action& id(std::string_view id) { return with("id", id); }
    Action& because(std::string_view why) { return with("why", why); }

    // For commands, test suites and probes.
    Action& in(std::string_view directory) { return with("directory", directory); }
    Action& env(std::string_view name, std::string_view value);
    Action& input(std::string_view text) { return with("input", text); }
    /// The step goes on whatever the exit status.
    Action& may_fail() { return with("may_fail", true); }
    /// How many jobs the command runs at once. So many are reserved for it in the run's budget, and each job's threads
    /// get the unit's budget divided by this.
    Action& jobs(int count) { return with("jobs", count); }
    /// In place of jobs(), for a command whose text has `count` once, as `-j N`, `--jobs=N` or `--parallel N`, and that
    /// works with any number. make, cargo and Ninja from 1.13 then join the run's jobserver. Others may get a lower N.
    Action& shares_jobs(int count) { return jobs(count).with("shares_jobs", true); }

    /// For a change to the environment; Lifetime::unit if not given.
    Action& lasts(Lifetime lifetime);

private:
    Dict fields_;
};

}  // namespace blocksmith
