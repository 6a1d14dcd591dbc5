#pragma once

#include "support/site.hpp"
#include "support/skipping.hpp"

#include <sys/types.h>

namespace blocksmith::testing {

/// Real Slurm, without accounting: the nodes n1 (feature zen4) and n2 (icelake) in the partition p. Its daemons listen
/// on every address, so this thread and all that it starts are in a private network namespace while it lives.
class SlurmCluster {
public:
    /// Why it cannot run here; empty if it can.
    static std::string obstacle(const Strings& further_programs = {});

    /// The site's commands talk to it. `more` are further lines of slurm.conf.
    explicit SlurmCluster(Site& site, const std::string& more = {});
    SlurmCluster(const SlurmCluster&) = delete;
    SlurmCluster& operator=(const SlurmCluster&) = delete;
    ~SlurmCluster();

    /// Starts Slurm again with other lines. With `forget` it knows no earlier job, and uses their ids again.
    void restart(const std::string& more, bool forget);
    /// Starts slurmdbd, which --clusters needs, on MariaDB. Returns the lines of slurm.conf that use it.
    std::string start_accounting();
    /// Starts the cluster `other`, with nodes of the same names. Returns its slurm.conf.
    std::string start_other(const std::string& more);
    /// squeue's lines for every job that it knows.
    Strings jobs(const std::string& format) const;
    /// Waits until the shell command succeeds.
    void await(const std::string& condition) const;

private:
    std::string path(std::string_view name) const { return folder_ / name; }
    void start(const Strings& arguments, const std::string& folder);
    void start_slurm(const std::string& name, int port, const std::string& more);
    void stop(std::size_t keep);
    void leave();

    Site& site_;
    TemporaryDirectory folder_;
    Descriptor outer_network_;
    std::vector<pid_t> daemons_;
    std::size_t lasting_daemons_ = 1;  ///< those that a restart leaves
};

}  // namespace blocksmith::testing

/// The arguments are further programs that the test needs.
#define NEEDS_SLURM(...)                                                               \
    if (const std::string why = SlurmCluster::obstacle({__VA_ARGS__}); !why.empty()) { \
        skip("this test starts real Slurm, but " + why);                               \
        return;                                                                        \
    }
