#include "workflow/resolving.hpp"

#include "document/toml.hpp"
#include "engine/record/differences.hpp"
#include "plugins/missing_easyblock.hpp"
#include "schedule/explaining/easyblock_names.hpp"
#include "toolchain/definitions.hpp"

namespace blocksmith::workflow {
namespace {

Strings known_to_easybuild(const Installation& installation, const char* kind) {
    return to_value(read_toml(installation.data("configs/easybuild_easyblocks.toml")).root)[kind].texts();
}

Strings software_names(const Installation& installation, const Strings& recipe_paths) {
    Strings names = resolve::Finder(recipe_paths).software();
    for (std::string& name : known_to_easybuild(installation, "software")) names.push_back(std::move(name));
    return names;
}

Strings easyblock_names(const Invocation& invocation) {
    Strings names = plugins::python_easyblocks(invocation.settings[setting::include_easyblocks]).keys();
    const plugins::Catalog catalog = easyblock_catalog(invocation);
    for (const plugins::Block& block : catalog.blocks()) {
        names.push_back(block.name);
        names.insert(names.end(), block.aliases.begin(), block.aliases.end());
    }
    for (std::string& name : known_to_easybuild(invocation.installation, "generic")) names.push_back(std::move(name));
    for (const std::string& software : known_to_easybuild(invocation.installation, "software"))
        names.insert(names.end(), {software, plugins::easybuild_class_name(software)});
    return names;
}

/// EasyBuild's easyblocks included. Nothing is looked up before it is asked for.
rules::Vocabulary vocabulary_of(const Invocation& invocation, const resolve::Options& options) {
    return {.software = [installation = invocation.installation,
                         paths = options.recipe_paths] { return software_names(installation, paths); },
            .toolchains = [paths = options.toolchain_paths] { return toolchain::Definitions::load(paths).names(); },
            .easyblocks = [invocation] { return easyblock_names(invocation); }};
}

}  // namespace

resolve::Options options_without_rules(const Invocation& invocation, const Strings& operands, const std::string& arch) {
    return resolve::options_from(invocation.settings, invocation.installation, invocation.environment, operands, arch);
}

resolve::Options resolve_options(const Invocation& invocation, bool explain_unmatched) {
    const std::string profile = invocation.settings[setting::host];
    const std::string arch =
        profile.empty() ? "" : host::load_profile(profile, invocation.installation.data("configs")).cpu.arch;
    resolve::Options options = options_without_rules(invocation, invocation.operands, arch);
    options.edit =
        rules::as_edit(rules::Rules::load(invocation.settings, invocation.installation,
                                          invocation.submitted_rules ? *invocation.submitted_rules : rules::Snapshot()),
                       {.settings = invocation.settings,
                        .environment = invocation.environment,
                        .host = [invocation] { return target_host(invocation); },
                        .easyblocks = schedule::EasyblockNames(worker_setup_of(invocation), relay(invocation)),
                        .templates = options.templates,
                        .explain_unmatched = explain_unmatched,
                        .vocabulary = vocabulary_of(invocation, options)});
    return options;
}

plan::Options plan_options(const Invocation& invocation, plan::Options::Purpose purpose) {
    plan::Options options = plan::options_from(invocation.settings, purpose);
    options.changes = [&invocation,
                       loaded = std::make_shared<std::optional<plugins::Catalog>>()](const resolve::Package& package) {
        return engine::changes_since_install(package, invocation.settings, [&]() -> const plugins::Catalog& {
            if (!*loaded) *loaded = easyblock_catalog(invocation);
            return loaded->value();
        });
    };
    return options;
}

host::Host this_node(const Invocation& invocation) {
    return host::detect({invocation.environment, invocation.installation.data("configs")});
}

host::Host target_host(const Invocation& invocation) {
    const std::string profile = invocation.settings[setting::host];
    return profile.empty() ? this_node(invocation)
                           : host::load_profile(profile, invocation.installation.data("configs"));
}

schedule::WorkerSetup worker_setup_of(const Invocation& invocation) {
    return {invocation.settings, invocation.installation, invocation.environment};
}

plugins::Catalog easyblock_catalog(const Invocation& invocation) {
    const schedule::WorkerSetup worker_setup = worker_setup_of(invocation);
    return schedule::Worker(worker_setup).plugins(relay(invocation)).catalog();
}

engine::Job job_for(const resolve::Package& package, const Invocation& invocation, const resolve::Resolver& resolver,
                    const host::Host& host) {
    engine::Job job{package, invocation.settings, host, host, resolver.options().recipe_paths};
    if (const Strings own = resolve::capabilities_by_rule(package); !own.empty())
        job.settings.assign_items(setting::cuda_compute_capabilities, own, "rules");
    return job;
}

schedule::Listener relay(const Invocation& invocation) {
    return [console = invocation.console](const engine::Event& event) {
        if (const auto* said = std::get_if<engine::event::Say>(&event)) console->tell(said->text);
    };
}

}  // namespace blocksmith::workflow
