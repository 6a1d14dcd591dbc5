#include "cli/call/resolving.hpp"
#include "cli/call/stack.hpp"
#include "cli/jobs/submitting.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/options.hpp"
#include "cluster/pins.hpp"
#include "engine/steps/step_selection.hpp"
#include "schedule/explaining/missing_easyblocks.hpp"
#include "schedule/explaining/review.hpp"
#include "settings/overrides.hpp"
#include "store/place.hpp"

#include <blocksmith/json.hpp>

#include <set>

namespace blocksmith::cli {
namespace {

/// What a job does besides, or instead of, a whole build. A queued job that differs in this is other work.
std::string course_in(const Settings& settings) {
    std::string partial_options;
    for (const char* name : {"stop", "skip", "module-only", "sanity-check-only"}) {
        if (settings.flag(name)) partial_options += name + ("=" + to_display(settings.get(name)));
    }
    return partial_options;
}

/// What decides, beside the recipe, how a package is built.
std::string terms_of(const Settings& settings, const cluster::Digests& rules) {
    Strings names = split_words(
        "optarch cuda-compute-capabilities filter-deps filter-env-vars rpath group "
        "skip-test-step ignore-test-failure skip-sanity-check ignore-checksums");
    for (std::string& name : settings_in_group("Compilers")) names.push_back(std::move(name));
    const Settings defaults;
    std::string terms;
    for (const std::string& name : names) {
        if (settings.get(name) != defaults.get(name)) terms += name + "=" + to_json(settings.get(name));
    }
    for (const cluster::Digests& digests : {rules, cluster::site_files(settings)}) {
        for (const auto& entry : digests) terms += entry.second;
    }
    return terms;
}

engine::Job job_of(const plan::Node& node, const StackPlan& planned, const host::Host& host) {
    engine::Job job = planned.job_for(*node.package, host);
    if (!node.requested) job.settings = engine::for_dependency(std::move(job.settings));
    return job;
}

// To Slurm a job that stops as asked has succeeded, so what needs it would start.
void refuse_stopped_needs(const StackPlan& planned, const host::Host& host) {
    const std::vector<plan::Node>& nodes = planned.plan().nodes;
    Strings stopped(nodes.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const plan::Node& node = nodes[index];
        for (const std::size_t need : node.needs) {
            if (stopped[index].empty()) stopped[index] = stopped[need];
        }
        if (!node.build) continue;
        if (!stopped[index].empty()) {
            throw Error::input("nothing was submitted: " + node.module + " needs " + stopped[index])
                .with_suggestion("a stopped package is not installed, so submit it without what needs it");
        }
        if (const std::string step = engine::select_steps(job_of(node, planned, host)).stop; !step.empty())
            stopped[index] = node.module + ", which stops after the step " + step;
    }
}

class InstallPlanner {
public:
    explicit InstallPlanner(const Invocation& invocation) : invocation_(invocation) {}

    TypeWork operator()(const cluster::NodeType& type) {
        if (!stack_) stack_ = read_stack(invocation_);
        const Invocation run = on_type(type, invocation_);
        const auto [owner, is_new] = trees_.emplace(real_path(run.settings.all_modules_path()), type.name);
        if (!is_new) {
            throw Error::input(owner->second + " and " + type.name + " would both install into " + owner->first)
                .with_suggestion("give each node type a prefix, or choose one with --job-on");
        }
        Stack stack = *stack_;
        for (Invocation& call : stack.calls) call = on_type(type, std::move(call));
        StackPlan planned(std::move(stack), plan::Options::Purpose::install);
        planned.continue_rebuilds();
        for (const Finding& finding : planned.plan().findings) tell_once(finding);
        const host::Host host = target_host(run);
        check(planned, run, host);
        refuse_stopped_needs(planned, host);

        TypeWork result{.host = to_value(host)};
        for (const plan::Node& node : planned.plan().nodes) {
            cluster::Work work = node.build ? work_of(node, planned, type)
                                            : cluster::Work{.task = {.node_type = type.name}, .place = owner->first};
            if (!node.build) work.task.cluster = cluster::cluster_of(run.settings, run.environment);
            work.task.name = node.module;
            work.task.needs = node.needs;
            work.task.module_file = join_path(run.settings.all_modules_path(), node.module + ".lua");
            if (node.package)
                work.task.module_file =
                    store::place_of(run.settings, node.package->install_subdir, node.module).module_file;
            result.items.push_back({std::move(work), !node.build});
            if (!node.requested || node.build) continue;
            result.installed.push_back(node.module);
            if (!node.changes.empty())
                tell(node.module + " is installed, but " + join(node.changes, ", ") + "; --rebuild builds it again");
        }
        return result;
    }

private:
    void tell_once(const Finding& finding) {
        if (told_.insert(finding.render()).second) tell(Findings{finding});
    }

