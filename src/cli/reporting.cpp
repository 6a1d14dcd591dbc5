#include "cli/reporting.hpp"

namespace blocksmith::cli {

void prepare_report(const Invocation& invocation) {
    for (const std::string& file : invocation.settings.list("report")) report::check_report_file(file);
}

void name_builds(std::vector<report::Build>& builds, const plan::Plan& plan) {
    std::map<std::string_view, const resolve::Package*> packages;
    for (const plan::Node& node : plan.nodes) packages[node.module] = node.package.get();
    for (report::Build& build : builds) {
        const resolve::Package* package = packages[build.module];
        if (!package) continue;
        build.name = package->name;
        build.version = package->version;
    }
}

void complete_report(report::Report& report, const Invocation& invocation) {
    report::describe_run(report, invocation.settings, invocation.environment);
    report = report::redacted(report, Redactor(invocation.environment));
}

void deliver_report(const report::Report& report, const Invocation& invocation) {
    for (const std::string& file : invocation.settings.list("report")) report::write_report(report, file);
}

}  // namespace blocksmith::cli
