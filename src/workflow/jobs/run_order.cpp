#include "engine/resume/resumption.hpp"
#include "report/reader.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/jobs/stages.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

namespace blocksmith::workflow {
namespace {

void refuse_edit(const Invocation& invocation, const std::string& message) {
    refuse(invocation, "changed-since-submission", message, "submit it again");
}

void check_pins(const Invocation& invocation, const cluster::Digests& then, const cluster::Digests& now) {
    for (const std::string& file : cluster::differences(then, now)) {
        if (!now.contains(file))
            throw Error::failure(file + " is not on this node").with_suggestion("it must be on a shared file system");
        refuse_edit(invocation,
                    file + (then.contains(file) ? " was edited" : " was added") + " after the job was submitted");
    }
}

/// Those whose patches or scripts were edited, and shipped ones after an upgrade.
Strings edited_rules(const cluster::Order& order, const Invocation& invocation) {
    if (!order.rules) return {};
    const rules::Rules rules =
        rules::Rules::load(invocation.settings, invocation.installation, *invocation.submitted_rules);
    return cluster::differences(*order.rules, cluster::rule_digests(rules));
}

void refuse_rule(const Invocation& invocation, const std::string& id) {
    refuse_edit(invocation, "the rule " + id + ", or a file that it brings, changed after the job was submitted");
}

// Or --resume would build it all again, on a node that was to be spared that.
void require_earlier_build(const resolve::Package& package, const Invocation& invocation) {
    const engine::Layout layout = engine::layout_of({package, invocation.settings});
    if (is_file(engine::trace_path(layout))) return;
    throw Error::failure("this node does not see what the earlier job has built in " + layout.build_dir)
        .with_suggestion("a package that has several jobs needs a --buildpath on a shared file system");
}

/// The recipe is resolved again here, since rules go by the hardware. It must come to what was planned.
void check_plan(const cluster::Order& order, const cluster::InstallOrder& planned, const Invocation& invocation) {
    const resolve::Resolver resolver(resolve_options(invocation));
    plan::Options options = plan::options_from(invocation.settings, plan::Options::Purpose::install);
    options.robot = true;
    const plan::Plan plan = plan::make_plan(resolver, invocation.operands, options);
    const plan::Node& own = plan.nodes.back();
    if (planned.module != own.module)
        throw Error::failure("on this node the recipe makes " + own.module + ", not " + planned.module);
    const cluster::Digests rules = own.package ? cluster::applied_rules(*own.package) : planned.applied_rules;
    for (const std::string& id : edited_rules(order, invocation)) {
        if (rules.contains(id) || planned.applied_rules.contains(id)) refuse_rule(invocation, id);
    }
    if (planned.follows_build && own.build) require_earlier_build(*own.package, invocation);
    for (const std::size_t index : own.needs) {
        const plan::Node& need = plan.nodes[index];
        const bool was_planned = contains(planned.needs, need.module);
        if (need.build && was_planned) throw Error::failure("it needs " + need.module + ", which is not installed");
        if (need.build) {
            throw Error::failure("on this node it needs " + need.module + ", which the plan did not have")
                .with_suggestion("give the node type a profile that describes its hardware, and submit again");
        }
        // Only a rule for this node's hardware may bring another; else a recipe has appeared on the robot path.
        if (!was_planned && rules == planned.applied_rules)
            refuse_edit(invocation, "it now needs " + need.module + ", which the plan did not have");
    }
}

ExitStatus carry_out(const cluster::Order& order, const cluster::InstallOrder& planned, Invocation invocation) {
    check_pins(invocation, planned.files, cluster::present_state(planned.files));
    invocation.operands = {planned.recipe};
    invocation.settings.assign(setting::robot, "false", "job");
    invocation.tested = order.changes;
    check_plan(order, planned, invocation);
    if (planned.is_stage && !planned.follows_build && invocation.settings.has(setting::host))
        require_portable_build(invocation, this_node(invocation), target_host(invocation));
    invocation = with_revisions_and_tries(invocation);
    return invocation.settings[setting::fetch] ? fetch_sources(invocation) : install(invocation);
}

ExitStatus carry_out(const cluster::Order& order, const cluster::TestOrder& test, Invocation invocation) {
    for (const std::string& id : edited_rules(order, invocation)) refuse_rule(invocation, id);
    invocation.operands = test.recipes;
    return test_pull_request(invocation, Revisions(invocation, test.revisions), test.options);
}

void compare_with_profile(const cluster::Order& order, const Invocation& invocation) {
    const std::string& planned = order.planned_processor;
    const std::string found = planned.empty() ? "" : this_node(invocation).cpu.microarchitecture;
    if (found == planned) return;
    refuse(invocation, "other-processor",
           "the node type " + order.node_type + " is described as " + planned + ", but this node is " + found,
           "what is built here may not run on the type's other nodes; fix its profile or its constraint");
}

/// Why the job has failed, or what there is to say about its success.
void note_outcome(const std::vector<report::BuildResult>& builds, ExitStatus status, bool is_stage,
                  cluster::RunRecord& run) {
    Strings causes;
    for (const report::BuildResult& build : builds) {
        if (build.outcome == report::Outcome::stopped) run.remark = "not installed, but stopped " + build.why;
        if (is_stage && !build.why.starts_with("with")) run.remark = suites::summary_line(build.tests);
        if (build.status != report::Status::failed) continue;
        causes.push_back(
            join_words({builds.size() > 1 ? build.module : "", build.step.empty() ? "" : "in the step " + build.step}));
    }
    const std::string cause = join(causes, ", ");
    if (status != ExitStatus::done) run.why = cause.empty() ? "the build did not succeed" : cause;
}

}  // namespace

ExitStatus run_order(const std::string& file, const Invocation& invocation) {
    constexpr std::string_view ending = "order.json";
    if (!file.ends_with(ending)) throw Error::input("'jobs run' is for the jobs that --job submits");
    const auto order = cluster::read_stored<cluster::Order>(file);
    const std::string stem = file.substr(0, file.size() - ending.size());
    cluster::RunRecord run{value_of(invocation.environment, "SLURMD_NODENAME")};
    // Slurm may run a job twice.
    remove_tree(stem + "report.json");
    cluster::write_stored(stem + "run.json", encode(run));

    ExitStatus status = ExitStatus::failed;
    const auto error = catch_error([&] {
        Invocation job = invocation;
        job.tokens.clear();
        job.builds = true;
        job.settings = cluster::unpack_settings(order, job.environment);
        job.settings.assign(setting::report, stem + "report.json", "job");
        if (order.rules) {
            job.submitted_rules =
                std::make_shared<const rules::Snapshot>(cluster::read_stored<rules::Snapshot>(stem + "rules.json"));
            check_pins(job, order.site_files, cluster::site_files(job.settings));
        }
        compare_with_profile(order, job);
        status = std::visit([&](const auto& kind) { return carry_out(order, kind, job); }, order.kind);
        const auto* install = std::get_if<cluster::InstallOrder>(&order.kind);
        note_outcome(report::read_report(stem + "report.json").builds, status, install && install->is_stage, run);
    });
    run.finished = true;
    if (error) run.why = invocation.redactor().redact(error->message);
    cluster::write_stored(stem + "run.json", encode(run));
    if (error) throw Error(*error);
    return status;
}

}  // namespace blocksmith::workflow
