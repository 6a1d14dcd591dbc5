#include "workflow/jobs/submitting.hpp"

#include "cluster/order.hpp"
#include "cluster/pins.hpp"
#include "engine/executors/step_limit.hpp"
#include "store/lock.hpp"
#include "system/safe_folders.hpp"
#include "system/signals.hpp"
#include "workflow/jobs/following.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::workflow {
namespace {

std::string typed_command(const Invocation& invocation) {
    Strings words = split(try_read_file("/proc/self/cmdline").value_or(""), '\0');
    if (!words.empty()) words.pop_back();
    const Redactor redactor = invocation.redactor();
    for (std::string& word : words) {
        // Any header may be a secret, whatever its name.
        if (const std::size_t header = word.find("::"); header != std::string::npos)
            word = word.substr(0, header) + "::***";
        word = shell_quote(redactor.redact(word));
    }
    return join(words, " ");
}

// The queued job would install the module, and ours would then find nothing to do.
void refuse_rivals(cluster::Dispatcher& dispatcher, const std::vector<TypeWork::Item>& items,
                   const Invocation& invocation) {
    for (const TypeWork::Item& item : items) {
        const std::string rival = item.is_installed ? "" : dispatcher.rival_of(item.work);
        if (rival.empty()) continue;
        refuse(invocation, "queued-otherwise",
               item.work.task.name + " is queued as job " + rival + " with other rules, easyblocks or settings",
               "cancel that job, or wait for it and submit again with --rebuild");
    }
}

void add_items(cluster::Dispatcher& dispatcher, std::vector<TypeWork::Item>& items,
               std::map<std::string, std::size_t>& builders) {
    // By item: its own task, or else those that it waits for.
    std::vector<std::set<std::size_t>> tasks(items.size());
    for (std::size_t index = 0; index < items.size(); ++index) {
        cluster::Work& work = items[index].work;
        for (const std::size_t need : work.task.needs) tasks[index].insert(tasks[need].begin(), tasks[need].end());
        if (!items[index].is_installed) {
            // Slurm lets no job wait for one on another cluster.
            const std::string shared =
                items[index].shared_entry.empty() ? "" : items[index].shared_entry + work.task.cluster;
            if (builders.contains(shared)) tasks[index].insert(builders.at(shared));
            work.task.needs.assign(tasks[index].begin(), tasks[index].end());
            tasks[index] = {dispatcher.add(std::move(work))};
            if (!shared.empty()) builders.emplace(shared, *tasks[index].begin());
            continue;
        }
        work.task.needs.clear();
        if (const auto task = dispatcher.add_if_queued(std::move(work))) tasks[index].insert(*task);
    }
}

Error stopped_halfway(const cluster::Submission& submission, const cluster::Holdup& holdup) {
    const auto& tasks = submission.tasks;
    const auto left = std::ranges::count_if(tasks, [](const auto& task) { return task.job.empty(); });
    Error error = Error::failure(std::to_string(left) + " of " + std::to_string(tasks.size()) + " jobs " +
                                 (left == 1 ? "was" : "were") + " not submitted: " + holdup.why);
    if (left < std::ssize(tasks))
        error.context.push_back("the others are queued and go on; 'blocksmith jobs cancel " + submission.id() +
                                "' ends them");
    error.suggestion = holdup.is_passing ? "run the same command later, and it adds only the rest; with --job-wait it "
                                           "submits them as there is room"
                                         : "fix that and run the command again; it adds only the rest";
    return error;
}

}  // namespace

void refuse(const Invocation& invocation, const std::string& id, const std::string& message,
            const std::string& suggestion) {
    const Finding finding = with_waivers({Severity::error, id, message}, invocation.settings[setting::waive]);
    if (finding.severity == Severity::error)
        throw Error::failure(message + " [" + id + "]").with_suggestion(suggestion);
    invocation.tell(finding.render());
}

Invocation on_type(const cluster::NodeType& type, Invocation invocation) {
    invocation.settings = settings_on(type, std::move(invocation.settings));
    invocation.environment = environment_on(type, std::move(invocation.environment));
    return invocation;
}

