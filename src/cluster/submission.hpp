#pragma once

#include "system/environment.hpp"

#include <blocksmith/value.hpp>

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

constexpr int submission_format = 1;

/// The work of one job.
struct Task {
    std::string name;  ///< the module, or the pull request
    std::string node_type;
    std::string recipe;
    std::string module_file;
    std::vector<std::size_t> needs;  ///< earlier tasks
    std::string tag;                 ///< see tag_prefix
    std::string stem;         ///< "SUBMISSION/N", of its files; an earlier submission's if that has queued the work
    bool was_queued = false;  ///< by another submission, perhaps another user's

    std::string cluster;
    std::string job;     ///< Slurm's id; empty until it is submitted
    std::string output;  ///< the file that the job prints to
    std::string state;   ///< Slurm's last word, or "FORGOTTEN"
    std::string detail;
    bool has_ended = false;

    /// For Slurm's lists, and for a file.
    std::string job_name() const;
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
    std::string folder() const;
    /// `ending` is such as "report.json".
    std::string file_of(const Task& task, std::string_view ending) const;
    bool is_cancelled() const;
    void mark_cancelled() const;

    void save() const;
    /// Keeps what is known of its job.
    void save(const Task& task) const;
    /// Takes what another process has kept.
    void reload(Task& task) const;

    std::string command;  ///< as it was typed, for people
    bool always_run = false;
    Dict node_types;  ///< by name: {host: what it was planned as, installed: the named modules that it has}
    List changes;     ///< {repo, pr, commit, base} for each pull request that it is about
    std::vector<Task> tasks;

private:
    Submission(std::string root, std::string id) : root_(std::move(root)), id_(std::move(id)) {}

    std::string root_;
    std::string id_;
};

/// Reads one of our JSON files. Throws an input error if it is damaged, or of a later format.
Value read_stored(const std::string& path);

}  // namespace blocksmith::cluster
