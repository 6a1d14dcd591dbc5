#include "cli/building/trial.hpp"
#include "cli/call/resolving.hpp"
#include "cli/commands/commands.hpp"
#include "cli/jobs/submitting.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/order.hpp"
#include "cluster/revisions.hpp"
#include "report/reader.hpp"

namespace blocksmith::cli {
namespace {

/// The recipe is resolved again here, since rules go by the hardware. It must come to what was planned.
void check_plan(const Value& order, const Invocation& call) {
    const resolve::Resolver resolver(resolve_options(call));
    plan::Options options = plan::options_from(call.settings, plan::Options::Purpose::install);
    options.robot = true;
    const plan::Plan plan = plan::make_plan(resolver, call.operands, options);
    const plan::Node& own = plan.nodes.back();
    if (order["module"] != own.module)
        throw Error::failure("on this node the recipe makes " + own.module + ", not " + order["module"].as_text());
    const Strings planned = order["needs"].texts();
    for (const std::size_t index : own.needs) {
        const plan::Node& need = plan.nodes[index];
        const bool was_planned = contains(planned, need.module);
        if (need.build && was_planned) throw Error::failure("it needs " + need.module + ", which is not installed");
        if (need.build) {
            throw Error::failure("on this node it needs " + need.module + ", which the plan did not have")
                .with_suggestion("give the node type a profile that describes its hardware, and submit again");
        }
        if (!was_planned) tell("warning: on this node it needs " + need.module + ", which the plan did not have");
    }
}

ExitStatus install(const Value& order, Invocation call) {
    cluster::check_pinned(order["files"].as_dict());
    call.operands = {order["recipe"].as_text()};
    call.settings.assign("robot", "false", "job");
    call.changes = order["changes"].items();
    check_plan(order, call);
    return install_command().run(call);
}

ExitStatus test(const Value& order, Invocation call) {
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
    tell("warning: the node type " + order["node_type"].as_text() + " is described as " + planned +
         ", but this node is " + found + "; the build is for what was found here");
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