cluster::Work work_for(const cluster::NodeType& type, const Invocation& invocation, bool keeps_profile) {
    const engine::StepLimit well_formed(invocation.settings);
    cluster::Work work{.task = {.node_type = type.name},
                       .place = real_path(invocation.settings.all_modules_path()),
                       .order = {.node_type = type.name, .changes = invocation.tested},
                       .resources = cluster::resource_options(invocation.settings),
                       .program = invocation.settings.has(setting::job_command)
                                      ? invocation.settings[setting::job_command]
                                      : shell_quote(invocation.installation.program()),
                       .environment = invocation.environment};
    Settings settings = cluster::settings_in_job(invocation.settings);
    if (!type.name.empty() && !keeps_profile) settings.reset(setting::host);
    if (!type.profile.empty()) work.order.planned_processor = target_host(invocation).cpu.microarchitecture;
    work.task.cluster = cluster::cluster_of(invocation.settings, invocation.environment);
    if (!work.task.cluster.empty()) work.resources.push_back("--clusters=" + work.task.cluster);
    const rules::Rules rules = rules::Rules::load(settings, invocation.installation);
    work.rules = rules.snapshot();
    work.order.rules = cluster::rule_digests(rules);
    work.order.site_files = cluster::site_files(settings);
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
    std::optional lock = store::Lock::take(state_folder + "/lock", [&](const std::string& holder) {
        invocation.tell("waiting for " + holder + ", which submits jobs");
    });
    const cluster::Slurm slurm(invocation.environment);
    const auto or_own = [&](const std::string& cluster) { return cluster.empty() ? slurm.own_cluster() : cluster; };
    std::map<std::string, cluster::Queue> queues;
    for (const cluster::NodeType& type : types) {
        const Invocation run = on_type(type, invocation);
        const std::string name = or_own(cluster::cluster_of(run.settings, run.environment));
        if (!queues.contains(name)) queues.emplace(name, slurm.queue(name));
    }
    std::vector<TypeWork> works;
    for (const cluster::NodeType& type : types) {
        auto error = catch_error([&] { works.push_back(plan_for(type)); });
        if (error && !type.name.empty()) error->context.push_back("on the node type " + type.name);
        if (error) throw Error(*error);
        for (TypeWork::Item& item : works.back().items) {
            item.work.task.cluster = or_own(item.work.task.cluster);
            for (cluster::Work& stage : item.work.stages) stage.task.cluster = or_own(stage.task.cluster);
        }
    }

    cluster::Submission submission = cluster::Submission::create(state_folder);
    submission.command = typed_command(invocation);
    submission.changes = invocation.tested;
    cluster::Dispatcher dispatcher(submission, slurm, std::move(queues), policy, output_folder);
    if (const auto error = catch_error([&] {
            for (const TypeWork& work : works) refuse_rivals(dispatcher, work.items, invocation);
        })) {
        remove_tree(submission.folder());
        throw Error(*error);
    }
    std::map<std::string, std::size_t> builders;  // the task that pushes each shared entry
    for (std::size_t index = 0; index < types.size(); ++index) {
        submission.node_types.emplace_back(types[index].name, works[index].planned);
        add_items(dispatcher, works[index].items, builders);
    }
    submission.save();
    std::optional<cluster::Holdup> holdup;
    if (const auto error = catch_error([&] { holdup = dispatcher.submit_rest(); }))
        holdup = {join_words({error->message, join(error->context, "; ")})};
    cluster::clear_trees(state_folder);
    lock.reset();

    const bool waits =
        settings[setting::job_wait] || settings.has(setting::report) || settings[setting::upload_test_report];
    if (waits && (!holdup || holdup->is_passing)) {
        invocation.tell("waiting for submission " + submission.id() + ": " + counts_text(statuses_of(submission)));
        if (holdup) invocation.tell("the rest is submitted as there is room: " + holdup->why);
        return follow(submission, invocation, &dispatcher);
    }
    invocation.console->show_jobs(submission);
    if (holdup) throw stopped_halfway(submission, *holdup);
    if (!submission.tasks.empty())
        invocation.tell("'blocksmith jobs' shows their state, and 'blocksmith jobs wait' gathers their reports");
    return ExitStatus::done;
}

}  // namespace blocksmith::workflow
