#include "schedule/install_run.hpp"

#include "build/layout.hpp"
#include "store/transaction.hpp"
#include "system/signals.hpp"

#include <set>

namespace blocksmith::schedule {
namespace {

class InstallRun {
public:
    InstallRun(const plan::Plan& plan, const Workplace& workplace, const MakeJob& make_job, Observer& observer)
        : plan_(plan),
          workplace_(workplace),
          make_job_(make_job),
          observer_(observer),
          refusals_(plan.nodes.size()),
          doomed_(plan.nodes.size()),
          blockers_(plan.nodes.size()) {}

    std::vector<report::Build> run() {
        std::string stop = check_all() ? "" : "a check failed, so nothing was built";
        std::vector<report::Build> builds;
        for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
            const plan::Node& node = plan_.nodes[index];
            for (const std::size_t needed : node.needs) {
                if (blockers_[index].empty()) blockers_[index] = blockers_[needed];
            }
            if (!node.build) continue;
            if (interruption() != 0) stop = "the run was interrupted";
            report::Build& build =
                builds.emplace_back(report::Build{.module = node.module, .file = node.package->recipe.file});
            build.why = blockers_[index].empty() ? stop : "it needs " + blockers_[index] + ", which failed";
            if (const std::optional<Error>& refusal = refusals_[index]) {
                build = {.module = build.module,
                         .file = build.file,
                         .status = report::Status::failed,
                         .step = "check",
                         .error = refusal};
            } else if (build.why.empty()) {
                install(index, build);
            }
            observer_.finished(build);
            if (build.status != report::Status::failed) continue;
            blockers_[index] = node.module;
            if (stop.empty() && !workplace_.settings.flag("keep-going") && !doomed_[index])
                stop = node.module + " failed, and --keep-going was not given";
        }
        return builds;
    }

private:
    void tell(const Finding& finding) {
        if (told_.insert(finding.render()).second) observer_.found(finding);
    }

    bool check_all() {
        Worker worker(workplace_);
        std::size_t errors = 0;
        bool blames_input = false;
        for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
            if (!plan_.nodes[index].build) continue;
            const Review found = review(worker, "check", make_job_(*plan_.nodes[index].package),
                                        [&](const Value& event) { observer_.heard("", event); });
            // A plugin that fails takes only its own package with it.
            if (found.crashed) doomed_[index] = found.error;
            for (Finding finding : found.crashed ? found.findings : all_findings(found)) {
                if (finding.id == "eula-not-accepted") finding.severity = Severity::error;  // a plan only warns
                tell(finding);
                if (finding.severity != Severity::error) continue;
                ++errors;
                if (!refusals_[index]) refusals_[index] = Error::failure(finding.message + " [" + finding.id + "]");
            }
            blames_input = blames_input || found.blames_input;
        }
        if (errors == 0 || !blames_input) return errors == 0;
        throw Error::input("nothing was built, because of the " +
                           (errors == 1 ? "error" : std::to_string(errors) + " errors") + " above");
    }

    void install(std::size_t index, report::Build& build) {
        const plan::Node& node = plan_.nodes[index];
        build.status = report::Status::failed;
        build.error = doomed_[index];
        if (build.error) return;
        build::Job job = make_job_(*node.package);
        job.replace = node.state != plan::State::missing;
        observer_.started(node.module);
        Worker worker(workplace_);
        const Listener listen = [&](const Value& event) {
            event["event"] == "finding" ? tell(placed(event["finding"], *node.package))
                                        : observer_.heard(node.module, event);
        };
        Value result;
        build.error = catch_error([&] { result = worker.request("install", job, listen); });
        if (worker.has_crashed()) {
            end_descendants();
            store::recover_all(workplace_.settings.software_path());
            if (const std::string log = build::layout_of(job).log(); is_file(log))
                build.error->context.push_back("log:     " + log);
        }
        if (!result["error"].is_none()) build.error = error_from_value(result["error"]);
        if (build.error) build.step = worker.step();
        if (!build.error) build.status = report::Status::success;
        if (result["status"] == "present") build.why = "another process installed it meanwhile";
        if (!result["tests"].is_none()) build.tests = suites::results_from_value(result["tests"]);
        build.probes = result["probes"].items();
        build.log = result["log"].text_or();
        build.seconds = result["seconds"].is_none() ? 0 : result["seconds"].as_real();
    }

    const plan::Plan& plan_;
    const Workplace& workplace_;
    const MakeJob& make_job_;
    Observer& observer_;
    std::vector<std::optional<Error>> refusals_;  ///< by node: the first error that its check found
    std::vector<std::optional<Error>> doomed_;    ///< by node: its plugin failed while planning
    Strings blockers_;                            ///< by node: the failed module that it is or needs
    std::set<std::string> told_;
};

}  // namespace

std::vector<report::Build> install_plan(const plan::Plan& plan, const Workplace& workplace, const MakeJob& make_job,
                                        Observer& observer) {
    return InstallRun(plan, workplace, make_job, observer).run();
}

}  // namespace blocksmith::schedule
