#include "system/signals.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/reports/delivery.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>
#include <cstdlib>

namespace blocksmith::workflow {
namespace {

using report::BuildResult;
using report::Status;
using report::Verdict;
using Builds = std::vector<BuildResult>;

constexpr const char* origin = "test of a pull request";

/// Builds one side of a pull request in a prefix of its own, over the site's modules and sources.
class ScratchPrefix {
public:
    ScratchPrefix(Invocation side, const std::string& folder, const host::Host& host)
        : invocation_(std::move(side)), host_(host) {
        Settings& settings = invocation_.settings;
        std::string& modules = invocation_.environment.try_emplace("MODULEPATH").first->second;
        modules = settings.all_modules_path() + (modules.empty() ? "" : ":") + modules;
        // A download for a pull request must not land where production finds it.
        Strings sources = settings.source_paths();
        sources.insert(sources.begin(), parent_path(folder) + "/sources");
        for (const std::string& path : sources) settings.assign(setting::sourcepath, path, origin);
        settings.install_into(folder, origin);
        settings.assign(setting::buildpath, folder + "/build", origin);
        // The site's archive is on its robot path.
        settings.assign(setting::repository, "FileRepository", origin);
        settings.assign(setting::repositorypath, folder + "/ebfiles_repo", origin);
        for (const auto flag : {setting::rebuild, setting::keep_going}) settings.assign(flag, "true", origin);
        settings.assign(setting::resume, "false", origin);
    }

    /// A recipe that fails its checks is a failed build here, and does not hold up the others.
    Builds build(const Strings& recipes) {
        Builds builds;
        Strings order = recipes;
        if (recipes.size() > 1 && !catch_error([&] { builds = install(recipes, order); })) {
            const bool was_refused = std::ranges::count(builds, "check", &BuildResult::step) > 0 &&
                                     std::ranges::count(builds, Status::success, &BuildResult::status) == 0;
            if (!was_refused) return builds;
            builds.clear();
        }
        for (const std::string& recipe : Strings(order)) {
            throw_if_interrupted();
            const auto error = catch_unless_interrupted([&] { append(builds, install({recipe}, order)); });
            if (error) builds.push_back(unbuilt(recipe, *error));
        }
        return builds;
    }

private:
    Builds install(const Strings& recipes, Strings& order) {
        errors_.clear();
        invocation_.operands = recipes;
        const resolve::Resolver resolver(resolve_options(invocation_));
        const plan::Plan plan = plan::make_plan(
            resolver, recipes, plan::options_from(invocation_.settings, plan::Options::Purpose::install));
        invocation_.tell(plan.findings);
        order.clear();
        for (const plan::Node& each : plan.nodes) {
            if (each.requested) order.push_back(each.package->recipe.file);
        }
        const auto make_job = [&](const auto& package) { return job_for(package, invocation_, resolver, host_); };
        const auto resolver_of = [&](const std::string&) -> const resolve::Resolver& { return resolver; };
        return build_plan(plan, invocation_, make_job, resolver_of, errors_);
    }

    BuildResult unbuilt(const std::string& recipe, Error error) const {
        invocation_.tell(error.render());
        if (!error.position.file.empty()) error.message = error.position.text() + ": " + error.message;
        if (!errors_.empty()) error = Error::failure(join(errors_, "\n"));
        BuildResult build{
            .module = base_name(recipe), .file = recipe, .status = Status::failed, .step = "check", .error = error};
        // Without the rules, which may be what is broken.
        catch_error([&] {
            const resolve::Resolver plain(options_without_rules(invocation_, {recipe}, host_.cpu.arch));
            build.module = plain.resolve(recipe).module;
        });
        return build;
    }

