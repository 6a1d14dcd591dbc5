#include "schedule/installing/install_run.hpp"

#include "engine/resume/resumption.hpp"
#include "schedule/installing/build_times.hpp"
#include "schedule/installing/fetch_run.hpp"
#include "schedule/installing/graph.hpp"
#include "schedule/installing/install_checks.hpp"
#include "schedule/installing/mailbox.hpp"
#include "schedule/workers/spare_worker.hpp"
#include "store/recovery.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

namespace blocksmith::schedule {
namespace {

void clear_up_after_crash(const engine::Job& job, const Orphans& orphans, Error& error) {
    // File locks do not exclude threads.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const auto problem = catch_error([&] {
        orphans.end();
        append(error.context, store::recover_all(job.settings));
        if (const std::string log = engine::layout_of(job).log(); is_file(log))
            error.context.push_back("log:     " + log);
        if (!engine::builds_nothing(job) && is_file(engine::trace_path(engine::layout_of(job))))
            engine::suggest_resuming(job, error);
    });
    if (problem) error.context.push_back("while clearing up: " + problem->message);
}

/// Has `worker` install one package, and ends it. If it dies, this ends what it left running and puts the install tree
/// right. Many threads may call this at once.
report::BuildResult build_package(Worker& worker, const engine::Job& job, const std::string& run_folder,
                                  const Listener& listen, const Orphans& orphans) {
    report::BuildResult build;
    if (auto failure = catch_error([&] { build = worker.ask(engine::request::Install{run_folder}, job, listen); })) {
        if (worker.has_crashed()) clear_up_after_crash(job, orphans, *failure);
        build = {.status = report::Status::failed, .error = std::move(failure)};
    }
    worker.dismiss();
    build.module = job.package.module;
    build.file = job.package.recipe.file;
    if (build.error) build.step = worker.step();
    // A worker is always ended with SIGTERM, whatever signal the run got.
    if (const auto ours = catch_error(throw_if_interrupted); ours && build.error)
        build.error->message = replace_all(build.error->message, "interrupted by SIGTERM", ours->message);
    return build;
}

constexpr double seconds_between_ticks = 0.2;

// MAKEFLAGS cannot carry a path with white space.
std::string scratch_parent(const Environment& environment) {
    const std::string folder = value_of(environment, "TMPDIR");
    const bool is_usable = folder.starts_with('/') && shell_quote(folder) == folder && is_directory(folder);
    return is_usable ? folder : "/tmp";
}

// Why what needs this package cannot be built; empty if it can.
std::string obstacle_from(const report::BuildResult& build) {
    if (build.outcome == report::Outcome::stopped) return "it needs " + build.module + ", which was stopped";
    return build.status == report::Status::failed ? "it needs " + build.module + ", which failed" : "";
}

/// The calling thread owns all state. Each running package has a thread that listens to its worker and posts to it.
class InstallRun {
public:
    InstallRun(const plan::Plan& plan, const WorkerSetup& worker_setup, const MakeJob& make_job,
               const ResolverOf& resolver_of, Observer& observer, Strings& errors, const host::Host& node)
        : plan_(plan),
          worker_setup_(worker_setup),
          make_job_(make_job),
          resolver_of_(resolver_of),
          observer_(observer),
          errors_(errors),
          folder_(scratch_parent(worker_setup.environment)),
          budget_(worker_setup.settings[setting::parallel] > 0 ? worker_setup.settings[setting::parallel] : node.cores,
                  node.memory_mib, folder_.path()),
          times_(worker_setup),
          graph_(plan, make_job),
          spare_(worker_setup),
          unstarted_(std::ranges::count_if(plan.nodes, &plan::Node::build)),
          builds_(plan.nodes.size()),
          has_started_(plan.nodes.size()) {}

    std::vector<report::BuildResult> run() {
        check();
        estimate();
        take(graph_.start());
        settle();
        const DownloadsAhead downloads = download_ahead();
        while (!running_.empty()) {
            const Deadline look = budget_.next_look();
            mailbox_.serve(budget_.descriptors(), look.milliseconds() < tick_.milliseconds() ? look : tick_);
            settle();
            if (tick_.has_passed()) tick();
        }
        times_.save();
        return results();
    }

private:
    struct Running {
        std::unique_ptr<Worker> worker;
        std::jthread thread;
    };

    void tell(const Finding& finding) {
        if (!told_.insert(finding.render()).second) return;
        if (finding.severity == Severity::error) errors_.push_back(finding.render());
        observer_.found(finding);
    }

