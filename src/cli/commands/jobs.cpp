#include "cli/commands/commands.hpp"
#include "cli/terminal/console.hpp"
#include "report/escaping.hpp"
#include "system/signals.hpp"
#include "workflow/jobs/following.hpp"
#include "workflow/jobs/submitting.hpp"

namespace blocksmith::cli {
namespace {

using cluster::Submission;

ExitStatus list_submissions(const Invocation& invocation) {
    List values;
    std::vector<Strings> rows;
    for (const Submission& submission : all_submissions(invocation)) {
        const cluster::TaskStatuses statuses = statuses_of(submission);
        values.push_back(describe_jobs(submission, statuses));
        rows.push_back({submission.id(), counts_text(statuses), report::shortened(submission.command, 200)});
    }
    invocation.settings[setting::json] ? print_json(Dict{{"submissions", values}}) : print_table(rows);
    return ExitStatus::done;
}

ExitStatus run_jobs(const Invocation& invocation, const Options&) {
    const Strings& operands = invocation.operands;
    const std::string action = operands.empty() ? "status" : operands.front();
    const std::string id = operands.size() > 1 ? operands[1] : "";
    if (action == "run") {
        choose_colour("never", false, invocation.environment);  // all that a job prints is a log
        Invocation job = invocation;
        job.console = terminal_console(false, job.environment);
        return run_order(id, job);
    }
    if (action != "wait" &&
        (invocation.settings.has(setting::report) || invocation.settings[setting::upload_test_report]))
        throw Error::input("only 'jobs wait' delivers reports");
    if (action == "list") return list_submissions(invocation);
    if (action == "clear") {
        const Strings cleared = clear_submissions(invocation);
        return answer(invocation, Dict{{"cleared", cleared}},
                      cleared.empty() ? "no submission has ended" : "cleared " + join(cleared, ", "));
    }

    const cluster::Slurm slurm(invocation.environment);
    Submission submission = Submission::open(cluster::state_folder(invocation.settings, invocation.environment), id);
    if (action == "wait") {
        Invocation waiting = invocation;
        waiting.tested = submission.changes;
        prepare_gathering(waiting, submission.node_types.size());
        catch_interruptions();
        return follow(submission, waiting, nullptr);
    }
    action == "cancel" ? cancel(submission, slurm) : refresh(submission, slurm);
    invocation.console->show_jobs(submission);
    return ExitStatus::done;
}

}  // namespace

const CommandSpec jobs_command{
    "jobs",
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
     {"cancel", "[SUBMISSION]", "Cancel the jobs that are queued or running"},
     {"list", "", "List the submissions"},
     {"clear", "", "Forget the submissions that have ended"},
     {"run", "FILE", ""}}};

}  // namespace blocksmith::cli
