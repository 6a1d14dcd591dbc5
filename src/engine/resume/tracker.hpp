#pragma once

#include "engine/job/job.hpp"
#include "engine/resume/trace.hpp"
#include "system/secrets.hpp"

#include <map>

namespace blocksmith::engine {

/// Follows a build, and names its steps, queries and actions so that another run of it names them alike.
class Tracker {
public:
    explicit Tracker(Redactor redactor) : redactor_(std::move(redactor)) {}

    /// The step for a trace; nothing for one that only declares or checks, and so runs every time.
    std::optional<StepIdentity> begin(const StepStart& step, const Job& job);
    /// The number of the step's next action.
    std::size_t count() const { return count_; }
    void advance() { ++count_; }
    /// Takes in the outcome of a `fetch`.
    void add_file(const action::Fetch& fetch, const sources::Obtained& file);

    /// Call it once for each look: the same query may get another answer the next time.
    std::string key_of(const Look& look);
    /// `loaded` is what a `load_modules` gave.
    Fingerprint fingerprint(const Action& action, const std::optional<Environment>& loaded = {}) const;
    /// Call it for each action of a step, in their order. For a suite, it gives a name that stays the same while the
    /// suite and all that the step did before it do, whatever the numbers in them, such as that of the jobs.
    std::string name_suite(const Action& action);
    const Redactor& redactor() const { return redactor_; }

private:
    Redactor redactor_;
    std::string unit_;
    std::size_t count_ = 0;
    std::string history_;  ///< a digest of the step's actions so far
    std::map<std::string, int> visits_;
    std::map<std::string, int> askings_;
    std::map<std::string, Dict> sources_;       ///< by unit: the digest of each
    std::map<std::string, std::string> files_;  ///< by path: its name and digest
};

/// Where the suites of a step store their results, under the directory of the trace.
std::string results_of_step(const std::string& work_dir, const StepIdentity& step);
inline std::string all_results(const std::string& work_dir) {
    return join_path(work_dir, "results");
}

/// Whether the action is repeated by every run, because it gives the environment or changes nothing that lasts.
bool runs_every_time(const Action& action);
/// Whether a trace has it.
bool is_traced(const Action& action);

/// Whether both are commands, and their texts differ in more than a number of jobs.
bool has_other_command(const Action& then, const Action& now);
/// Whether they set or run with other variables, apart from the choice of GPUs and the counts of threads and jobs.
bool has_other_variables(const Action& then, const Action& now);
/// How two fingerprints differ; empty if they do not. A number of jobs is no difference, nor is what a suite
/// excludes or allows.
/// With `any_number`, neither is a variable that holds only a number; in a suite, that of threads or jobs.
std::string difference(const Fingerprint& then, const Fingerprint& now, bool any_number);
/// "the command `make`", "'unpack a.tar in b'"
std::string name_of_action(const Action& action);

}  // namespace blocksmith::engine
