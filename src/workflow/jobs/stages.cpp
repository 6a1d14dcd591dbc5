#include "workflow/jobs/stages.hpp"

#include "engine/actions/suite.hpp"
#include "report/reader.hpp"
#include "workflow/resolving.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::workflow {
namespace {

constexpr int most_test_parts = 1000;

bool builds_elsewhere(const Settings& settings, const cluster::NodeType& type) {
    return settings.has(setting::job_build_on) && settings[setting::job_build_on] != type.name;
}

bool has_suite_to_split(const engine::Explanation& plan) {
    const auto splits = [](const engine::Action& action) {
        const auto* test = action.as<engine::action::Test>();
        return test && suites::can_split(
                           {test->suite, suites::runner_from_text(test->runner), test->shell.command, test->targets});
    };
    return std::ranges::any_of(plan.steps, [&](const engine::PlannedStep& step) {
        return step.name == StepName::test && std::ranges::any_of(step.actions, splits);
    });
}

int parts_of(const engine::Explanation& plan, const Invocation& own) {
    const int parts = own.settings[setting::job_test_parts];
    if (parts <= 1 || own.settings[setting::skip_test_step]) return 0;
    if (parts > most_test_parts) throw Error::input(fmt::format("--job-test-parts can be {} at most", most_test_parts));
    if (own.settings.has(setting::test_times)) report::read_report(own.settings[setting::test_times]);
    if (has_suite_to_split(plan)) return parts;
    own.tell("note: " + plan.module + " has no test suite that can be split, so one job tests it");
    return 0;
}

class Stages {
public:
    Stages(const cluster::Work& whole, const cluster::NodeType& type, const Invocation& own)
        : whole_(whole), type_(type), own_(own), is_elsewhere_(builds_elsewhere(own.settings, type)) {}

    cluster::Work build(const Invocation& run) const {
        Invocation own = with(setting::stop_before_tests, "true");
        if (!is_elsewhere_) return work_of(own, "build");
        const cluster::NodeType builder = cluster::node_type_named(own.settings[setting::job_build_on], run.settings);
        if (type_.profile.empty()) {
            throw Error::input("the node type " + type_.name + " needs a profile, for " + builder.name +
                               " to build for it")
                .with_suggestion("'blocksmith host --save FILE' writes one, on a node of that type");
        }
        const Invocation on_builder = on_type(builder, run);
        const std::optional<host::Host> host =
            builder.profile.empty() ? std::nullopt : std::optional(target_host(on_builder));
        if (host) require_portable_build(own, *host, target_host(own));
        own.settings = cluster::with_resources_of(on_builder.settings, std::move(own.settings));
        cluster::Work work = work_of(own, "build");
        work.order.node_type = builder.name;
        work.order.planned_processor = host ? host->cpu.microarchitecture : "";
        return work;
    }

    cluster::Work part(int number, int count) const {
        const std::string share = fmt::format("{}/{}", number, count);
        return work_of(with(setting::test_part, share), "tests " + share);
    }

    cluster::Work last() const { return work_of(with(setting::resume, "true"), ""); }

private:
    Invocation with(SettingKey key, const std::string& value) const {
        Invocation own = own_;
        own.settings.assign(key, value, "job");
        return own;
    }

    // On two kinds of node, only a profile makes all the jobs decide alike.
    cluster::Work work_of(const Invocation& own, const std::string& stage) const {
        cluster::Work work = work_for(type_, own, is_elsewhere_);
        const std::string cluster = work.task.cluster;
        work.task = whole_.task;
        work.task.cluster = cluster;
        work.task.stage = stage;
        work.inputs = whole_.inputs;
        work.terms = whole_.terms;
        auto order = std::get<cluster::InstallOrder>(whole_.order.kind);
        order.follows_build = stage != "build";
        order.is_stage = !stage.empty();
        work.order.kind = std::move(order);
        return work;
    }

    const cluster::Work& whole_;
    const cluster::NodeType& type_;
    const Invocation& own_;
    bool is_elsewhere_;
};

}  // namespace

bool asks_for_stages(const Settings& settings, const cluster::NodeType& type) {
    return !settings[setting::fetch] && (builds_elsewhere(settings, type) || settings[setting::job_test_parts] > 1);
}

cluster::Work in_stages(const cluster::Work& whole, const engine::Explanation& plan, const cluster::NodeType& type,
                        const Invocation& own, const Invocation& run) {
    const int parts = parts_of(plan, own);
    if (parts == 0 && !builds_elsewhere(own.settings, type)) return whole;
    const Stages stages(whole, type, own);
    cluster::Work work = stages.last();
    work.stages.push_back(stages.build(run));
    for (int number = 1; number <= parts; ++number) work.stages.push_back(stages.part(number, parts));
    return work;
}

void require_portable_build(const Invocation& invocation, const host::Host& builder, const host::Host& target) {
    const host::Cpu &from = builder.cpu, &to = target.cpu;
    const bool runs_there =
        from.microarchitecture == to.microarchitecture || contains(to.ancestors, from.microarchitecture);
    if (from.arch == to.arch && (runs_there || invocation.settings.has(setting::optarch))) return;
    refuse(invocation, "other-processor",
           fmt::format("what is compiled for {} on {} may not run on {}, which is {}", from.microarchitecture,
                       builder.name, target.name, to.microarchitecture),
           "build on a type with the same or an older processor, or give the flags with optarch");
}

}  // namespace blocksmith::workflow
