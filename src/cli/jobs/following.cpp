#include "cli/jobs/following.hpp"

#include "cli/reports/forms.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/gathering.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

namespace blocksmith::cli {
namespace {

using cluster::Outcome;
using cluster::Standing;
using cluster::Standings;
using cluster::Submission;
using cluster::Task;
using Clock = std::chrono::steady_clock;

/// A controller that restarts must not end a wait of hours.
constexpr std::chrono::minutes patience_with_slurm{15};

std::string title_of(const Task& task) {
    return report::printable(task.name) + (task.node_type.empty() ? "" : " on " + task.node_type);
}

void tell_changes(const Submission& submission, const Standings& before, const Standings& now) {
    for (std::size_t index = 0; index < now.size(); ++index) {
        const Standing& standing = now[index];
        if (standing.outcome == before[index].outcome || standing.outcome == Outcome::pending) continue;
        tell(join_words({title_of(submission.tasks[index]) + ":",
                         painted_state(to_text(standing.outcome), Stream::messages),
                         standing.why.empty() ? "" : "(" + report::printable(standing.why) + ")"}));
    }
}

void wait_for_jobs(Submission& submission, const Invocation& invocation, cluster::Dispatcher* dispatcher) {
    const cluster::Slurm slurm(invocation.environment);
    const double longest_pause = cluster::policy_from(invocation.settings).polling_seconds;
    refresh(submission, slurm);
    Standings standings = standings_of(submission);
    std::optional<cluster::Holdup> holdup;
    Clock::time_point last_answer = Clock::now();
    double pause = std::min(0.5, longest_pause);
    while (true) {
        const auto error = catch_error([&] {
            if (dispatcher) holdup = dispatcher->submit_rest();
            refresh(submission, slurm);
        });
        if (error && (interruption() != 0 || Clock::now() - last_answer > patience_with_slurm)) throw Error(*error);
        if (error) tell("warning: " + join_words({error->message + ";", "trying again:", join(error->context, "; ")}));
        if (!error) last_answer = Clock::now();
        if (holdup && !holdup->is_passing && std::exchange(dispatcher, nullptr)) tell("error: " + holdup->why);

        const Standings before = std::exchange(standings, standings_of(submission));
        tell_changes(submission, before, standings);
        const auto goes_on = [&](const Standing& each) {
            return each.is_queued() || (dispatcher && each.outcome == Outcome::unsubmitted);
        };
        if (std::none_of(standings.begin(), standings.end(), goes_on)) return;
        sleep_interruptibly(pause);
        pause = std::min(pause * 1.5, longest_pause);
    }
}

void deliver(const Submission& submission, const Standings& standings, Invocation invocation) {
    std::vector<report::Report> reports = gather_reports(submission, standings);
    const std::string folder = submission.folder() + "/reports";
    make_directories(folder);
    for (report::Report& report : reports) {
        report = redacted(report, redactor_of(invocation));
        write_report(report, join_path(folder, replace_all(report.host.name, "/", "-") + ".json"));
    }
    const bool is_json = invocation.settings.flag("json");
    if (reports.size() > 1) {
        const report::Matrix matrix = report::make_matrix(reports);
        if (!is_json) print("\n" + matrix_text(matrix, "text"));
        write_matrix_files(matrix, invocation);
        invocation.settings.reset("report");
    } else if (!is_json && submission.tasks.size() == 1 && submission.tasks.front().recipe.empty()) {
        print("\n" + to_plain_text(reports.front()));
    }
    tell("the reports are in " + folder);
    for (const report::Report& report : reports) deliver_report(report, invocation);
}

}  // namespace

std::string counts_text(const Standings& standings) {
    std::map<Outcome, int> counts;
    for (const Standing& standing : standings) ++counts[standing.outcome];
    Strings parts;
    for (const auto& [outcome, count] : counts) parts.push_back(std::to_string(count) + " " + to_text(outcome));
    return parts.empty() ? "nothing to do" : join(parts, ", ");
}

Value to_value(const Submission& submission, const Standings& standings) {
    const auto or_none = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
    List jobs;
    for (std::size_t index = 0; index < standings.size(); ++index) {
        const Task& task = submission.tasks[index];
        Strings needs;
        for (const std::size_t need : task.needs) needs.push_back(submission.tasks[need].name);
        jobs.emplace_back(Dict{{"name", task.name},
                               {"node_type", or_none(task.node_type)},
                               {"job", or_none(task.job)},
                               {"cluster", or_none(task.cluster)},
                               {"state", to_text(standings[index].outcome)},
                               {"why", or_none(standings[index].why)},
                               {"node", or_none(standings[index].node)},
                               {"needs", needs},
                               {"was_queued", task.was_queued},
                               {"output", or_none(task.output)}});
    }
    return Dict{{"submission", submission.id()},
                {"command", submission.command},
                {"folder", submission.folder()},
                {"jobs", jobs}};
}

void print_status(const Submission& submission, const Invocation& invocation) {
    const Standings standings = standings_of(submission);
    if (invocation.settings.flag("json")) return print_json(to_value(submission, standings));
    std::vector<Strings> rows;
    for (std::size_t index = 0; index < standings.size(); ++index) {
        const Task& task = submission.tasks[index];
        const Standing& standing = standings[index];
        Strings remarks{standing.node, standing.why, task.was_queued ? "was queued already" : ""};
        std::erase(remarks, "");
        rows.push_back({task.job.empty() ? "-" : task.job, painted_state(to_text(standing.outcome)), title_of(task)});
        if (!remarks.empty()) rows.back().push_back(report::printable(join(remarks, ": ")));
        if (standing.outcome == Outcome::failed && !task.output.empty())
            rows.push_back({"", "", "", "see " + task.output});
    }
    print_table(rows);
    print_line("submission " + submission.id() + ": " + counts_text(standings));
}

void prepare_gathering(const Invocation& invocation, std::size_t node_types) {
    Invocation each = invocation;
    if (node_types > 1) {
        matrix_outputs(invocation);
        each.settings.reset("report");
    }
    prepare_report(each);
}

ExitStatus follow(Submission& submission, const Invocation& invocation, cluster::Dispatcher* dispatcher) {
    if (auto error = catch_error([&] { wait_for_jobs(submission, invocation, dispatcher); })) {
        throw std::move(*error).with_suggestion("the jobs go on; 'blocksmith jobs wait " + submission.id() +
                                                "' waits for them, and 'blocksmith jobs cancel " + submission.id() +
                                                "' ends them");
    }
    print_status(submission, invocation);
    const Standings standings = standings_of(submission);
    const auto count = [&](Outcome outcome) {
        return std::count_if(standings.begin(), standings.end(),
                             [&](const auto& each) { return each.outcome == outcome; });
    };
    if (count(Outcome::unsubmitted) > 0) tell("to submit the rest, run this again: " + submission.command);
    deliver(submission, standings, invocation);
    return count(Outcome::succeeded) == std::ssize(standings) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace blocksmith::cli