    void check() {
        checked_ = check_before_install(
            plan_, worker_setup_, spare_.get(), make_job_, resolver_of_,
            [&](const engine::Event& event) { observer_.on_event("", event); },
            [&](const Finding& finding) { tell(finding); });
        for (std::size_t index = 0; index < checked_.size(); ++index) {
            if (!checked_[index].refusal) continue;
            stop_ = "a check failed, so nothing was built";
            record_failure(index, "check", checked_[index].refusal);
        }
    }

    void estimate() {
        for (const plan::Node& node : plan_.nodes)
            estimates_.push_back(node.build ? times_.estimate(*node.package) : 0);
        ranks_ = rank_chains(plan_, estimates_);
    }

    DownloadsAhead download_ahead() {
        std::vector<std::size_t> order;
        for (std::size_t index = 0; index < checked_.size(); ++index) {
            if (checked_[index].lacks_files && stop_.empty()) order.push_back(index);
        }
        std::ranges::stable_sort(
            order, [&](std::size_t a, std::size_t b) { return ranks_[a].from_start > ranks_[b].from_start; });
        Packages packages;
        for (const std::size_t index : order) packages.push_back(plan_.nodes[index].package.get());
        return {packages, worker_setup_, make_job_,
                [this, order](std::size_t number) { return !has_started_[order[number]]; }};
    }

    report::BuildResult unbuilt(std::size_t index, const std::string& why) const {
        return {.module = plan_.nodes[index].module, .file = plan_.nodes[index].package->recipe.file, .why = why};
    }

    void record(std::size_t index, report::BuildResult build) {
        observer_.finished(build);
        builds_[index] = std::move(build);
    }

    void record_failure(std::size_t index, const std::string& step, const std::optional<Error>& error) {
        report::BuildResult build = unbuilt(index, "");
        build.status = report::Status::failed;
        build.step = step;
        build.error = error;
        record(index, std::move(build));
    }

    void take(std::vector<Graph::Turn> turns) {
        for (Graph::Turn& turn : turns) {
            const std::size_t index = turn.index;
            if (builds_[index]) {
                if (turn.obstacle.empty()) pass_on(index);
            } else if (!turn.obstacle.empty()) {
                record(index, unbuilt(index, turn.obstacle));
            } else if (stop_.empty() && checked_[index].crash) {
                record_failure(index, "", checked_[index].crash);
                pass_on(index);
            } else if (stop_.empty()) {
                turn.job.replace = plan_.nodes[index].state != plan::State::missing;
                turn.job.indirect = checked_[index].indirect;
                jobs_.emplace(index, std::move(turn.job));
                budget_.queue(index, ranks_[index]);
            }
        }
    }

    /// Lets what needs this package go ahead, or tells it why it cannot.
    void pass_on(std::size_t index) { take(graph_.finish(index, obstacle_from(*builds_[index]))); }

    void stop(const std::string& why) {
        if (stop_.empty()) stop_ = why;
        budget_.clear_queue();
    }

    void settle() {
        if (interruption() != 0) stop("the run was interrupted");
        const Budget::Decisions decisions = budget_.settle();
        for (const Budget::Grant& grant : decisions.grants)
            running_.at(grant.package).worker->grant({grant.tokens, grant.jobserver});
        for (const std::size_t index : decisions.starts) start(index);
        // The next package most likely has the same plugins.
        if (!decisions.starts.empty() && unstarted_ > 0)
            spare_.get().prepare(jobs_.at(decisions.starts.back()).settings);
    }

    void start(std::size_t index) {
        const std::string& module = plan_.nodes[index].module;
        has_started_[index] = true;
        --unstarted_;
        observer_.started(module);
        if (estimates_[index] > 0) observer_.estimated(module, estimates_[index]);
        Running& running = running_[index];
        running.worker = spare_.take();
        running.thread = std::jthread([this, index, &running, &job = jobs_.at(index)](const std::stop_token& token) {
            const Listener listen = [&](const engine::Event& event) {
                if (token.stop_requested()) throw Error::failure("the run has ended");
                if (!std::holds_alternative<engine::event::Idle>(event))
                    mailbox_.post([this, index, event] { take_event(index, event); });
            };
            mailbox_.post([this, index, build = build_package(*running.worker, job, folder_.path(), listen, orphans_)] {
                finish(index, build);
            });
        });
    }