    Invocation invocation_;
    const host::Host& host_;
    Strings errors_;
};

std::string make_scratch(const Invocation& invocation, const cluster::TestOptions& options) {
    std::string parent = options.scratch.value_or(invocation.settings[setting::buildpath]);
    if (parent.empty()) parent = value_of(invocation.environment, "TMPDIR");
    parent = absolute_path(parent.empty() ? "/tmp" : parent);
    if (parent.find_first_of(":,") != std::string::npos)
        throw Error::input("the directory for a scratch prefix cannot have a colon or comma in its path", {parent});
    make_directories(parent);
    std::string path = parent + "/blocksmith-pr" + std::to_string(invocation.tested.front().pr) + "-XXXXXX";
    if (!mkdtemp(path.data())) throw Error::from_errno("create a directory in " + parent, errno);
    return path;
}

const BuildResult* build_of(const Builds& builds, const std::string& recipe) {
    const auto found = std::ranges::find(builds, recipe, &BuildResult::file);
    return found == builds.end() ? nullptr : &*found;
}

void compare_base(Builds& builds, const Revisions& revisions, ScratchPrefix& head, ScratchPrefix& base,
                  const Invocation& given) {
    Strings recipes;
    for (const BuildResult& build : builds) {
        const auto recipe = revisions.in_base(build.file);
        if (build.status == Status::failed && recipe) recipes.push_back(*recipe);
    }
    if (!recipes.empty()) given.tell("repeating what failed on the base commit");
    const Builds before = base.build(recipes);
    for (BuildResult& build : builds) {
        const BuildResult* earlier = build_of(before, revisions.in_base(build.file).value_or(""));
        build.comparison = build.status != Status::failed ? report::of_flaky_tests(build)
                           : earlier                      ? report::compare_with_base(build, *earlier)
                                                          : report::without_base(build);
        // Tests have had their retry. Any other failure needs one before it is called a regression.
        if (build.comparison.verdict != Verdict::regression || !build.tests.failed.empty() || build.step == "check")
            continue;
        given.tell("building " + build.module + " once more, to tell a regression from a flaky build");
        const Builds again = head.build({build.file});
        if (const BuildResult* second = build_of(again, build.file); second && second->status == Status::success)
            build.comparison = {Verdict::flaky, "a second build of the same commit succeeded"};
    }
}

// What is wrong with the invocation must not be published as a failure of the pull request.
void check_invocation(const Invocation& given, Invocation after, const Strings& recipes) {
    for (const auto key : {setting::hooks, setting::include_easyblocks}) {
        for (const std::string& place : given.settings[key]) {
            if (!path_exists(place) && glob_paths("", place).empty())
                throw Error::input("--" + key->name + " names what does not exist", {place});
        }
    }
    if (after.settings[setting::robot]) return;
    after.operands = recipes;
    plan::Options options = plan::options_from(after.settings, plan::Options::Purpose::install);
    options.rebuild = true;
    const auto try_plan = [&] {
        return catch_error([&] { plan::make_plan(resolve::Resolver(resolve_options(after)), recipes, options); });
    };
    const std::optional<Error> error = try_plan();
    options.robot = true;
    if (error && !try_plan()) throw Error(*error);
}

}  // namespace

ExitStatus test_pull_request(const Invocation& given, const Revisions& revisions, const cluster::TestOptions& options) {
    catch_interruptions();
    adopt_orphans();
    report::Report report{target_host(given)};
    const Invocation after = revisions.head();
    prepare_report(after);
    const Strings recipes = revisions.recipes();
    if (recipes.empty()) throw nothing_touched();
    check_invocation(given, after, recipes);

    if (given.settings[setting::resume])
        given.tell("note: --resume does not apply, since each test has a new scratch prefix");
    const std::string scratch = make_scratch(after, options);
    given.tell("building in " + scratch);
    ScratchPrefix head(after, scratch + "/head", report.host);
    report.builds = head.build(recipes);
    std::optional<Error> interrupted;
    if (options.compare_base) {
        Invocation before = revisions.base();
        before.settings.assign(setting::robot, "true", origin);  // what the head's run has built is not there
        ScratchPrefix base(std::move(before), scratch + "/base", report.host);
        interrupted = catch_error([&] { compare_base(report.builds, revisions, head, base, given); });
    }
    if (interrupted) given.tell("warning: the comparison with the base is incomplete: " + interrupted->message);
    const bool succeeded =
        std::ranges::all_of(report.builds, [](const BuildResult& build) { return build.status == Status::success; });
    if (succeeded && !options.keep_scratch) {
        for (BuildResult& build : report.builds) build.log.clear();
        if (const auto error = catch_error([&] { remove_tree(scratch); })) given.tell("warning: " + error->message);
    } else {
        given.tell("the builds and logs are kept in " + scratch + "; its modules are in head/modules/all");
    }

    complete_report(report, after);
    given.console->show_report(report);
    deliver_report(report, after);
    return succeeded ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace blocksmith::workflow
