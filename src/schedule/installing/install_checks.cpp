#include "schedule/installing/install_checks.hpp"

#include "engine/executors/step_limit.hpp"
#include "schedule/explaining/explanation.hpp"
#include "schedule/explaining/missing_easyblocks.hpp"
#include "schedule/workers/worker_pool.hpp"

#include <mutex>

namespace blocksmith::schedule {

std::vector<Checked> check_before_install(const plan::Plan& plan, const WorkerSetup& worker_setup, Worker& builder,
                                          const MakeJob& make_job, const ResolverOf& resolver_of,
                                          const Listener& listen, const std::function<void(const Finding&)>& found) {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        if (plan.nodes[index].build) indices.push_back(index);
    }
    std::vector<Review> reviews(plan.nodes.size());
    std::mutex mutex;
    const Listener listen_in_turn = [&](const engine::Event& event) {
        const std::lock_guard lock(mutex);
        listen(event);
    };
    const auto check = [&](Worker& worker, std::size_t number) {
        const engine::Job job = make_job(*plan.nodes[indices[number]].package);
        const engine::StepLimit well_formed(job.settings);
        reviews[indices[number]] =
            review_for_check(worker, Purpose::check_for_install, job, resolver_of(job.package.module), listen_in_turn);
        return Delivery();
    };
    if (indices.size() == 1) {
        check(builder, 0);
    } else {
        share_among_workers(indices.size(), worker_setup, check);
    }

    MissingEasyblocks lacking;
    for (const std::size_t index : indices) lacking.add(plan.nodes[index].module, reviews[index].plan.lacking);

    std::vector<Checked> checked(plan.nodes.size());
    std::size_t errors = 0;
    bool blames_input = false;
    for (const std::size_t index : indices) {
        const Review& each = reviews[index];
        if (each.crashed) checked[index].crash = each.error;
        checked[index].lacks_files = each.lacks_files;
        checked[index].indirect = each.indirect;
        for (Finding finding : each.crashed ? each.plan.findings : all_findings(each)) {
            if (finding.id == "eula-not-accepted") finding.severity = Severity::error;  // a plan only warns
            // One alone may be a misspelling, whose place is worth more than the list.
            if (finding.id == "missing-easyblock" && !each.plan.lacking.empty() && lacking.size() > 1) continue;
            found(finding);
            if (finding.severity != Severity::error) continue;
            ++errors;
            if (!checked[index].refusal)
                checked[index].refusal = Error::failure(finding.message + " [" + finding.id + "]");
        }
        blames_input = blames_input || each.blames_input;
    }
    if (lacking.size() > 0) throw lacking.error();
    if (errors == 0 || !blames_input) return checked;
    throw Error::input("nothing was built, because of the " +
                       (errors == 1 ? "error" : std::to_string(errors) + " errors") + " above");
}

}  // namespace blocksmith::schedule
