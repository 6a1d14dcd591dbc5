#pragma once

#include "document/keys.hpp"

// The keys of a file of node types.

namespace blocksmith::cluster {

// clang-format off
inline constexpr Key file_keys[] = {
    {"node-type", "{node_type}", "The kinds of node to build on, by name", true},
};

inline constexpr Key node_type_keys[] = {
    {"prefix", "text", "Where its software and modules go"},
    {"partition", "text", "The Slurm partition of its jobs"},
    {"constraint", "text", "Features that its nodes must have"},
    {"cores", "count|text", "Cores for each job"},
    {"walltime", "number|text", "Time limit of each job: hours, or [DAYS-]HOURS:MINUTES:SECONDS"},
    {"memory", "integer|text", "Memory for each job, such as 64G"},
    {"gpus", "integer|text", "GPUs for each job: COUNT or TYPE:COUNT"},
    {"sbatch", "text+", "Further options for sbatch"},
    {"command", "text", "The command with which a job starts Blocksmith"},
    {"build_on", "text", "Another type that compiles for it, so that its own nodes only test and install"},
    {"profile", "text", "The host profile to plan with: a shipped one or a file"},
    {"settings", "settings", "Settings that differ on this type"},
    {"environment", "{text}", "Variables for its jobs"},
};
// clang-format on

}  // namespace blocksmith::cluster
