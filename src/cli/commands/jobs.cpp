#include "cli/commands/commands.hpp"
#include "cli/jobs/following.hpp"
#include "cli/jobs/submitting.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/revisions.hpp"
#include "report/escaping.hpp"
#include "store/lock.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::cli {
namespace {

using cluster::Submission;

std::vector<Submission> all_submissions(const std::string& folder, const cluster::Slurm& slurm) {
    std::vector<Submission> submissions;
    for (const std::string& id : Submission::ids_in(folder)) {
        Submission& submission = submissions.emplace_back(Submission::open(folder, id));
        // With a shared home, some are on a cluster that cannot be asked from here. They count as queued.
        const auto error = catch_error([&] { refresh(submission, slurm); });
        throw_if_interrupted();
        if (error) tell("warning: " + id + " is as it was last seen: " + error->message);
    }
    return submissions;
}

void print_list(const std::vector<Submission>& submissions, const Invocation& invocation) {
    List values;
    std::vector<Strings> rows;
    for (const Submission& submission : submissions) {
        const cluster::Standings standings = standings_of(submission);
        values.push_back(to_value(submission, standings));
        rows.push_back({submission.id(), counts_text(standings), report::shortened(submission.command, 200)});
    }
    invocation.settings.flag("json") ? print_json(Dict{{"submissions", values}}) : print_table(rows);
}

/// A submission stays while one with queued jobs shares a job with it.
void clear(const std::string& folder, const cluster::Slurm& slurm, const Invocation& invocation) {
    make_directories(folder);
    const auto lock =
        store::Lock::take(folder + "/lock", [](const std::string& holder) { tell("waiting for " + holder); });
    std::vector<Submission> newest_first = all_submissions(folder, slurm);
    std::reverse(newest_first.begin(), newest_first.end());
    std::set<std::string> kept;
    Strings cleared;
    for (const Submission& each : newest_first) {
        const cluster::Standings standings = standings_of(each);
        if (!kept.contains(each.id()) && std::none_of(standings.begin(), standings.end(),
                                                      [](const auto& standing) { return standing.is_queued(); })) {
            remove_tree(each.folder());
            cleared.insert(cleared.begin(), each.id());
            continue;
        }
        for (const cluster::Task& task : each.tasks) kept.insert(parent_path(task.stem));
    }
    cluster::clear_trees(folder);
    if (invocation.settings.flag("json")) return print_json(Dict{{"cleared", cleared}});
    print_line(cleared.empty() ? "no submission has ended" : "cleared " + join(cleared, ", "));
}

ExitStatus run_jobs(const Invocation& invocation) {
    const Strings& operands = invocation.operands;
    const std::string action = operands.empty() ? "status" : operands.front();
    const std::string id = operands.size() > 1 ? operands[1] : "";
    if (action == "run") return run_order(id, invocation);
    if (action != "wait" && (invocation.settings.flag("report") || invocation.settings.flag("upload-test-report")))
        throw Error::input("only 'jobs wait' delivers reports");
    const std::string folder = cluster::state_folder(invocation.settings, invocation.environment);
    const cluster::Slurm slurm(invocation.environment);
    if (action == "list" || action == "clear") {
        action == "list" ? print_list(all_submissions(folder, slurm), invocation) : clear(folder, slurm, invocation);
        return ExitStatus::done;
    }

    Submission submission = Submission::open(folder, id);
    if (action == "wait") {
        Invocation call = invocation;
        call.changes = submission.changes;
        prepare_gathering(call, submission.node_types.size());
        catch_interruptions();
        return follow(submission, call, nullptr);
    }
    action == "cancel" ? cancel(submission, slurm) : refresh(submission, slurm);
    print_status(submission, invocation);
    return ExitStatus::done;
}

}  // namespace

CommandSpec jobs_command() {
    return {"jobs",
            "[status|wait|cancel|list|clear] [SUBMISSION]",
            "Show, wait for or cancel the Slurm jobs that --job has submitted",
            "By default it is the status of the latest submission. Nothing here needs Slurm's accounting.\n\n"
            "  blocksmith install stack.yml --robot --job --job-node-types nodes.toml\n"
            "  blocksmith jobs wait --report matrix.html\n"
            "  blocksmith jobs cancel s12",
            {},
            run_jobs,
            "report,upload-test-report,job-state-dir,job-polling-interval",
            {{"status", "[SUBMISSION]", "Show the state of each job"},
             {"wait", "[SUBMISSION]", "Wait for the jobs and gather their reports; exit with 1 unless all succeeded"},
             {"cancel", "[SUBMISSION]", "End the jobs that are queued or running"},
             {"list", "", "List the submissions"},
             {"clear", "", "Forget the submissions that have ended"},
             {"run", "FILE", ""}}};
}

}  // namespace blocksmith::cli
