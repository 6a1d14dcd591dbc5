#pragma once

#include "cluster/slurm.hpp"
#include "report/report.hpp"
#include "system/files.hpp"

// A submission is a folder under the state folder. It says what became of each job long after Slurm has forgotten.
//
//   submission.json   the tasks, written once
//   N.order.json      what the job of task N is to do
//   N.rules.json      the site's rules as they were, for the submitter's eyes alone
//   blocksmith:*.sh   the script of each job
//   N.job.json        its id, and how Slurm last saw it
//   N.run.json        where it runs, and how it ended
//   N.report.json     its test report
//   cancelled

namespace blocksmith::cluster {

/// N.job.json
struct JobRecord {
    std::string job;     ///< Slurm's id; empty until it is submitted
    std::string output;  ///< the file that the job prints to
    JobState state = JobState::pending;
    std::string detail;
    bool ended = false;
    std::string cluster;
    BLOCKSMITH_FIELDS(job, output, state, detail, ended, cluster)
};

/// N.run.json, which the job writes itself.
struct RunRecord {
    std::string node;
    bool finished = false;
    std::string why;     ///< it has failed
    std::string remark;  ///< on a success
    BLOCKSMITH_FIELDS(node, finished, why, remark)

    bool has_succeeded() const { return finished && why.empty(); }
};

/// The work of one job.
struct Task : JobRecord {
    std::string name;  ///< the module, or the pull request
    std::string node_type;
    std::string recipe;
    std::string module_file;
    std::vector<std::size_t> needs;  ///< earlier tasks
    std::string comment;             ///< its tag: see tag_prefix
    std::string stem;         ///< "SUBMISSION/N", of its files; an earlier submission's if that has queued the work
    bool was_queued = false;  ///< by another submission, perhaps another user's
    std::string stage;        ///< "build" or "tests 2/3" for a job that a later one of the same name completes
    BLOCKSMITH_FIELDS(required(name), node_type, recipe, module_file, needs, required(comment), required(stem),
                      was_queued, cluster, job, sparse(stage))

    /// With its stage.
    std::string title() const { return stage.empty() ? name : name + " (" + stage + ")"; }
    /// For Slurm's lists, and for a file.
    std::string job_name() const;
};

struct PlannedNodeType {
    host::Host host;    ///< what it was planned as
    Strings installed;  ///< the named modules that need no job
    BLOCKSMITH_FIELDS(host, installed)
};

class Submission {
public:
    /// With a new id, and no tasks yet.
    static Submission create(const std::string& state_folder);
    /// Throws an input error if there is none of that id. An empty id is the latest.
    static Submission open(const std::string& state_folder, std::string id);
    /// Oldest first.
    static Strings ids_in(const std::string& state_folder);

    const std::string& id() const { return id_; }
    std::string folder() const { return join_path(root_, id_); }
    /// `ending` is such as "report.json".
    std::string file_of(const Task& task, std::string_view ending) const;
    bool is_cancelled() const { return path_exists(folder() + "/cancelled"); }
    void mark_cancelled() const { write_file(folder() + "/cancelled", ""); }

    void save() const;
    /// Keeps what is known of its job.
    void save(const Task& task) const;
    /// Takes what another process has kept.
    void reload(Task& task) const;

    std::string command;  ///< as it was typed, for people
    bool always_run = false;
    std::vector<std::pair<std::string, PlannedNodeType>> node_types;
    std::vector<report::Change> changes;  ///< the pull requests that it is about
    std::vector<Task> tasks;
    BLOCKSMITH_FIELDS(required(command), always_run, required(node_types), changes, required(tasks))

private:
    Submission(std::string root, std::string id) : root_(std::move(root)), id_(std::move(id)) {}

    std::string root_;
    std::string id_;
};

/// Reads one of these files. Throws an input error if it is damaged, or of a later format.
void read_stored(const std::string& path, const std::function<void(const Value&)>& parse);
template <class T>
T read_stored(const std::string& path) {
    T object;
    read_stored(path, [&](const Value& value) { decode_into(value, object); });
    return object;
}
/// The text of such a file.
std::string stored_text(const Value& fields);
void write_stored(const std::string& path, const Value& fields);

}  // namespace blocksmith::cluster
