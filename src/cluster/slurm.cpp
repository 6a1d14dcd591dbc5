#include "cluster/slurm.hpp"

#include "system/error.hpp"
#include "system/lines.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <blocksmith/fields.hpp>

#include <algorithm>
#include <array>

namespace blocksmith::cluster {
namespace {

constexpr double time_limit_seconds = 300;
constexpr std::array<std::string_view, 14> state_words{
    "PENDING",   "RUNNING", "COMPLETING",    "REVOKED",   "FORGOTTEN", "COMPLETED", "FAILED",
    "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "DEADLINE"};

/// sbatch has found the queue full, and is about to sleep and try again for minutes.
struct QueueIsFull : std::exception {};

Error failure_of(const std::string& program, const Exit& exit, const std::string& errors) {
    Error error = Error::failure(program + " " + exit.describe());
    error.context = split(trim(errors), '\n');
    return error;
}

// The options name the cluster.
bool chooses_cluster(const std::string& variable) {
    return variable == "SLURM_CLUSTERS" || variable == "SBATCH_CLUSTERS";
}

Environment for_new_job(Environment environment) {
    static const Strings about_the_cluster{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT"};
    const bool is_inside_job = environment.contains("SLURM_JOB_ID");
    std::erase_if(environment, [&](const auto& variable) {
        const std::string& name = variable.first;
        // The first two would turn our one job into something else; the GPUs here are not those of the job's node.
        return name == "SBATCH_WAIT" || name == "SBATCH_ARRAY_INX" || name.ends_with("_VISIBLE_DEVICES") ||
               chooses_cluster(name) ||
               (is_inside_job && name.starts_with("SLURM_") && !contains(about_the_cluster, name));
    });
    return environment;
}

}  // namespace

std::string script_name(const std::string& tag) {
    return replace_all(tag, "/", "-") + ".sh";
}

void add_squeue_line(Queue& queue, const std::string& line) {
    static const Pattern number(R"(\A\d{1,10}\z)");
    static const Pattern tag("(" + std::string(tag_prefix) + R"(\w++:\w++:s\d++)[/-](\d++:\d++))");
    const Strings fields = split(line, '|');
    if (fields.size() < 4 || !number.found_in(fields[0])) return;
    QueuedJob job{fields[0], decode<JobState>(fields[1]), fields[2], fields[3]};
    for (const Match& match : tag.search_all(line)) job.tag = match[1] + "/" + match[2];
    // In a federation, each cluster but the one that runs the job has it as REVOKED.
    const auto [known, is_new] = queue.emplace(job.id, job);
    if (!is_new && known->second.state == JobState::revoked) known->second = job;
}

Value to_value(JobState state) {
    return state_words.at(static_cast<std::size_t>(state));
}

void from_value(const Value& word, JobState& state) {
    const auto* found = word.truthy() ? std::ranges::find(state_words, word.as_text()) : state_words.begin();
    state = found == state_words.end() ? JobState::running : static_cast<JobState>(found - state_words.begin());
}

Slurm::Slurm(Environment environment) : environment_(std::move(environment)) {
    // A user's own defaults would hide jobs from us, or ask questions.
    std::erase_if(environment_, [](const auto& variable) {
        return variable.first.starts_with("SQUEUE_") || variable.first.starts_with("SCANCEL_") ||
               chooses_cluster(variable.first);
    });
}

Command Slurm::command_for(const std::string& cluster, Strings arguments) const {
    if (!find_program(arguments.front(), environment_))
        throw Error::input("jobs need Slurm's " + arguments.front() + ", which is not on the PATH");
    if (!cluster.empty() && cluster != own_cluster()) arguments.push_back("--clusters=" + cluster);
    return {std::move(arguments), environment_, "", "", time_limit_seconds};
}

const std::string& Slurm::own_cluster() const {
    if (!own_cluster_.empty()) return own_cluster_;
    static const Pattern name(R"(^ClusterName\s*=\s*(\S+))");
    const Captured result = capture_command(command_for("", {"scontrol", "show", "config"}));
    const auto match = name.search(result.output);
    if (!match) throw failure_of("scontrol", result.exit, result.errors);
    own_cluster_ = to_lower((*match)[1]);
    return own_cluster_;
}

Submitted Slurm::submit(const Strings& options, const std::string& script, const Environment& environment) const {
    Command command = command_for("", {"sbatch", "--parsable"});
    command.environment = for_new_job(environment);
    append(command.arguments, options);
    command.arguments.push_back(script);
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
    static const Pattern id(R"(^(\d+)(?:;(\S*))?$)");
    if (const auto match = id.search(output); match && exit.ok())
        return {.id = (*match)[1], .cluster = to_lower((*match)[2])};
    static const Pattern limit(R"((?i)MaxSubmit|GrpSubmit|queue full|temporarily)");
    const std::string said = join(split(trim(errors), '\n'), "; ");
    return {"", said.empty() ? "sbatch " + exit.describe() + " and gave no job id" : said, limit.found_in(errors)};
}

Queue Slurm::queue(const std::string& cluster) const {
    const Command command = command_for(
        cluster, {"squeue", "--noheader", "--all", "--sibling", "--states=all", "--format=%i|%T|%R|%j|%k|%o"});
    Queue queue;
    LineSplitter lines([&](const std::string& line) { add_squeue_line(queue, line); });
    std::string errors;
    const Exit exit = run_command(
        command, [&](std::string_view text) { lines.write(text); }, [&](std::string_view text) { errors += text; });
    if (!exit.ok()) throw failure_of(cluster.empty() ? "squeue" : "squeue for the cluster " + cluster, exit, errors);
    return queue;
}

void Slurm::cancel(const std::string& cluster, const Strings& ids) const {
    if (ids.empty()) return;
    Command command = command_for(cluster, {"scancel", "--quiet"});
    append(command.arguments, ids);
    const Captured result = capture_command(command);
    if (!result.exit.ok()) throw failure_of("scancel", result.exit, result.errors);
}

}  // namespace blocksmith::cluster
