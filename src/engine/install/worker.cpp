#include "engine/install/worker.hpp"

#include "engine/install/easybuild_install.hpp"
#include "engine/install/fetch_only.hpp"
#include "engine/install/handover.hpp"
#include "engine/install/kept_access.hpp"
#include "engine/install/replacement.hpp"
#include "engine/job/redaction.hpp"
#include "system/process.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::engine {
namespace {

Value catalog_of(const plugins::Registry& registry) {
    List blocks, hooks;
    for (const plugins::Block& block : registry.catalog.blocks()) blocks.push_back(to_value(block));
    for (const plugins::Hook& hook : registry.hooks) {
        hooks.emplace_back(Dict{{"name", hook.name}, {"plugin", registry.libraries[hook.library].origin()}});
    }
    return Dict{{"easyblocks", blocks}, {"hooks", hooks}};
}

Value answer(const Value& request, const Job& job, const Resources& resources, const Notify& notify) {
    if (request["request"] == "install") return install_or_hand_over(job, resources, notify);
    if (request["request"] == "fetch_steps") return fetch_steps(job, resources, notify);
    if (request["request"] == "fetch" || request["request"] == "fetch_missing")
        return fetch_files(job, resources, notify, request["request"] != "fetch");
    Value plan = plan_package(job, resources, notify);
    if (request["request"] == "check_for_install" && plan["error"].is_none()) {
        List findings = plan["findings"].items();
        for (const Finding& finding : check_replacement_ahead(job)) findings.push_back(to_value(finding));
        plan.set("findings", findings);
    }
    if (request["request"] != "explain") {
        Strings missing;
        for (const Value& lack : plan["lacking"].items()) missing.push_back(lack["easyblock"].as_text());
        for (std::string& name : passed_over_easyblocks(decode<std::vector<PlanDecision>>(plan["decisions"])))
            missing.push_back(std::move(name));
        plan = Dict{{"findings", plan["findings"]},
                    {"error", plan["error"]},
                    {"easyblocks", plan["easyblocks"]},
                    {"lacking", plan["handed_over"].truthy() ? Value() : plan["lacking"]},
                    {"missing_easyblocks", missing},
                    {"lacks_files", request["request"] == "check_for_install" && lacks_files(job, plan)}};
    }
    return plan;
}

}  // namespace

void serve(const Installation& installation, const Environment& environment) {
    ParentLink parent;
    catch_interruptions();
    adopt_orphans();
    Redactor redactor(environment);
    const Notify notify = [&](const Event& event) {
        const Value line = encode_tagged("event", event);
        // A claim holds only words of the protocol, and a password may well be one of them.
        parent.send(to_json(std::holds_alternative<Claim>(event) ? line : redactor.redact(line)));
    };
    const auto await_grant = [&] {
        const auto line = parent.receive();
        if (line) return decode<Grant>(parse_json(*line));
        throw_if_interrupted();
        throw Error::failure("the run has ended");
    };
    std::optional<Resources> resources;
    while (const auto line = parent.receive()) {
        Dict reply{{"event", "reply"}};
        const auto failure = catch_error([&] {
            const Value request = parse_json(*line);
            if (request["request"] == "catalog") {
                const Settings settings = Settings::from_value(request["settings"]);
                reply.append("value", catalog_of(load_plugins(settings, installation, environment, notify)));
                return;
            }
            if (!resources)
                resources.emplace(Settings::from_value(request["job"]["settings"]), installation, environment, notify);
            resources->run = {request["run_folder"].text_or(), notify, await_grant};
            const Job job = with_kept_access(job_from_value(request["job"]));
            redactor = redactor_for(job, environment);
            reply.append("value", redactor.redact(answer(request, job, *resources, notify)));
        });
        if (failure) reply.append("error", redactor.redact(to_value(*failure)));
        if (!parent.send(to_json(std::move(reply))) || interruption() != 0) break;
    }
    end_descendants();
}

}  // namespace blocksmith::engine
