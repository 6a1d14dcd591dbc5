#pragma once

#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// What one command asks of the run's budget. A token stands for one busy core.
struct Claim {
    /// When it gets more than the least, if tokens are free.
    enum class More {
        always,
        fair,   ///< up to an equal part for each package that could run
        alone,  ///< only while no other package could
    };
    /// How it takes further tokens from a jobserver as it runs.
    enum class Joins {
        never,
        waiting,  ///< the moment that one is there, as make and cargo do
        looking,  ///< only when one of its jobs ends, as Ninja does
    };

    int least = 1;
    int most = 1;
    More more = More::always;
    Joins joins = Joins::never;
    std::int64_t memory_per_job_mib = 0;
    bool gpus = false;  ///< it needs the node's GPUs to itself
};

Value to_value(const Claim& claim);
Claim claim_from_value(const Value& value);

/// A part of the run's budget, held while this lives. Only one at a time.
class Share {
public:
    /// Waits until the claim is granted.
    Share(const Resources& resources, const Claim& claim);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    int tokens() const { return static_cast<int>(grant_["tokens"].as_integer()); }
    /// The path for JobserverAccess, if the claim joins.
    std::string jobserver() const { return grant_["jobserver"].text_or(); }

private:
    const Resources& resources_;
    Value grant_;
};

}  // namespace blocksmith::engine