    void take_event(std::size_t index, const engine::Event& event) {
        const plan::Node& node = plan_.nodes[index];
        using namespace engine::event;
        const auto take = Overloaded{
            [&](const engine::Claim& claim) { budget_.claim(index, claim); },
            [&](const Release&) { budget_.release(index); },
            [&](const Found& found) { tell(placed(found.finding, *node.package)); },
            [&](const OneOf<Idle, Say, Step, Progress, Log, At> auto&) { observer_.on_event(node.module, event); },
        };
        std::visit(take, event);
    }

    void finish(std::size_t index, const report::BuildResult& build) {
        running_.erase(index);
        budget_.finish(index);
        const bool keeps_going = jobs_.extract(index).mapped().settings[setting::keep_going];
        record(index, build);
        const bool is_whole =
            build.why.empty() && build.outcome == report::Outcome::whole && !worker_setup_.settings[setting::resume];
        if (build.status == report::Status::success && is_whole) times_.note(build.module, build.seconds);
        if (build.status == report::Status::failed && !keeps_going && stop_.empty() && interruption() == 0) {
            stop(build.module + " failed, and --keep-going was not given");
            if (!running_.empty())
                observer_.on_event("", engine::event::Say{"letting the running builds end; no other starts"});
        }
        pass_on(index);
    }

    void tick() {
        tick_ = Deadline::in(seconds_between_ticks);
        spare_.drop_if_stale();
        BudgetUse use{budget_.in_use(), budget_.total()};
        for (const auto& [index, running] : running_) {
            if (const std::string awaited = budget_.awaited_by(index); !awaited.empty())
                use.waiting.emplace(plan_.nodes[index].module, awaited);
        }
        observer_.on_budget(use);
    }

    std::vector<report::BuildResult> results() {
        std::vector<report::BuildResult> builds;
        Strings obstacles(plan_.nodes.size());
        for (std::size_t index = 0; index < builds_.size(); ++index) {
            // A package that needs one which never started has had no turn, but may also need one that failed.
            for (const std::size_t needed : plan_.nodes[index].needs) {
                if (obstacles[index].empty()) obstacles[index] = obstacles[needed];
            }
            if (!plan_.nodes[index].build) continue;
            if (!builds_[index]) record(index, unbuilt(index, obstacles[index].empty() ? stop_ : obstacles[index]));
            builds.push_back(std::move(*builds_[index]));
            if (std::string own = obstacle_from(builds.back()); !own.empty()) obstacles[index] = std::move(own);
        }
        return builds;
    }

    const plan::Plan& plan_;
    const WorkerSetup& worker_setup_;
    const MakeJob& make_job_;
    const ResolverOf& resolver_of_;
    Observer& observer_;
    Strings& errors_;
    TemporaryDirectory folder_;
    Orphans orphans_;
    Budget budget_;
    BuildTimes times_;
    Graph graph_;
    SpareWorker spare_;
    std::ptrdiff_t unstarted_;
    Mailbox mailbox_;
    std::string stop_;  ///< why nothing more is started
    std::set<std::string> told_;
    Deadline tick_ = Deadline::in(0);

    // By node.
    std::vector<Checked> checked_;
    std::vector<double> estimates_;
    std::vector<Budget::Rank> ranks_;
    std::vector<std::optional<report::BuildResult>> builds_;
    std::vector<std::atomic<bool>> has_started_;
    std::map<std::size_t, engine::Job> jobs_;
    std::map<std::size_t, Running> running_;  ///< last, since its threads use the others
};

}  // namespace

std::vector<report::BuildResult> install_plan(const plan::Plan& plan, const WorkerSetup& worker_setup,
                                              const MakeJob& make_job, const ResolverOf& resolver_of,
                                              Observer& observer, Strings& errors) {
    const auto first = std::ranges::find(plan.nodes, true, &plan::Node::build);
    if (first == plan.nodes.end()) return {};
    std::set<std::string> named;
    for (const plan::Node& node : plan.nodes) {
        if (node.requested) named.insert(node.module);
    }
    const MakeJob job_for = [&](const resolve::Package& package) {
        engine::Job job = make_job(package);
        if (!named.contains(package.module)) job.settings.reset_all(Trait::named_only);
        return job;
    };
    return InstallRun(plan, worker_setup, job_for, resolver_of, observer, errors, make_job(*first->package).node).run();
}

}  // namespace blocksmith::schedule
