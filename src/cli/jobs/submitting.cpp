#include "cli/jobs/submitting.hpp"

#include "build/execution/step_limit.hpp"
#include "cli/call/resolving.hpp"
#include "cli/jobs/following.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/order.hpp"
#include "store/lock.hpp"
#include "system/safe_folders.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::cli {
namespace {

std::string typed_command(const Invocation& invocation) {
    Strings words = split(try_read_file("/proc/self/cmdline").value_or(""), '\0');
    if (!words.empty()) words.pop_back();
    const Redactor redactor = redactor_of(invocation);
    for (std::string& word : words) {
        // Any header may be a secret, whatever its name.
        if (const std::size_t header = word.find("::"); header != std::string::npos)
            word = word.substr(0, header) + "::***";
        word = shell_quote(redactor.redact(word));
    }
    return join(words, " ");
}

void add_items(cluster::Dispatcher& dispatcher, std::vector<TypeWork::Item>& items) {
    // By item: its own task, or else those that it waits for.
    std::vector<std::set<std::size_t>> tasks(items.size());
    for (std::size_t index = 0; index < items.size(); ++index) {
        cluster::Work& work = items[index].work;
        for (const std::size_t need : work.task.needs) tasks[index].insert(tasks[need].begin(), tasks[need].end());
        if (!items[index].is_installed) {
            work.task.needs.assign(tasks[index].begin(), tasks[index].end());
            tasks[index] = {dispatcher.add(std::move(work))};
            continue;
        }
        work.task.needs.clear();
        if (const auto task = dispatcher.add_if_queued(std::move(work))) tasks[index].insert(*task);
    }
}

Error stopped_halfway(const cluster::Submission& submission, const cluster::Holdup& holdup) {
    const auto& tasks = submission.tasks;
    const auto left = std::count_if(tasks.begin(), tasks.end(), [](const auto& task) { return task.job.empty(); });
    Error error = Error::failure(std::to_string(left) + " of " + std::to_string(tasks.size()) + " jobs " +
                                 (left == 1 ? "was" : "were") + " not submitted: " + holdup.why);
    if (left < std::ssize(tasks))
        error.context.push_back("the others are queued and go on; 'blocksmith jobs cancel " + submission.id() +
                                "' ends them");
    error.suggestion = holdup.is_passing ? "run the same command later, and it adds only the rest; with --job-wait it "
                                           "submits them as there is room"
                                         : "mend that and run the command again; it adds only the rest";
    return error;
}

}  // namespace

Invocation on_type(const cluster::NodeType& type, Invocation invocation) {
    invocation.settings = settings_on(type, std::move(invocation.settings));
    invocation.environment = environment_on(type, std::move(invocation.environment));
    return invocation;
}

cluster::Work work_for(const cluster::NodeType& type, const Invocation& call, const char* kind) {
    const build::StepLimit well_formed(call.settings);
    cluster::Work work{.task = {.node_type = type.name},
                       .place = real_path(call.settings.all_modules_path()),
                       .order = {{"kind", kind}, {"node_type", type.name}, {"changes", call.changes}},
                       .resources = cluster::resource_options(call.settings),
                       .program = call.settings.flag("job-command") ? call.settings.text("job-command")
                                                                    : shell_quote(call.installation.program()),
                       .environment = call.environment};
    Settings settings = cluster::settings_in_job(call.settings);
    if (!type.name.empty()) settings.reset("host");
    if (!type.profile.empty()) work.order.set("planned_processor", target_host(call).cpu.microarchitecture);
    cluster::pack_settings(settings, work.order, work.environment);
    return work;
}

ExitStatus submit_jobs(const Invocation& invocation,
                       const std::function<TypeWork(const cluster::NodeType&)>& plan_for) {
    const Settings& settings = invocation.settings;
    const cluster::Policy policy = cluster::policy_from(settings);
    const std::vector<cluster::NodeType> types = cluster::node_types_of(settings);
    const std::string output_folder = cluster::output_folder(settings);
    const std::string state_folder = cluster::state_folder(settings, invocation.environment);
    cluster::resource_options(settings);
    prepare_gathering(invocation, types.size());
    catch_interruptions();

    const Trust trust{settings.software_path(), 0775};
    make_safe_folder(state_folder, trust);
    if (!is_directory(output_folder)) make_safe_folder(output_folder, trust);
    std::optional lock = store::Lock::take(state_folder + "/lock", [](const std::string& holder) {
        tell("waiting for " + holder + ", which submits jobs");
    });
    const cluster::Slurm slurm(invocation.environment);
    cluster::Queue queue = slurm.queue();
    std::vector<TypeWork> works;
    for (const cluster::NodeType& type : types) {
        auto error = catch_error([&] { works.push_back(plan_for(type)); });
        if (error && !type.name.empty()) error->context.push_back("on the node type " + type.name);
        if (error) throw Error(*error);
    }

    cluster::Submission submission = cluster::Submission::create(state_folder);
    submission.command = typed_command(invocation);
    submission.changes = invocation.changes;
    cluster::Dispatcher dispatcher(submission, slurm, std::move(queue), policy, output_folder);
    for (std::size_t index = 0; index < types.size(); ++index) {
        submission.node_types.set(types[index].name,
                                  Dict{{"host", works[index].host}, {"installed", works[index].installed}});
        add_items(dispatcher, works[index].items);
    }
    submission.save();
    std::optional<cluster::Holdup> holdup;
    if (const auto error = catch_error([&] { holdup = dispatcher.submit_rest(); }))
        holdup = {join_words({error->message, join(error->context, "; ")})};
    lock.reset();

    const bool waits = settings.flag("job-wait") || settings.flag("report") || settings.flag("upload-test-report");
    if (waits && (!holdup || holdup->is_passing)) {
        tell("waiting for submission " + submission.id() + ": " + counts_text(standings_of(submission)));
        if (holdup) tell("the rest is submitted as there is room: " + holdup->why);
        return follow(submission, invocation, &dispatcher);
    }
    print_status(submission, invocation);
    if (holdup) throw stopped_halfway(submission, *holdup);
    if (!submission.tasks.empty())
        tell("'blocksmith jobs' shows how they stand, and 'blocksmith jobs wait' gathers their reports");
    return ExitStatus::done;
}

}  // namespace blocksmith::cli
