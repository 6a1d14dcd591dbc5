#include "engine/install/fetch_only.hpp"

#include "engine/actions/fetching.hpp"
#include "engine/executors/real_executor.hpp"
#include "engine/executors/recording_executor.hpp"
#include "engine/executors/step_limit.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/steps/builder.hpp"
#include "lmod/modulerc.hpp"
#include "recipe/children.hpp"
#include "resolve/module_tree.hpp"
#include "store/lock.hpp"
#include "store/moves.hpp"
#include "system/finding.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

void warn(const Notify& notify, const std::string& id, const std::string& message) {
    notify(event::Found{{{Severity::warning, id, message}}});
}

/// Empty if nothing stands in the way.
std::string obstacle(const Job& job, const Session& planned) {
    if (planned.transcript.error()) return planned.transcript.error()->message;
    const resolve::ModuleTree tree(split(value_of(planned.clean, "MODULEPATH"), ':'),
                                   lmod::site_aliases(planned.clean));
    const resolve::ModuleTree own({job.settings.all_modules_path()});
    for (const std::string& module : needed_modules(job)) {
        if (!own.exists(module) && !tree.can_load(module))
            return module + " is not installed; install the dependencies, and run --fetch again";
    }
    return "";
}

void download(const Job& job, const Resources& resources, const Notify& notify) {
    const Layout layout = layout_of(job);
    make_build_place(job, layout.work_dir);
    const store::Lock lock = store::Lock::take(layout.work_dir + ".lock", [&](const std::string& holder) {
        notify(event::Say{"waiting for " + holder + ", which fetches " + job.package.module});
    });
    remove_tree(layout.work_dir);
    make_directories(layout.work_dir);
    const Environment user = without_modules(resources.environment, job.settings);
    store::Transaction none(layout.place, {.start = store::Transaction::Start::untouched});
    RealExecutor executor(job, layout, resources, none, clean_environment(user, job.settings), notify);
    std::optional<Error> failure = catch_error([&] { Builder(job, resources, executor, user, {}).run_downloads(); });
    end_descendants();
    if (failure) {
        failure->context.push_back("log:     " + layout.log());
        throw Error(*failure);
    }
    remove_tree(layout.build_dir);
    remove_tree(layout.work_dir);
}

/// Gets what a build tool such as Bazel would download in the middle of the build, by running the step `download` in a
/// build folder of its own. Only warns if the package cannot be configured here; throws if it fails.
void run_downloads(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor recorder(job, notify);
    std::optional<Builder> planner;
    // A package that cannot be planned this far, as for want of its easyblock, has no such step.
    catch_error([&] { planner.emplace(job, resources, recorder, resources.environment, Notify()).run_downloads(); });
    if (!planner) return;
    if (std::ranges::count(planner->session().transcript.steps(), StepName::download, &PlannedStep::name) == 0) return;
    if (const std::string why = obstacle(job, planner->session()); !why.empty())
        return warn(notify, "downloads-not-fetched",
                    "the build will download more, which cannot be fetched yet: " + why);
    download(job, resources, notify);
    store::prune_empty(parent_path(layout_of(job).work_dir), job.settings.build_path());
}

/// The first error among its findings; with `ids`, the first that has one of them.
const Finding* first_error(const PackagePlan& plan, const Strings& ids = {}) {
    for (const PlanFinding& each : plan.findings) {
        if (each.finding.severity == Severity::error && (ids.empty() || contains(ids, each.finding.id)))
            return &each.finding;
    }
    return nullptr;
}

// A plan that broke off earlier may not name all files. What is wrong with its later steps is no obstacle.
void require_all_names(const PackagePlan& plan) {
    if (std::ranges::count(plan.explanation.steps, StepName::extract, &PlannedStep::name) > 0) return;
    if (plan.error) throw Error(*plan.error);
    if (const Finding* error = first_error(plan)) throw Error::failure(error->message);
}

// An extension or component that cannot be planned has named no file.
std::optional<Error> part_left_out(const PackagePlan& plan) {
    if (const Finding* error = first_error(plan, {"missing-easyblock", "missing-parameter", "wrong-type"}))
        return Error::failure("not all files are known: " + error->message);
    return std::nullopt;
}

