#pragma once

#include "engine/job/plan_parts.hpp"
#include "system/variants.hpp"

// What a worker tells the main process while it works on a request.

namespace blocksmith::engine {

/// What one command asks of the run's budget. A token stands for one busy core. The answer is a Grant.
struct Claim {
    static constexpr std::string_view tag = "claim";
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
    BLOCKSMITH_FIELDS(least, most, more, joins, memory_per_job_mib, gpus)
};
BLOCKSMITH_ENUM(Claim::More, always, fair, alone)
BLOCKSMITH_ENUM(Claim::Joins, never, waiting, looking)

struct Grant {
    int tokens = 0;
    std::string jobserver;  ///< the path for JobserverAccess, if the claim joins
    BLOCKSMITH_FIELDS(tokens, jobserver)
};

namespace event {

struct Say {
    static constexpr std::string_view tag = "say";
    std::string text;
    BLOCKSMITH_FIELDS(text)
};

/// A step has its first action.
struct Step {
    static constexpr std::string_view tag = "step";
    std::string step;  ///< "build numpy (iteration 2)"
    BLOCKSMITH_FIELDS(step)
};

/// How far the step has come.
struct Progress {
    static constexpr std::string_view tag = "progress";
    std::string text;
    BLOCKSMITH_FIELDS(text)
};

struct Log {
    static constexpr std::string_view tag = "log";
    std::string path;
    BLOCKSMITH_FIELDS(path)
};

struct Found {
    static constexpr std::string_view tag = "finding";
    PlanFinding finding;
    BLOCKSMITH_FIELDS(finding)
};

/// What to blame if the worker fails or dies from here on.
struct At {
    static constexpr std::string_view tag = "at";
    std::string place;  ///< "in the step build", "loading the plugin a.so"
    std::string step;
    BLOCKSMITH_FIELDS(place, step)
};

/// The command that had a Grant has ended.
struct Release {
    static constexpr std::string_view tag = "release";
};

/// The worker has been silent for a moment.
struct Idle {
    static constexpr std::string_view tag = "idle";
};

}  // namespace event

using Event = std::variant<event::Idle, event::Say, event::Step, event::Progress, event::Log, event::Found, event::At,
                           Claim, event::Release>;
using Notify = std::function<void(const Event&)>;

}  // namespace blocksmith::engine
