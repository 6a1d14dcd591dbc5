#pragma once

#include "system/process.hpp"

#include <blocksmith/value.hpp>

#include <map>

namespace blocksmith::cluster {

/// How the tag of each of our jobs starts. Slurm reuses ids, so the tag tells whether a job is still ours. It is the
/// job's comment, and also in the name of its script, which a site's job_submit plugin does not edit.
constexpr std::string_view tag_prefix = "blocksmith:";
std::string script_name(const std::string& tag);

/// Slurm's states; any other counts as `running`. From `completed` on, a job has ended.
enum class JobState {
    pending,
    running,
    completing,
    revoked,    ///< another cluster of the federation runs it
    forgotten,  ///< the controller no longer knows it
    completed,
    failed,
    cancelled,
    timeout,
    out_of_memory,
    node_fail,
    boot_fail,
    preempted,
    deadline,
};
/// Slurm's word: PENDING, TIMEOUT...
Value to_value(JobState state);
void from_value(const Value& word, JobState& state);

/// A job that the controller still knows.
struct QueuedJob {
    std::string id;
    JobState state = JobState::pending;
    std::string detail;  ///< why it waits, or where it runs
    std::string name;
    std::string tag;  ///< empty if it shows none

    bool has_ended() const { return state >= JobState::completed; }
    /// It has not ended, and is not about to.
    bool is_alive() const { return !has_ended() && state != JobState::completing; }
};
/// The jobs of one cluster, by id.
using Queue = std::map<std::string, QueuedJob>;
/// Adds the job of a line "id|state|detail|name|comment|script".
void add_squeue_line(Queue& queue, const std::string& line);

/// What sbatch answered.
struct Submitted {
    std::string id;  ///< empty if it refused
    std::string refusal;
    bool is_limit = false;  ///< it may accept the job once others have ended
    std::string cluster;    ///< if sbatch names it
};

/// Runs Slurm's commands, without a shell. Only those for another cluster need accounting.
/// An empty `cluster` is this node's own.
class Slurm {
public:
    explicit Slurm(Environment environment);

    /// The name of the cluster that commands go to by default.
    const std::string& own_cluster() const;
    /// The job gets `environment`, without what describes a job that we run in ourselves. `script` is a file.
    Submitted submit(const Strings& options, const std::string& script, const Environment& environment) const;
    /// The jobs of every user. Throws Error if that cluster does not answer.
    Queue queue(const std::string& cluster) const;
    void cancel(const std::string& cluster, const Strings& ids) const;

private:
    Command command_for(const std::string& cluster, Strings arguments) const;

    Environment environment_;
    mutable std::string own_cluster_;
};

}  // namespace blocksmith::cluster
