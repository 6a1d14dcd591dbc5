#include "cluster/slurm.hpp"

#include "system/error.hpp"
#include "system/lines.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

namespace blocksmith::cluster {
namespace {

constexpr double time_limit_seconds = 300;

/// sbatch has found the queue full, and is about to sleep and try again for minutes.
struct QueueIsFull : std::exception {};

Error failure_of(const std::string& program, const Exit& exit, const std::string& errors) {
    Error error = Error::failure(program + " " + exit.describe());
    error.context = split(trim(errors), '\n');
    return error;
}

Environment for_new_job(Environment environment) {
    static const Strings about_the_cluster{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT"};
    const bool is_inside_job = environment.contains("SLURM_JOB_ID");
    std::erase_if(environment, [&](const auto& variable) {
        const std::string& name = variable.first;
        // The first two would turn our one job into something else; the GPUs here are not those of the job's node.
        return name == "SBATCH_WAIT" || name == "SBATCH_ARRAY_INX" || name.ends_with("_VISIBLE_DEVICES") ||
               (is_inside_job && name.starts_with("SLURM_") && !contains(about_the_cluster, name));
    });
    return environment;
}

}  // namespace

void add_squeue_line(Queue& queue, const std::string& line) {
    if (!contains(line, comment_prefix)) return;
    const Strings fields = split(line, '|');
    if (fields.size() < 4 || !fields[2].starts_with(comment_prefix) || parse_integer(fields[0]).value_or(0) <= 0)
        return;
    const QueuedJob job{fields[0], fields[1], fields[3]};
    const auto [known, is_new] = queue.emplace(fields[2], job);
    if (!is_new && known->second.has_ended()) known->second = job;
}

bool QueuedJob::has_ended() const {
    static const Strings last_states{"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT",  "OUT_OF_MEMORY",
                                     "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "DEADLINE", "REVOKED"};
    return contains(last_states, state);
}

Slurm::Slurm(Environment environment) : environment_(std::move(environment)) {
    // A user's own defaults would hide jobs from us, or ask questions.
    std::erase_if(environment_, [](const auto& variable) {
        return variable.first.starts_with("SQUEUE_") || variable.first.starts_with("SCANCEL_");
    });
}

void Slurm::require(const std::string& program) const {
    if (!find_program(program, environment_))
        throw Error::input("jobs need Slurm's " + program + ", which is not on the PATH");
}

Submitted Slurm::submit(const Strings& options, const std::string& script, const Environment& environment) const {
    require("sbatch");
    Command command{{"sbatch", "--parsable"}, for_new_job(environment), "", script, time_limit_seconds};
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    std::string output, errors;
    Exit exit;
    try {
        exit = run_command(
            command, [&](std::string_view text) { output += text; },
            [&](std::string_view text) {
                errors += text;
                if (contains(errors, "sleeping and retrying")) throw QueueIsFull();
            });
    } catch (const QueueIsFull&) {
        return {"", "Slurm cannot accept another job for now; its queue may be full (MaxJobCount)", true};
    }
    static const Pattern id(R"(^(\d+)(;.*)?$)");
    if (const auto match = id.search(output); match && exit.ok()) return {(*match)[1]};
    static const Pattern limit(R"((?i)MaxSubmit|GrpSubmit|queue full|temporarily)");
    const std::string said = join(split(trim(errors), '\n'), "; ");
    return {"", said.empty() ? "sbatch " + exit.describe() + " and gave no job id" : said, limit.found_in(errors)};
}

Queue Slurm::queue() const {
    require("squeue");
    const Strings arguments{"squeue", "--noheader", "--all", "--states=all", "--format=%i|%T|%k|%R"};
    Queue queue;
    LineSplitter lines([&](const std::string& line) { add_squeue_line(queue, line); });
    std::string errors;
    const Exit exit = run_command(
        {arguments, environment_, "", "", time_limit_seconds}, [&](std::string_view text) { lines.write(text); },
        [&](std::string_view text) { errors += text; });
    if (!exit.ok()) throw failure_of("squeue", exit, errors);
    return queue;
}

void Slurm::cancel(const Strings& ids) const {
    if (ids.empty()) return;
    require("scancel");
    Command command{{"scancel", "--quiet"}, environment_, "", "", time_limit_seconds};
    command.arguments.insert(command.arguments.end(), ids.begin(), ids.end());
    const Captured result = capture_command(command);
    if (!result.exit.ok()) throw failure_of("scancel", result.exit, result.errors);
}

}  // namespace blocksmith::cluster
