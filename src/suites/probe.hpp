#pragma once

#include <blocksmith/fields.hpp>

namespace blocksmith::suites {

enum class ProbeStatus { passed, failed, not_run };
BLOCKSMITH_ENUM(ProbeStatus, passed, failed, "not run")

/// How a check of the finished install on this node has ended.
struct Probe {
    std::string name;
    ProbeStatus status = ProbeStatus::not_run;
    std::string detail;
    BLOCKSMITH_FIELDS(name, status, detail)
};

}  // namespace blocksmith::suites
