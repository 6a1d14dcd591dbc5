#include "schedule/installing/install_run.hpp"

#include "engine/steps/step_selection.hpp"
#include "schedule/installing/build_times.hpp"
#include "schedule/installing/fetch_run.hpp"
#include "schedule/installing/graph.hpp"
#include "schedule/installing/install_checks.hpp"
#include "schedule/installing/mailbox.hpp"
#include "schedule/installing/package_build.hpp"

#include <algorithm>
#include <atomic>
#include <set>

namespace blocksmith::schedule {
namespace {

constexpr double seconds_between_ticks = 0.2;

// MAKEFLAGS cannot carry a path with white space.
std::string scratch_parent(const Environment& environment) {
    const std::string folder = value_of(environment, "TMPDIR");
    const bool is_usable = folder.starts_with('/') && shell_quote(folder) == folder && is_directory(folder);
    return is_usable ? folder : "/tmp";
}

// Why what needs this package cannot be built; empty if it can.
std::string obstacle_from(const report::Build& build) {
    if (build.outcome == "stopped") return "it needs " + build.module + ", which was stopped";
    return build.status == report::Status::failed ? "it needs " + build.module + ", which failed" : "";
}

/// The calling thread owns all state. Each running package has a thread that listens to its worker and posts to it.
class InstallRun {
public:
    InstallRun(const plan::Plan& plan, const WorkerSetup& worker_setup, const MakeJob& make_job, Observer& observer,
               const host::Host& node)
        : plan_(plan),
          worker_setup_(worker_setup),
          make_job_(make_job),
          observer_(observer),
          folder_(scratch_parent(worker_setup.environment)),
          budget_(worker_setup.settings[setting::parallel] > 0 ? worker_setup.settings[setting::parallel] : node.cores,
                  node.memory_mib, folder_.path()),
          times_(worker_setup),
          graph_(plan, make_job),
          builds_(plan.nodes.size()),
          has_started_(plan.nodes.size()) {}

    std::vector<report::Build> run() {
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
        Running(const WorkerSetup& worker_setup, const std::string& folder) : worker(worker_setup, folder) {}
        Worker worker;
        std::jthread thread;
    };

    void tell(const Finding& finding) {
        if (told_.insert(finding.render()).second) observer_.found(finding);
    }

