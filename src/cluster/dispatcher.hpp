#pragma once

#include "cluster/options.hpp"
#include "cluster/order.hpp"
#include "cluster/tracking.hpp"

namespace blocksmith::cluster {

/// What a job is to do, and what it needs.
struct Work {
    Task task;           ///< its name, node type, recipe, module file, needs and cluster
    std::string place;   ///< where the result goes; with the name, it tells whether the work is queued already
    std::string inputs;  ///< a queued job with others would not do this work
    std::string terms;   ///< the rules and settings; a queued job with others would install something else
    Order order;
    rules::Snapshot rules;  ///< for N.rules.json
    Strings resources;      ///< for sbatch
    std::string program;    ///< shell words
    Environment environment;
    /// The jobs that come before this one, if it is not done in one: the build, and then the parts of its tests.
    std::vector<Work> stages;
};

/// Why some jobs are not submitted.
struct Holdup {
    std::string why;
    bool is_passing = false;  ///< there will be room once other jobs have ended
};

/// Hands the work of one submission to Slurm.
class Dispatcher {
public:
    /// `queues`, by cluster, must be older than the plan: a job that ends in between would else be neither queued nor
    /// installed.
    Dispatcher(Submission& submission, const Slurm& slurm, std::map<std::string, Queue> queues, Policy policy,
               std::string output_folder);

    /// The id of a queued job that builds the same recipe on other terms, or nothing. It would come first.
    std::string rival_of(const Work& work);
    /// Adds a task, after those of its stages, and returns its index. It takes over a queued job that does the same.
    std::size_t add(Work work);
    /// The same for what is installed: only if a job is about to replace it.
    std::optional<std::size_t> add_if_queued(Work work);
    /// Submits, in their order, the tasks that have no job and can still succeed.
    std::optional<Holdup> submit_rest();

private:
    std::vector<QueuedJob> live_jobs(const Work& work, const std::string& prefix);
    bool take_over(Work& work, const std::string& prefix);
    std::size_t append(Work work);
    Submitted submit(std::size_t index);
    Strings jobs_before(const Task& task) const;

    Submission& submission_;
    const Slurm& slurm_;
    std::map<std::string, Queue> queues_;
    Policy policy_;
    std::string output_folder_;
    std::string token_;  ///< tells this submission from another user's of the same number
    std::vector<Work> works_;
};

}  // namespace blocksmith::cluster
