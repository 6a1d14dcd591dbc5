#pragma once

#include "cluster/tracking.hpp"
#include "report/report.hpp"

namespace blocksmith::cluster {

/// One report for each node type, under that name: those of its jobs, and a build for each job that left none.
std::vector<report::Report> gather_reports(const Submission& submission, const TaskStatuses& statuses);

}  // namespace blocksmith::cluster
