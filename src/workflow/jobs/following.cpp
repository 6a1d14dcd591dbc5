#include "workflow/jobs/following.hpp"

#include "cluster/order.hpp"
#include "cluster/tracking.hpp"
#include "store/lock.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"
#include "workflow/reports/delivery.hpp"
#include "workflow/reports/forms.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace blocksmith::workflow {
namespace {

using cluster::Outcome;
using cluster::Submission;
using cluster::TaskStatus;
using cluster::TaskStatuses;

/// A controller that restarts must not end a wait of hours.
constexpr double patience_with_slurm = 15 * 60;  // seconds

void wait_for_jobs(Submission& submission, const Invocation& invocation, cluster::Dispatcher* dispatcher) {
    const cluster::Slurm slurm(invocation.environment);
    const double longest_pause = cluster::policy_from(invocation.settings).polling_seconds;
    refresh(submission, slurm);
    TaskStatuses statuses = statuses_of(submission);
    std::optional<cluster::Holdup> holdup;
    Stopwatch silence;
    double pause = std::min(0.5, longest_pause);
    while (true) {
        const auto error = catch_error([&] {
            if (dispatcher) holdup = dispatcher->submit_rest();
            refresh(submission, slurm);
        });
        if (error && (interruption() != 0 || silence.seconds() > patience_with_slurm)) throw Error(*error);
        if (error)
            invocation.tell("warning: " +
                            join_words({error->message + ";", "trying again:", join(error->context, "; ")}));
        if (!error) silence = Stopwatch();
        if (holdup && !holdup->is_passing && std::exchange(dispatcher, nullptr))
            invocation.tell("error: " + holdup->why);

        const TaskStatuses before = std::exchange(statuses, statuses_of(submission));
        for (std::size_t index = 0; index < statuses.size(); ++index) {
            if (statuses[index].outcome != before[index].outcome && statuses[index].outcome != Outcome::pending)
                invocation.console->show_transition(submission.tasks[index], statuses[index]);
        }
        const auto goes_on = [&](const TaskStatus& each) {
            return each.is_queued() || (dispatcher && each.outcome == Outcome::unsubmitted);
        };
        if (std::ranges::none_of(statuses, goes_on)) return;
        sleep_interruptibly(pause);
        pause = std::min(pause * 1.5, longest_pause);
    }
}

void deliver(const Submission& submission, const TaskStatuses& statuses, Invocation invocation) {
    std::vector<report::Report> reports = gather_reports(submission, statuses);
    const std::string folder = submission.folder() + "/reports";
    make_directories(folder);
    for (report::Report& report : reports) {
        report = redacted(report, invocation.redactor());
        write_report(report, join_path(folder, replace_all(report.host.name, "/", "-") + ".json"));
    }
    if (reports.size() > 1) {
        const report::Matrix matrix = report::make_matrix(reports);
        invocation.console->show_gathered(matrix);
        write_matrix_files(matrix, invocation);
        invocation.settings.reset(setting::report);
    } else if (submission.tasks.size() == 1 && submission.tasks.front().recipe.empty()) {
        invocation.console->show_gathered(reports.front());
    }
    invocation.tell("the reports are in " + folder);
    for (const report::Report& report : reports) deliver_report(report, invocation);
}

}  // namespace

std::vector<Submission> all_submissions(const Invocation& invocation) {
    const std::string folder = cluster::state_folder(invocation.settings, invocation.environment);
    const cluster::Slurm slurm(invocation.environment);
    std::vector<Submission> submissions;
    for (const std::string& id : Submission::ids_in(folder)) {
        Submission& submission = submissions.emplace_back(Submission::open(folder, id));
        // With a shared home, some are on a cluster that cannot be asked from here. They count as queued.
        const auto error = catch_unless_interrupted([&] { refresh(submission, slurm); });
        if (error) invocation.tell("warning: " + id + " is as it was last seen: " + error->message);
    }
    return submissions;
}

Strings clear_submissions(const Invocation& invocation) {
    const std::string folder = cluster::state_folder(invocation.settings, invocation.environment);
    make_directories(folder);
    const auto lock = store::Lock::take(folder + "/lock",
                                        [&](const std::string& holder) { invocation.tell("waiting for " + holder); });
    std::vector<Submission> newest_first = all_submissions(invocation);
    std::ranges::reverse(newest_first);
    std::set<std::string> kept;
    Strings cleared;
    for (const Submission& each : newest_first) {
        const cluster::TaskStatuses statuses = statuses_of(each);
        if (!kept.contains(each.id()) && std::ranges::none_of(statuses, &TaskStatus::is_queued)) {
            remove_tree(each.folder());
            cleared.insert(cleared.begin(), each.id());
            continue;
        }
        for (const cluster::Task& task : each.tasks) kept.insert(parent_path(task.stem));
    }
    cluster::clear_trees(folder);
    return cleared;
}

void prepare_gathering(const Invocation& invocation, std::size_t node_types) {
    Invocation each = invocation;
    if (node_types > 1) {
        output_files(invocation, matrix_forms);
        each.settings.reset(setting::report);
    }
    prepare_report(each);
}

ExitStatus follow(Submission& submission, const Invocation& invocation, cluster::Dispatcher* dispatcher) {
    if (auto error = catch_error([&] { wait_for_jobs(submission, invocation, dispatcher); })) {
        throw std::move(*error).with_suggestion("the jobs go on; 'blocksmith jobs wait " + submission.id() +
                                                "' waits for them, and 'blocksmith jobs cancel " + submission.id() +
                                                "' ends them");
    }
    invocation.console->show_jobs(submission);
    const TaskStatuses statuses = statuses_of(submission);
    const auto count = [&](Outcome outcome) { return std::ranges::count(statuses, outcome, &TaskStatus::outcome); };
    if (count(Outcome::unsubmitted) > 0) invocation.tell("to submit the rest, run this again: " + submission.command);
    deliver(submission, statuses, invocation);
    return count(Outcome::succeeded) == std::ssize(statuses) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace blocksmith::workflow
