#pragma once

#include "cluster/tracking.hpp"
#include "report/matrix.hpp"
#include "schedule/installing/install_run.hpp"

namespace blocksmith::workflow {

/// Where a workflow's messages and results go as they come. It prints nothing itself.
class Console {
public:
    virtual ~Console() = default;

    virtual void tell(std::string_view message) = 0;
    /// Shows so many builds for as long as it lives.
    virtual std::unique_ptr<schedule::Observer> follow_builds(std::size_t count) = 0;
    /// How each package ended. `verb` is said of a success.
    virtual void show_summary(const report::Report& report, const std::string& verb) = 0;
    virtual void show_report(const report::Report& report) = 0;

    virtual void show_transition(const cluster::Task& task, const cluster::TaskStatus& status) = 0;
    virtual void show_jobs(const cluster::Submission& submission) = 0;
    /// What the jobs have reported, after show_jobs.
    virtual void show_gathered(const report::Report& report) = 0;
    virtual void show_gathered(const report::Matrix& matrix) = 0;
    /// For tables, in columns.
    virtual std::size_t width() const = 0;
};

}  // namespace blocksmith::workflow
