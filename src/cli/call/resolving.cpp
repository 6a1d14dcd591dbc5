#include "cli/call/resolving.hpp"

#include "cli/call/vocabulary.hpp"
#include "cli/terminal/output.hpp"
#include "engine/record/differences.hpp"
#include "rules/rules.hpp"
#include "schedule/explaining/easyblock_names.hpp"

namespace blocksmith::cli {

resolve::Options resolve_options(const Invocation& invocation) {
    const std::string profile = invocation.settings.text("host");
    const std::string arch =
        profile.empty() ? "" : host::load_profile(profile, invocation.installation.data("configs")).cpu.arch;
    resolve::Options options = resolve::options_from(invocation.settings, invocation.installation,
                                                     invocation.environment, invocation.operands, arch);
    options.edit =
        rules::as_edit(rules::Rules::load(invocation.settings, invocation.installation,
                                          invocation.submitted_rules ? *invocation.submitted_rules : rules::Snapshot()),
                       {.settings = invocation.settings,
                        .environment = invocation.environment,
                        .host = [invocation] { return target_host(invocation); },
                        .easyblocks = schedule::EasyblockNames(worker_setup_of(invocation), relay),
                        .templates = options.templates,
                        .explain_unmatched = invocation.options["why-not"].truthy(),
                        .vocabulary = vocabulary_of(invocation, options)});
    return options;
}

plan::Options plan_options(const Invocation& invocation, plan::Options::Purpose purpose) {
    plan::Options options = plan::options_from(invocation.settings, purpose);
    options.changes = [&invocation,
                       loaded = std::make_shared<std::optional<plugins::Catalog>>()](const resolve::Package& package) {
        return engine::changes_since_install(package, invocation.settings, [&]() -> const plugins::Catalog& {
            if (!*loaded)
                *loaded = plugins::Catalog::from_value(
                    schedule::Worker(worker_setup_of(invocation)).catalog(relay)["easyblocks"]);
            return loaded->value();
        });
    };
    return options;
}

host::Host this_node(const Invocation& invocation) {
    return host::detect({invocation.environment, invocation.installation.data("configs")});
}

host::Host target_host(const Invocation& invocation) {
    const std::string profile = invocation.settings.text("host");
    return profile.empty() ? this_node(invocation)
                           : host::load_profile(profile, invocation.installation.data("configs"));
}

schedule::WorkerSetup worker_setup_of(const Invocation& invocation) {
    return {invocation.settings, invocation.installation, invocation.environment};
}

plugins::Catalog easyblock_catalog(const Invocation& invocation) {
    const schedule::WorkerSetup worker_setup = worker_setup_of(invocation);
    return plugins::Catalog::from_value(schedule::Worker(worker_setup).catalog(relay)["easyblocks"]);
}

engine::Job job_for(const resolve::Package& package, const Invocation& invocation, const resolve::Resolver& resolver,
                    const host::Host& host) {
    engine::Job job{package, invocation.settings, host, host, resolver.options().recipe_paths};
    if (const Strings own = resolve::capabilities_by_rule(package); !own.empty())
        job.settings.assign_items("cuda-compute-capabilities", own, "rules");
    return job;
}

void relay(const Value& event) {
    if (event["event"] == "say") tell(event["text"].as_text());
}

}  // namespace blocksmith::cli
