
#include "engine/install/attempt.hpp"
#include "engine/install/cache_use.hpp"
#include "engine/install/kept_access.hpp"
#include "engine/install/protocol.hpp"
#include "engine/install/replacement.hpp"
#include "engine/job/redaction.hpp"
#include "engine/steps/missing_easyblocks.hpp"
#include "system/digest.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <utility>

namespace blocksmith::engine {
namespace {

LoadedPlugins list_plugins(const plugins::Registry& registry) {
    LoadedPlugins loaded;
    for (const plugins::Block& block : registry.whole_catalog().blocks()) loaded.easyblocks.push_back(encode(block));
    for (const plugins::Hook& hook : registry.hooks)
        loaded.hooks.push_back({hook.name, registry.libraries[hook.library].origin()});
    return loaded;
}

PackagePlan plan_for(request::Purpose purpose, const Job& job, const Resources& resources, const Notify& notify) {
    PackagePlan plan = plan_package(job, resources, notify);
    if (purpose == request::Purpose::explain || purpose == request::Purpose::print_json) return plan;
    Explanation whole = std::exchange(plan.explanation, {});
    for (const MissingEasyblock& lack : whole.lacking) plan.missing_easyblocks.push_back(lack.easyblock);
    append(plan.missing_easyblocks, passed_over_easyblocks(whole.decisions));
    plan.explanation.easyblocks = std::move(whole.easyblocks);
    if (!whole.handed_over) plan.explanation.lacking = std::move(whole.lacking);
    if (purpose == request::Purpose::check) return plan;
    for (Finding& finding : plan.error ? Findings() : check_replacement_ahead(job))
        plan.findings.push_back({std::move(finding)});
    // What a cache has needs no sources.
    plan.lacks_files = !job.settings.has(setting::build_cache) && lacks_files(job, whole.steps);
    return plan;
}

}  // namespace

void serve(const Installation& installation, const Environment& environment) {
    ParentLink parent;
    catch_interruptions();
    adopt_orphans();
    Redactor redactor(environment);
    const Notify notify = [&](const Event& event) { parent.send(message_line(event, redactor)); };
    const auto await_grant = [&] {
        if (const auto line = parent.receive()) return decode<Grant>(parse_json(*line));
        throw_if_interrupted();
        throw Error::failure("the run has ended");
    };
    std::optional<Resources> resources;
    Job job;
    const auto prepare = [&](const std::string& run_folder = {}) -> const Resources& {
        if (!resources) resources.emplace(job.settings, installation, environment, notify);
        resources->run = {run_folder, notify, await_grant};
        job = with_kept_access(std::move(job));
        redactor = redactor_for(job, environment);
        return *resources;
    };
    const Overloaded answer{
        [&](const request::Plugins&) {
            return list_plugins(load_plugins(job.settings, installation, environment, notify));
        },
        [&](const request::Prepare&) {
            // A site's Python toolchains may read any setting, and so have to wait for the job's own.
            if (!resources && !job.settings.has(setting::include_toolchains))
                resources.emplace(job.settings, installation, environment, notify);
            sha256_of_text({});  // OpenSSL takes long over its first
            return true;
        },
        [&](const request::Plan& ask) {
            PackagePlan plan = plan_for(ask.purpose, job, prepare(), notify);
            if (ask.purpose == request::Purpose::print_json)
                parent.send(steps_line(std::exchange(plan.explanation.steps, {}), redactor));
            return plan;
        },
        [&](const request::Install& install) { return install_or_hand_over(job, prepare(install.run_folder), notify); },
        [&](const request::Fetch& fetch) { return fetch_files(job, prepare(), notify, fetch.only_missing); },
        [&](const request::Cache& ask) { return cache_outlook(job, prepare(ask.run_folder), notify, ask.planned); },
        [&](const request::FetchSteps&) { return fetch_steps(job, prepare(), notify); }};
    while (const auto line = parent.receive()) {
        WorkerMessage reply;
        const auto failure = catch_error([&] {
            Request request;
            std::tie(request, job) = read_request(*line);
            reply = std::visit([&]<class Kind>(const Kind& kind) { return encode<typename Kind::Reply>(answer(kind)); },
                               request);
        });
        if (failure) reply = *failure;
        if (!parent.send(message_line(std::move(reply), redactor)) || interruption() != 0) break;
    }
    end_descendants();
}

}  // namespace blocksmith::engine
