#include "schedule/explaining/checking.hpp"

#include "plan/plan.hpp"
#include "schedule/explaining/explanation.hpp"
#include "schedule/workers/worker_pool.hpp"
#include "system/files.hpp"

#include <unordered_map>

namespace blocksmith::schedule {
namespace {

using PackagePointer = std::shared_ptr<const resolve::Package>;

/// Cycles and conflicts among the recipe's dependencies; with --robot, also those that are missing.
Findings graph_findings(const std::string& file, const resolve::Resolver& resolver, const Settings& settings) {
    const auto purpose = settings[setting::robot] ? plan::Options::Purpose::list : plan::Options::Purpose::check;
    Findings findings;
    const auto error = catch_error(
        [&] { findings = plan::make_plan(resolver, {file}, plan::options_from(settings, purpose)).findings; });
    if (error) findings.push_back(as_finding(*error, "unresolved-dependencies", file));
    return findings;
}

/// The packages of the files, and then those that an install of them would build too.
class Closure {
public:
    Closure(const resolve::Resolver& resolver, std::vector<PackagePointer> named)
        : packages(std::move(named)), support(packages.size()), resolver_(resolver) {
        for (std::size_t index = 0; index < packages.size(); ++index) {
            if (packages[index]) indices_.emplace(absolute_path(packages[index]->recipe.file), index);
        }
        for (std::size_t index = 0; index < packages.size(); ++index) {
            const PackagePointer package = packages[index];
            if (!package) continue;
            if (package->toolchain_module) follow(index, *package->toolchain_module);
            for (const resolve::Dependency& dependency : package->build_dependencies) follow(index, dependency);
            for (const resolve::Dependency& dependency : package->dependencies) follow(index, dependency);
        }
    }

    std::vector<PackagePointer> packages;  ///< null for a file that cannot be read
    std::vector<RecipeSupport> support;

private:
    void follow(std::size_t user, const resolve::Dependency& dependency) {
        if (dependency.filtered || dependency.external) return;
        const auto [known, is_new] = needed_.try_emplace(dependency.module);
        if (is_new) known->second = look_up(dependency);
        if (const Needed& needed = known->second; needed.index) {
            support[user].needs.push_back(*needed.index);
        } else if (!needed.is_installed) {
            support[user].needs_unknown = true;
        }
    }

    struct Needed {
        bool is_installed = false;
        std::optional<std::size_t> index;
    };

    Needed look_up(const resolve::Dependency& dependency) {
        if (resolver_.modules().exists(dependency.module)) return {.is_installed = true};
        PackagePointer package;
        if (dependency.file.empty() || catch_error([&] { package = resolver_.package_of(dependency); })) return {};
        const auto [known, is_new] = indices_.emplace(absolute_path(package->recipe.file), packages.size());
        if (is_new) {
            packages.push_back(std::move(package));
            support.emplace_back();
        }
        return {.index = known->second};
    }

    const resolve::Resolver& resolver_;
    std::unordered_map<std::string, std::size_t> indices_;  ///< by file
    std::unordered_map<std::string, Needed> needed_;        ///< by module
};

}  // namespace

CheckedRecipes check_recipes(const Strings& files, const resolve::Resolver& resolver, const WorkerSetup& worker_setup,
                             const MakeJob& make_job, const Listener& listen) {
    std::vector<Findings> findings(files.size());
    std::vector<PackagePointer> named(files.size());
    for (std::size_t index = 0; index < files.size(); ++index) {
        const auto error = catch_error([&] { named[index] = resolver.kept(files[index], resolver.options().hidden); });
        if (error) findings[index] = {as_finding(*error, "unreadable-recipe", files[index])};
    }
    Closure closure(resolver, std::move(named));
    share_among_workers(closure.packages.size(), worker_setup, [&](Worker& worker, std::size_t index) {
        if (!closure.packages[index]) return Delivery();
        const engine::Job job = make_job(*closure.packages[index]);
        const Review reviewed = review_for_check(worker, Purpose::check, job, resolver, listen);
        Findings found = all_findings(reviewed);
        if (index < files.size()) append(found, graph_findings(files[index], resolver, job.settings));
        RecipeSupport& support = closure.support[index];
        support.missing_easyblocks = reviewed.missing_easyblocks;
        support.is_native = support.missing_easyblocks.empty() && !has_error(found);
        if (index < files.size()) findings[index] = std::move(found);
        return Delivery();
    });
    return {std::move(findings), std::move(closure.support)};
}

}  // namespace blocksmith::schedule
