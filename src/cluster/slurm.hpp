#pragma once

#include "system/environment.hpp"

#include <blocksmith/value.hpp>

#include <map>

namespace blocksmith::cluster {

/// How the comment of each of our jobs starts. The comment, and not the id, tells which job it is: Slurm reuses ids.
constexpr std::string_view comment_prefix = "blocksmith:";

/// A job that the controller still knows.
struct QueuedJob {
    std::string id;
    std::string state;   ///< Slurm's word: PENDING, RUNNING, TIMEOUT...
    std::string detail;  ///< why it waits, or where it runs

    bool has_ended() const;
    /// It has not ended, and is not about to.
    bool is_alive() const { return !has_ended() && state != "COMPLETING"; }
};
/// By comment.
using Queue = std::map<std::string, QueuedJob>;
/// Adds the job of a line "id|state|comment|detail", if it is one of ours.
void add_squeue_line(Queue& queue, const std::string& line);

/// What sbatch answered.
struct Submitted {
    std::string id;  ///< empty if it refused
    std::string refusal;
    bool is_limit = false;  ///< it may accept the job once others have ended
};

/// Runs Slurm's commands, without a shell. None of them needs accounting.
class Slurm {
public:
    explicit Slurm(Environment environment);

    /// The job gets `environment`, without what describes a job that we run in ourselves.
    Submitted submit(const Strings& options, const std::string& script, const Environment& environment) const;
    /// Blocksmith's jobs, of every user. Throws Error if Slurm does not answer.
    Queue queue() const;
    void cancel(const Strings& ids) const;

private:
    void require(const std::string& program) const;

    Environment environment_;
};

}  // namespace blocksmith::cluster
