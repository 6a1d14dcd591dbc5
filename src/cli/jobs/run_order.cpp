#include "cli/building/trial.hpp"
#include "cli/call/resolving.hpp"
#include "cli/commands/commands.hpp"
#include "cli/jobs/submitting.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/order.hpp"
#include "cluster/pins.hpp"
#include "cluster/revisions.hpp"
#include "report/reader.hpp"

namespace blocksmith::cli {
namespace {

void refuse_change(const Invocation& call, const std::string& message) {
    refuse(call.settings, "changed-since-submission", message, "submit it again");
}

void check_files(const Invocation& call, const cluster::Digests& then, const cluster::Digests& now) {
    for (const std::string& file : cluster::differences(then, now)) {
        if (!now.contains(file))
            throw Error::failure(file + " is not on this node").with_suggestion("it must be on a shared file system");
        refuse_change(call,
                      file + (then.contains(file) ? " was edited" : " was added") + " after the job was submitted");
    }
}

/// Those whose patches or scripts were edited, and shipped ones after an upgrade.
Strings changed_rules(const Value& order, const Invocation& call) {
    if (!call.submitted_rules) return {};
    const rules::Rules rules = rules::Rules::load(call.settings, call.installation, *call.submitted_rules);
    return cluster::differences(cluster::digests_from(order["rules"]), cluster::rule_digests(rules));
}

void refuse_rule(const Invocation& call, const std::string& id) {
    refuse_change(call, "the rule " + id + ", or a file that it brings, changed after the job was submitted");
}

/// The recipe is resolved again here, since rules go by the hardware. It must come to what was planned.
void check_plan(const Value& order, const Invocation& call) {
    const resolve::Resolver resolver(resolve_options(call));
    plan::Options options = plan::options_from(call.settings, plan::Options::Purpose::install);
    options.robot = true;
    const plan::Plan plan = plan::make_plan(resolver, call.operands, options);
    const plan::Node& own = plan.nodes.back();
    if (order["module"] != own.module)
        throw Error::failure("on this node the recipe makes " + own.module + ", not " + order["module"].as_text());
    const cluster::Digests planned_rules = cluster::digests_from(order["applied_rules"]);
    const cluster::Digests rules = own.package ? cluster::applied_rules(*own.package) : planned_rules;
    for (const std::string& id : changed_rules(order, call)) {
        if (rules.contains(id) || planned_rules.contains(id)) refuse_rule(call, id);
    }
    const Strings planned = order["needs"].texts();
    for (const std::size_t index : own.needs) {
        const plan::Node& need = plan.nodes[index];
        const bool was_planned = contains(planned, need.module);
        if (need.build && was_planned) throw Error::failure("it needs " + need.module + ", which is not installed");
        if (need.build) {
            throw Error::failure("on this node it needs " + need.module + ", which the plan did not have")
                .with_suggestion("give the node type a profile that describes its hardware, and submit again");
        }
        // Only a rule for this node's hardware may bring another; else a recipe has appeared on the robot path.
        if (!was_planned && rules == planned_rules)
            refuse_change(call, "it now needs " + need.module + ", which the plan did not have");
    }
}

ExitStatus install(const Value& order, Invocation call) {
    const cluster::Digests files = cluster::digests_from(order["files"]);
    check_files(call, files, cluster::present_state(files));
    call.operands = {order["recipe"].as_text()};
    call.settings.assign("robot", "false", "job");
    call.changes = order["changes"].items();
    check_plan(order, call);
    return install_command().run(call);
}

ExitStatus test(const Value& order, Invocation call) {
    for (const std::string& id : changed_rules(order, call)) refuse_rule(call, id);
    const Strings operands = order["operands"].texts();
    std::vector<forge::Revision> revisions;
    for (const Value& revision : order["revisions"].items())
        revisions.push_back(cluster::revision_from_value(revision));
    call.options = order["options"].as_dict();
    call.operands.assign(operands.begin() + 1, operands.end());
    const Changes changes(call, revisions.front(), {revisions.begin() + 1, revisions.end()});
    call.operands = operands;
    return test_changes(call, changes);
}

void compare_with_profile(const Value& order, const Invocation& call) {
    const std::string planned = order["planned_processor"].text_or();
    const std::string found = planned.empty() ? "" : this_node(call).cpu.microarchitecture;
    if (found == planned) return;
    refuse(
        call.settings, "other-processor",
        "the node type " + order["node_type"].as_text() + " is described as " + planned + ", but this node is " + found,
        "what is built here may not run on the type's other nodes; mend its profile or its constraint");
}

std::string cause_in(const std::string& report_file) {
    Strings causes;
    const std::vector<report::Build> builds = report::read_report(report_file).builds;
    for (const report::Build& build : builds) {
        if (build.status != report::Status::failed) continue;
        causes.push_back(
            join_words({builds.size() > 1 ? build.module : "", build.step.empty() ? "" : "in the step " + build.step}));
    }
    const std::string cause = join(causes, ", ");
    return cause.empty() ? "the build did not succeed" : cause;
}

std::string stop_in(const std::string& report_file) {
    for (const report::Build& build : report::read_report(report_file).builds) {
        if (build.outcome == "stopped") return "not installed, but stopped " + build.why;
    }
    return {};
}

}  // namespace

ExitStatus run_order(const std::string& file, const Invocation& invocation) {
    choose_colour("never", false, invocation.environment);  // all that a job prints is a log
    constexpr std::string_view ending = "order.json";
    if (!file.ends_with(ending)) throw Error::input("'jobs run' is for the jobs that --job submits");
    const Value order = cluster::read_stored(file);
    const std::string stem = file.substr(0, file.size() - ending.size());
    const std::string node = value_of(invocation.environment, "SLURMD_NODENAME");
    // Slurm may run a job twice.
    remove_tree(stem + "report.json");
    cluster::note_run(stem + "run.json", node);

    ExitStatus status = ExitStatus::failed;
    std::string why, remark;
    const auto error = catch_error([&] {
        Invocation call = invocation;
        call.tokens.clear();
        call.settings = cluster::unpack_settings(order, call.environment);
        call.settings.assign("report", stem + "report.json", "job");
        if (order["rules"].is_dict()) {
            call.submitted_rules = std::make_shared<const rules::Snapshot>(
                cluster::snapshot_from(cluster::read_stored(stem + "rules.json")));
            check_files(call, cluster::digests_from(order["site_files"]), cluster::site_files(call.settings));
        }
        compare_with_profile(order, call);
        status = order["kind"] == "install" ? install(order, call) : test(order, call);
        if (status != ExitStatus::done) why = cause_in(stem + "report.json");
        if (status == ExitStatus::done && order["kind"] == "install") remark = stop_in(stem + "report.json");
    });
    cluster::note_run(stem + "run.json", node, error ? redactor_of(invocation).redact(error->message) : why, remark);
    if (error) throw Error(*error);
    return status;
}

}  // namespace blocksmith::cli