    /// Without a profile the plan is for this node, whose hardware must not refuse what is to run on another.
    void check(const StackPlan& planned, const Invocation& run, const host::Host& host) {
        const schedule::WorkerSetup worker_setup = worker_setup_of(run);
        schedule::Worker worker(worker_setup);
        bool is_refused = false;
        bool blames_input = false;
        schedule::MissingEasyblocks lacking;
        for (const plan::Node& node : planned.plan().nodes) {
            if (!node.build) continue;
            const schedule::Review found = review(worker, "check", job_of(node, planned, host), relay);
            lacking.add(node.module, found.plan["lacking"]);
            for (Finding finding : all_findings(found)) {
                if (finding.id == "missing-easyblock" && found.plan["lacking"].truthy()) continue;
                if (finding.id == "eula-not-accepted") {
                    finding.severity = Severity::error;
                } else if (finding.severity == Severity::error && !found.blames_input && !run.settings.flag("host")) {
                    finding.severity = Severity::warning;
                    finding.message += " (on this node; the job checks again on its own)";
                }
                is_refused = is_refused || finding.severity == Severity::error;
                tell_once(finding);
            }
            blames_input = blames_input || found.blames_input;
        }
        if (lacking.size() > 0) throw lacking.error();
        const char* message = "nothing was submitted, because of the errors above";
        if (is_refused) throw blames_input ? Error::input(message) : Error::failure(message);
    }

    static cluster::Work work_of(const plan::Node& node, const StackPlan& planned, const cluster::NodeType& type) {
        Invocation call = planned.call_of(node.module);
        Settings& settings = call.settings;
        // The job names its one recipe, so a dependency must lose what is meant for named recipes.
        if (!node.requested) {
            Strings for_named = engine::named_only_settings();
            for_named.insert(for_named.end(), {"rebuild", "set-default-module"});
            for (const std::string& name : for_named) settings.reset(name);
            settings.assign("hidden", node.package->hidden ? "true" : "false", "plan");
        }
        settings.assign_items("robot-paths", planned.resolver_of(node.module).options().recipe_paths, "plan");

        cluster::Work work = work_for(type, call, "install");
        work.task.recipe = absolute_path(node.package->recipe.file);
        const cluster::Digests files = cluster::recipe_files(*node.package),
                               rules = cluster::applied_rules(*node.package);
        for (const auto& file : files) work.inputs += file.second;
        work.terms = terms_of(settings, rules);
        work.inputs += course_in(settings);
        Strings needs;
        for (const std::size_t need : node.needs) needs.push_back(planned.plan().nodes[need].module);
        work.order.update({{"module", node.module},
                           {"recipe", work.task.recipe},
                           {"files", cluster::to_value(files)},
                           {"applied_rules", cluster::to_value(rules)},
                           {"needs", needs}});
        return work;
    }

    const Invocation& invocation_;
    std::optional<Stack> stack_;
    std::map<std::string, std::string> trees_;  ///< the node type of each module tree
    std::set<std::string> told_;
};

}  // namespace

ExitStatus submit_install(const Invocation& invocation) {
    return submit_jobs(invocation, InstallPlanner(invocation));
}

}  // namespace blocksmith::cli
