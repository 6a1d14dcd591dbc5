#pragma once

#include "schedule/workers/worker_client.hpp"
#include "system/finding.hpp"

namespace blocksmith::schedule {

using engine::request::Purpose;
using MakeJob = std::function<engine::Job(const resolve::Package&)>;

/// What planning a package without building it has found.
struct Review {
    engine::Explanation plan;    ///< with the findings from reading, resolving and planning, each with its place
    std::optional<Error> error;  ///< it could not be planned at all
    bool blames_input = false;   ///< an error lies in a file or the call, and is no failed check
    bool crashed = false;        ///< the error is a plugin's own failure
    Strings missing_easyblocks;  ///< these two as in engine::PackagePlan
    bool lacks_files = false;
    resolve::Dependencies indirect;  ///< if the plan needed them: see review_for_check()
    std::string steps_json;          ///< for Purpose::print_json, in place of the plan's steps
};

/// Throws only what concerns every package, such as a plugin that does not load.
Review review(Worker& worker, Purpose purpose, const engine::Job& job, const Listener& listen);

/// The plan as one line, of a review for Purpose::print_json.
std::string json_line(const Review& review);

/// Its findings, and its error as one more.
Findings all_findings(const Review& review);
/// `file` is its place if it has none.
Finding as_finding(const Error& error, const std::string& id, const std::string& file);

/// A worker's finding, at the place in the recipe that its path leads to.
Finding placed(const engine::PlanFinding& found, const resolve::Package& package);

}  // namespace blocksmith::schedule
