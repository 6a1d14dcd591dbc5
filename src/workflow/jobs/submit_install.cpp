#include "cache/location.hpp"
#include "cluster/options.hpp"
#include "cluster/pins.hpp"
#include "engine/steps/step_selection.hpp"
#include "schedule/explaining/explanation.hpp"
#include "schedule/explaining/missing_easyblocks.hpp"
#include "schedule/explaining/review.hpp"
#include "store/place.hpp"
#include "system/signals.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/jobs/stages.hpp"
#include "workflow/recipes/cache_outlooks.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <set>

namespace blocksmith::workflow {
namespace {

/// Those with any of the traits that are not at their defaults.
std::string settings_text(const Settings& settings, Trait traits) {
    static const Settings defaults;
    std::string text;
    for (const SettingKey key : settings_with(traits)) {
        if (settings.value(key) != defaults.value(key)) text += key->name + "=" + to_json(settings.value(key));
    }
    return text;
}

/// What decides, beside the recipe, how a package is built.
std::string terms_of(Settings settings, const cluster::Digests& rules) {
    // These differ between submissions that mean the same install, as when one names what the other needs.
    for (const SettingKey key :
         std::initializer_list<SettingKey>{setting::host, setting::hidden, setting::set_default_module})
        settings.reset(key);
    std::string terms = settings_text(settings, Trait::affects_result | Trait::lenient);
    for (const cluster::Digests& digests : {rules, cluster::site_files(settings)}) {
        for (const auto& entry : digests) terms += entry.second;
    }
    return terms;
}

engine::Job job_of(const plan::Node& node, const StackPlan& planned, const host::Host& host) {
    engine::Job job = planned.job_for(*node.package, host);
    if (!node.requested) job.settings.reset_all(Trait::named_only);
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
        if (const auto step = engine::select_steps(job_of(node, planned, host)).last_step)
            stopped[index] = node.module + ", which stops after the step " + name_of(*step);
    }
}

// Each node type has a prefix of its own, so only what is prebuilt can serve another.
bool is_shared_entry(const engine::CacheOutlook& outlook, const Settings& settings) {
    return outlook.is_prebuilt && outlook.from.empty() && cache::pushes_builds(settings) && !settings[setting::rebuild];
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
        for (Invocation& own : stack.invocations) own = on_type(type, std::move(own));
        StackPlan planned(std::move(stack), plan::Options::Purpose::install);
        planned.continue_rebuilds();
        for (const Finding& finding : planned.plan().findings) tell_once(finding);
        const host::Host host = target_host(run);
        const schedule::WorkerSetup worker_setup = worker_setup_of(run);
        schedule::Worker worker(worker_setup);
        check(planned, run, host, worker);
        refuse_stopped_needs(planned, host);
        require_sources_of_dependents(planned, run, host);

        engine::CacheOutlooks outlooks;
        if (uses_cache(planned) && !run.settings[setting::fetch]) outlooks = cache_outlooks(planned, run, host);
        TypeWork result{.planned = {host}};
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
            const engine::CacheOutlook& outlook = outlooks[node.module];
            const bool is_shared = node.build && is_shared_entry(outlook, job_of(node, planned, host).settings);
            // A build in stages would not ask the cache.
            if (node.build && !is_shared && outlook.from.empty())
                work = staged(std::move(work), node, planned, type, host, worker);
            result.items.push_back({std::move(work), !node.build, is_shared ? outlook.key : ""});
            if (!node.requested || node.build) continue;
            result.planned.installed.push_back(node.module);
            if (!node.changes.empty())
                invocation_.tell(node.module + " is installed, but " + join(node.changes, ", ") +
                                 "; --rebuild builds it again");
        }
        return result;
    }

private:
    void tell_once(const Finding& finding) {
        if (told_.insert(finding.render()).second) invocation_.tell(finding.render());
    }

    /// Without a profile the plan is for this node, whose hardware must not refuse what is to run on another.
    void check(const StackPlan& planned, const Invocation& run, const host::Host& host, schedule::Worker& worker) {
        bool is_refused = false;
        bool blames_input = false;
        schedule::MissingEasyblocks lacking;
        for (const plan::Node& node : planned.plan().nodes) {
            if (!node.build) continue;
            const schedule::Review found =
                review_for_check(worker, schedule::Purpose::check, job_of(node, planned, host),
                                 planned.resolver_of(node.module), relay(run));
            lacking.add(node.module, found.plan.lacking);
            for (Finding finding : all_findings(found)) {
                if (finding.id == "missing-easyblock" && !found.plan.lacking.empty()) continue;
                if (finding.id == "eula-not-accepted") {
                    finding.severity = Severity::error;
                } else if (finding.severity == Severity::error && !found.blames_input &&
                           !run.settings.has(setting::host)) {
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

    cluster::Work staged(cluster::Work whole, const plan::Node& node, const StackPlan& planned,
                         const cluster::NodeType& type, const host::Host& host, schedule::Worker& worker) const {
        const Invocation own = invocation_for(node, planned);
        if (!asks_for_stages(own.settings, type)) return whole;
        const engine::Job job = job_of(node, planned, host);
        const engine::StepSelection steps = engine::select_steps(job);
        const engine::Explanation plan = review(worker, schedule::Purpose::explain, job, [](const auto&) {}).plan;
        const bool is_whole =
            steps.mode == engine::StepSelection::Mode::build && !steps.last_step && steps.test_part == 0;
        if (is_whole && !plan.handed_over) return in_stages(whole, plan, type, own, invocation_);
        invocation_.tell("note: " + node.module + " gets one job, since " +
                         (plan.handed_over ? "EasyBuild builds it" : "this is not a whole build"));
        return whole;
    }

    static Invocation invocation_for(const plan::Node& node, const StackPlan& planned) {
        Invocation own = planned.invocation_of(node.module);
        Settings& settings = own.settings;
        // The job names its one recipe, so a dependency must lose what is meant for named recipes.
        if (!node.requested) {
            settings.reset_all(Trait::named_only);
            settings.assign(setting::hidden, node.package->hidden ? "true" : "false", "plan");
        }
        settings.assign_items(setting::robot_paths, planned.resolver_of(node.module).options().recipe_paths, "plan");
        return own;
    }

    static cluster::Work work_of(const plan::Node& node, const StackPlan& planned, const cluster::NodeType& type) {
        const Invocation own = invocation_for(node, planned);
        const Settings& settings = own.settings;
        cluster::Work work = work_for(type, own);
        work.task.recipe = absolute_path(node.package->recipe.file);
        const cluster::Digests files = cluster::recipe_files(*node.package),
                               rules = cluster::applied_rules(*node.package);
        for (const auto& file : files) work.inputs += file.second;
        work.terms = terms_of(settings, rules);
        work.inputs += settings_text(settings, Trait::partial);  // a queued job that differs in this is other work
        Strings needs;
        for (const std::size_t need : node.needs) needs.push_back(planned.plan().nodes[need].module);
        work.order.kind = cluster::InstallOrder{node.module, work.task.recipe, files, rules, needs};
        return work;
    }

    const Invocation& invocation_;
    std::optional<Stack> stack_;
    std::map<std::string, std::string> trees_;  ///< the node type of each module tree
    std::set<std::string> told_;
};

}  // namespace

ExitStatus submit_install(const Invocation& invocation) {
    catch_interruptions();
    adopt_orphans();
    check_loaded_modules(invocation);
    return submit_jobs(invocation, InstallPlanner(invocation));
}

}  // namespace blocksmith::workflow
