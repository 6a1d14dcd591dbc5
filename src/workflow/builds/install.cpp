#include "workflow/builds/building.hpp"

#include "engine/executors/step_limit.hpp"
#include "engine/install/publishing.hpp"
#include "lmod/modulefile.hpp"
#include "schedule/installing/fetch_run.hpp"
#include "store/permissions.hpp"
#include "store/recovery.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"
#include "workflow/python_hooks.hpp"
#include "workflow/recipes/cache_outlooks.hpp"
#include "workflow/reports/delivery.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>

namespace blocksmith::workflow {
namespace {

/// Rules that are made from a report need it.
void name_software(report::BuildResult& build, const resolve::Package* package) {
    if (!package) return;
    build.name = package->name;
    build.version = package->version;
    build.toolchain = package->toolchain_module ? package->toolchain.name + "/" + package->toolchain.version : "system";
    build.versionsuffix = package->versionsuffix;
}

void add_installed(const plan::Plan& plan, report::Report& report) {
    for (const plan::Node& node : plan.nodes) {
        if (!node.requested || node.build) continue;
        const std::string why =
            node.changes.empty() ? "already installed"
                                 : "already installed, but " + join(node.changes, ", ") + "; --rebuild builds it again";
        report.builds.push_back(
            {.module = node.module, .file = node.package ? node.package->recipe.file : "", .why = why});
        name_software(report.builds.back(), node.package.get());
    }
}

}  // namespace

void check_loaded_modules(const Invocation& invocation) {
    const std::string action = invocation.settings[setting::detect_loaded_modules];
    if (action != "error" && action != "warn") return;
    Strings allowed = invocation.settings[setting::allow_loaded_modules];
    for (std::string& name : allowed) name = lmod::variable_suffix(name);
    Strings loaded = split(value_of(invocation.environment, "LOADEDMODULES"), ':');
    // A vendor's or the site's own modules, such as StdEnv, set no EBROOT variable.
    std::erase_if(loaded, [&](const std::string& module) {
        const std::string suffix = lmod::variable_suffix(base_name(parent_path(module)));
        return contains(allowed, suffix) || !invocation.environment.contains("EBROOT" + suffix);
    });
    if (loaded.empty()) return;
    if (action == "error") {
        throw Error::input("modules are loaded, and detect-loaded-modules is error: " + join(loaded, ", "))
            .with_suggestion("unload them, or name their software in --allow-loaded-modules");
    }
    invocation.tell(with_waivers({Severity::warning,
                                  "loaded-modules",
                                  "builds will run without these loaded modules: " + join(loaded, ", "),
                                  {}},
                                 invocation.settings[setting::waive])
                        .render());
}

std::vector<report::BuildResult> build_plan(const plan::Plan& plan, const Invocation& invocation,
                                            const schedule::MakeJob& make_job, const schedule::ResolverOf& resolver_of,
                                            Strings& errors) {
    const auto node = invocation.settings.has(setting::host) ? std::optional(this_node(invocation)) : std::nullopt;
    const auto job_here = [&](const resolve::Package& package) {
        engine::Job job = make_job(package);
        if (node) job.node = *node;
        return job;
    };
    call_loop_hook(invocation, plan);
    auto progress = invocation.console->follow_builds(std::ranges::count_if(plan.nodes, &plan::Node::build));
    auto builds = schedule::install_plan(plan, worker_setup_of(invocation), job_here, resolver_of, *progress, errors);
    std::map<std::string_view, const resolve::Package*> packages;
    for (const plan::Node& each : plan.nodes) packages[each.module] = each.package.get();
    for (report::BuildResult& build : builds) name_software(build, packages[build.module]);
    progress.reset();
    call_loop_hook(invocation, plan, &builds);
    return builds;
}

ExitStatus install(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    catch_interruptions();
    adopt_orphans();
    store::make_site_folders(settings);
    check_loaded_modules(invocation);
    prepare_report(invocation);
    for (const std::string& line : settings[setting::sanity_check_only] ? Strings() : store::recover_all(settings))
        invocation.tell(line);

    StackPlan stack(read_stack(invocation), plan::Options::Purpose::install);
    check_cache_settings(stack);
    stack.continue_rebuilds();
    const plan::Plan& plan = stack.plan();
    invocation.tell(plan.findings);
    report::Report report{target_host(invocation), {}};
    const auto make_job = [&](const resolve::Package& package) { return stack.job_for(package, report.host); };
    require_sources_of_dependents(stack, invocation, report.host);
    Strings errors;
    const auto resolver_of = [&](const std::string& module) -> const resolve::Resolver& {
        return stack.resolver_of(module);
    };
    report.builds = build_plan(plan, invocation, make_job, resolver_of, errors);
    const bool succeeded = std::ranges::all_of(report.builds, report::went_as_asked);
    add_installed(plan, report);
    complete_report(report, invocation);
    invocation.console->show_summary(report, "installed");
    deliver_report(report, invocation);
    engine::refresh_module_cache(settings, invocation.environment);
    return succeeded ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus fetch_sources(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    catch_interruptions();
    adopt_orphans();
    store::make_site_folders(settings);
    if (settings.has(setting::report) || settings[setting::upload_test_report])
        throw Error::input("--fetch builds nothing, so there is no test report").with_suggestion("use --json");
    const engine::StepLimit well_formed(settings);
    using Purpose = plan::Options::Purpose;
    const StackPlan stack(read_stack(invocation), settings[setting::robot] ? Purpose::list : Purpose::check);
    if (settings[setting::robot]) invocation.tell(stack.plan().findings);
    // What is installed here may be missing on the node that the files are for, so it counts too.
    schedule::Packages packages;
    for (const plan::Node& node : stack.plan().nodes) {
        if (node.package && (node.requested || stack.invocation_of(node.module).settings[setting::robot]))
            packages.push_back(node.package.get());
    }

    report::Report report{target_host(invocation), {}};
    const auto make_job = [&](const resolve::Package& package) { return stack.job_for(package, report.host); };
    report.builds = schedule::fetch_packages(packages, worker_setup_of(invocation), make_job,
                                             *invocation.console->follow_builds(packages.size()));
    const bool succeeded = std::ranges::none_of(report.builds, [](const auto& each) { return each.error.has_value(); });
    complete_report(report, invocation);
    invocation.console->show_summary(report, "fetched");
    return succeeded ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace blocksmith::workflow