/// `part` is such as "extension numpy". The default easyblock is tried first, since it may know where to look.
void stand_in_for_part(resolve::Package& package, const std::string& part) {
    Dict& parameters = package.recipe.parameters;
    const bool is_extension = part.starts_with("extension ");
    const char* list = is_extension ? "exts_list" : "components";
    const auto children = is_extension ? recipe::extensions_of(parameters, package.templates)
                                       : recipe::components_of(parameters, package.templates);
    List items = parameters[list].items();
    for (std::size_t index = 0; index < std::min(children.size(), items.size()); ++index) {
        if (children[index].name != part.substr(part.find(' ') + 1)) continue;
        if (recipe::core::easyblock(items[index]).truthy()) {
            items[index].as_dict().erase("easyblock");
        } else {
            items[index].set("easyblock", "Tarball");
        }
    }
    parameters.set(list, items);
}

/// What the recipe itself names can be fetched without its easyblocks: generic ones stand in for those that we lack.
PackagePlan plan_with_stand_ins(Job job, const Resources& resources, const Notify& notify) {
    constexpr int rounds = 3;  // the package's easyblock, those that its parts name, and their default
    job.settings.assign(setting::fallback_to_easybuild, "false", "fetch");
    PackagePlan plan = plan_package(job, resources, notify);
    Strings lacking;
    for (int round = 0; round < rounds && !plan.explanation.lacking.empty(); ++round) {
        for (const MissingEasyblock& lack : plan.explanation.lacking) {
            if (lack.needed_by) {
                stand_in_for_part(job.package, *lack.needed_by);
            } else {
                Dict& parameters = job.package.recipe.parameters;
                parameters.set("easyblock", recipe::core::components(parameters).truthy() ? "Bundle" : "Tarball");
            }
            add_once(lacking, lack.easyblock);
        }
        plan = plan_package(job, resources, notify);
    }
    if (!lacking.empty()) {
        warn(notify, "missing-easyblock",
             "Blocksmith lacks " + join(lacking, ", ") + ", so it fetches only the files that the recipe names");
    }
    require_all_names(plan);
    return plan;
}

}  // namespace

std::vector<action::Fetch> fetches_in(const std::vector<PlannedStep>& steps) {
    std::vector<action::Fetch> fetches;
    for (const PlannedStep& step : steps) {
        for (const Action& each : step.actions) {
            if (const auto* fetch = each.as<action::Fetch>()) fetches.push_back(*fetch);
        }
    }
    return fetches;
}

bool lacks_files(const Job& job, const std::vector<PlannedStep>& steps) {
    const sources::Places places = places_of(job);
    return std::ranges::any_of(fetches_in(steps),
                               [&](const action::Fetch& fetch) { return !sources::locate(source_of(fetch), places); });
}

std::vector<PlannedStep> fetch_steps(const Job& job, const Resources& resources, const Notify& notify) {
    PackagePlan plan = plan_with_stand_ins(job, resources, notify);
    if (const std::optional<Error> failure = part_left_out(plan)) throw Error(*failure);
    std::erase_if(plan.explanation.steps, [](const PlannedStep& step) { return step.name != StepName::fetch; });
    return std::move(plan.explanation.steps);
}

Fetched fetch_files(const Job& job, const Resources& resources, const Notify& notify, bool only_missing) {
    const PackagePlan plan = plan_with_stand_ins(job, resources, notify);
    notify(event::At{"in the step fetch", "fetch"});
    notify(event::Step{"fetch"});
    StepLimit limit(job.settings);
    limit.begin(StepName::fetch);
    Fetched fetched;
    std::optional<Error> failure = part_left_out(plan);
    for (const action::Fetch& fetch : fetches_in(plan.explanation.steps)) {
        ++fetched.files;
        if (only_missing && sources::locate(source_of(fetch), places_of(job))) continue;
        const auto problem = catch_unless_interrupted([&] {
            const sources::Obtained file = obtain_file(job, fetch, resources.environment, [&](const Event& event) {
                limit.check();
                notify(event);
            });
            if (!file.url.empty()) ++fetched.downloaded;
            for (const std::string& warning : file.warnings) warn(notify, "source-warning", warning);
        });
        if (problem && failure) failure->context.push_back("also:    " + problem->message);
        if (problem && !failure) failure = problem;
    }
    if (failure) throw Error(*failure);
    if (const Finding* error = first_error(plan, {"no-checksum"}))
        throw Error::failure(error->message).with_suggestion("inject-checksums adds it");
    if (!only_missing) run_downloads(job, resources, notify);
    return fetched;
}

}  // namespace blocksmith::engine