    void check() {
        checked_ = check_before_install(
            plan_, worker_setup_, make_job_, [&](const Value& event) { observer_.on_event("", event); },
            [&](const Finding& finding) { tell(finding); });
        for (std::size_t index = 0; index < checked_.size(); ++index) {
            if (!checked_[index].refusal) continue;
            stop_ = "a check failed, so nothing was built";
            report::Build build = unbuilt(index, "");
            build.status = report::Status::failed;
            build.step = "check";
            build.error = checked_[index].refusal;
            record(index, std::move(build));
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
        std::stable_sort(order.begin(), order.end(),
                         [&](std::size_t a, std::size_t b) { return ranks_[a].from_start > ranks_[b].from_start; });
        Packages packages;
        for (const std::size_t index : order) packages.push_back(plan_.nodes[index].package.get());
        return {packages, worker_setup_, make_job_,
                [this, order](std::size_t number) { return !has_started_[order[number]]; }};
    }

    report::Build unbuilt(std::size_t index, const std::string& why) const {
        return {.module = plan_.nodes[index].module, .file = plan_.nodes[index].package->recipe.file, .why = why};
    }

    void record(std::size_t index, report::Build build) {
        observer_.finished(build);
        builds_[index] = std::move(build);
    }

    void take(std::vector<Graph::Turn> turns) {
        for (Graph::Turn& turn : turns) {
            const std::size_t index = turn.index;
            if (builds_[index]) {
                if (turn.obstacle.empty()) pass_on(index);
            } else if (!turn.obstacle.empty()) {
                record(index, unbuilt(index, turn.obstacle));
            } else if (stop_.empty() && checked_[index].crash) {
                report::Build build = unbuilt(index, "");
                build.status = report::Status::failed;
                build.error = checked_[index].crash;
                record(index, std::move(build));
                pass_on(index);
            } else if (stop_.empty()) {
                turn.job.replace = plan_.nodes[index].state != plan::State::missing;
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
            running_.at(grant.package).worker.answer(Dict{{"tokens", grant.tokens}, {"jobserver", grant.jobserver}});
        for (const std::size_t index : decisions.starts) start(index);
    }

    void start(std::size_t index) {
        const std::string& module = plan_.nodes[index].module;
        has_started_[index] = true;
        observer_.started(module);
        if (estimates_[index] > 0)
            observer_.on_event(module, Dict{{"event", "estimate"}, {"seconds", estimates_[index]}});
        Running& running = running_.try_emplace(index, worker_setup_, folder_.path()).first->second;
        running.thread = std::jthread([this, index, &running, &job = jobs_.at(index)](const std::stop_token& token) {
            const Listener listen = [&](const Value& event) {
                if (token.stop_requested()) throw Error::failure("the run has ended");
                if (event["event"] != "idle") mailbox_.post([this, index, event] { hear(index, event); });
            };
            mailbox_.post(
                [this, index, build = build_package(running.worker, job, listen, orphans_)] { finish(index, build); });
        });
    }

    void hear(std::size_t index, const Value& event) {
        if (event["event"] == "claim") return budget_.claim(index, decode<engine::Claim>(event));
        if (event["event"] == "release") return budget_.release(index);
        if (event["event"] == "finding") return tell(placed(event["finding"], *plan_.nodes[index].package));
        observer_.on_event(plan_.nodes[index].module, event);
    }

    void finish(std::size_t index, const report::Build& build) {
        running_.erase(index);
        budget_.finish(index);
        const bool keeps_going = jobs_.extract(index).mapped().settings[setting::keep_going];
        record(index, build);
        const bool is_whole = build.why.empty() && build.outcome.empty() && !worker_setup_.settings[setting::resume];
        if (build.status == report::Status::success && is_whole) times_.note(build.module, build.seconds);
        if (build.status == report::Status::failed && !keeps_going && stop_.empty() && interruption() == 0) {
            stop(build.module + " failed, and --keep-going was not given");
            if (!running_.empty())
                observer_.on_event("",
                                   Dict{{"event", "say"}, {"text", "letting the running builds end; no other starts"}});
        }
        pass_on(index);
    }

    void tick() {
        tick_ = Deadline::in(seconds_between_ticks);
        Dict waiting;
        for (const auto& [index, running] : running_) {
            if (const std::string awaited = budget_.awaited_by(index); !awaited.empty())
                waiting.append(plan_.nodes[index].module, awaited);
        }
        observer_.on_event(
            "",
            Dict{{"event", "budget"}, {"in_use", budget_.in_use()}, {"total", budget_.total()}, {"waiting", waiting}});
    }

    std::vector<report::Build> results() {
        std::vector<report::Build> builds;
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
    Observer& observer_;
    TemporaryDirectory folder_;
    Orphans orphans_;
    Budget budget_;
    BuildTimes times_;
    Graph graph_;
    Mailbox mailbox_;
    std::string stop_;  ///< why nothing more is started
    std::set<std::string> told_;
    Deadline tick_ = Deadline::in(0);

    // By node.
    std::vector<Checked> checked_;
    std::vector<double> estimates_;
    std::vector<Budget::Rank> ranks_;
    std::vector<std::optional<report::Build>> builds_;
    std::vector<std::atomic<bool>> has_started_;
    std::map<std::size_t, engine::Job> jobs_;
    std::map<std::size_t, Running> running_;  ///< last, since its threads use the others
};

}  // namespace

std::vector<report::Build> install_plan(const plan::Plan& plan, const WorkerSetup& worker_setup,
                                        const MakeJob& make_job, Observer& observer) {
    const auto first =
        std::find_if(plan.nodes.begin(), plan.nodes.end(), [](const plan::Node& node) { return node.build; });
    if (first == plan.nodes.end()) return {};
    std::set<std::string> named;
    for (const plan::Node& node : plan.nodes) {
        if (node.requested) named.insert(node.module);
    }
    const MakeJob job_for = [&](const resolve::Package& package) {
        engine::Job job = make_job(package);
        if (!named.contains(package.module)) job.settings = engine::for_dependency(std::move(job.settings));
        return job;
    };
    return InstallRun(plan, worker_setup, job_for, observer, make_job(*first->package).node).run();
}

}  // namespace blocksmith::schedule
