#include "workflow/resolving.hpp"

#include "document/toml.hpp"
#include "engine/record/differences.hpp"
#include "plugins/easybuild_easyblocks.hpp"
#include "plugins/missing_easyblock.hpp"
#include "recipe/python/trust.hpp"
#include "schedule/explaining/easyblock_names.hpp"
#include "toolchain/definitions.hpp"
#include "workflow/python_easyconfigs.hpp"
#include "workflow/python_hooks.hpp"

namespace blocksmith::workflow {
namespace {

/// EasyBuild's easyblocks included. Nothing is looked up before it is asked for.
rules::Vocabulary vocabulary_of(const Invocation& invocation, const resolve::Options& options) {
    const auto theirs = [installation = invocation.installation] {
        return plugins::EasyBuildEasyblocks::of(installation);
    };
    const auto software = [theirs, paths = options.recipe_paths] {
        Strings names = resolve::Finder(paths).software();
        append(names, theirs().software);
        return names;
    };
    const auto easyblocks = [theirs, invocation] {
        Strings names = plugins::python_easyblocks(invocation.settings[setting::include_easyblocks]).keys();
        append(names, easyblock_names(easyblock_catalog(invocation)));
        const plugins::EasyBuildEasyblocks known = theirs();
        append(names, known.generic);
        for (const std::string& name : known.software) append(names, {name, plugins::easybuild_class_name(name)});
        return names;
    };
    return {.software = software,
            .toolchains =
                [paths = options.toolchain_paths, in_python = options.python_toolchains] {
                    return toolchain::Definitions::load(paths, in_python).names();
                },
            .easyblocks = easyblocks};
}

}  // namespace

resolve::Options options_without_rules(const Invocation& invocation, const Strings& operands, const std::string& arch) {
    resolve::Options options =
        resolve::options_from(invocation.settings, invocation.installation, invocation.environment, operands, arch);
    add_site_classes(invocation, options);
    return with_python_easyconfigs(invocation, std::move(options));
}

resolve::Options resolve_options(const Invocation& invocation, bool explain_unmatched) {
    const std::string arch = invocation.settings.has(setting::host) ? target_host(invocation).cpu.arch : "";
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
    add_parse_hook(invocation, options);
    return options;
}

plan::Options plan_options(const Invocation& invocation, plan::Options::Purpose purpose,
                           engine::InstalledBuilds& builds) {
    plan::Options options = plan::options_from(invocation.settings, purpose);
    struct Planner {
        explicit Planner(const Invocation& invocation) : setup(worker_setup_of(invocation)) {}
        schedule::WorkerSetup setup;
        schedule::Worker worker{setup};  ///< starts with its first request
    };
    options.changes = [&invocation, &builds, planner = std::make_shared<Planner>(invocation),
                       loaded = std::make_shared<std::optional<plugins::Catalog>>()](const resolve::Package& package) {
        const auto catalog = [&]() -> const plugins::Catalog& {
            if (!*loaded) *loaded = easyblock_catalog(invocation);
            return loaded->value();
        };
        return engine::changes_since_install(package, invocation.settings, builds, catalog, [&] {
            const host::Host host = target_host(invocation);
            const engine::Job job{.package = package,
                                  .settings = invocation.settings,
                                  .host = host,
                                  .node = host,
                                  .hook_memory = hook_memory_file(invocation)};
            return planner->worker.ask(engine::request::Plan{engine::request::Purpose::check}, job, relay(invocation))
                .hook_digest;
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
    return schedule::Worker(worker_setup_of(invocation)).plugins(relay(invocation)).catalog();
}

Strings easyblock_names(const plugins::Catalog& catalog) {
    Strings names;
    for (const plugins::Block& block : catalog.blocks()) {
        names.push_back(block.name);
        append(names, block.aliases);
    }
    return names;
}

engine::Job job_for(const resolve::Package& package, const Invocation& invocation, const resolve::Resolver& resolver,
                    const host::Host& host) {
    engine::Job job{package, invocation.settings, host, host, resolver.options().recipe_paths};
    job.hook_memory = hook_memory_file(invocation);
    // What a pull request brings is there to be built, and nobody has accepted it yet.
    const bool is_from_forge = recipe::is_from_forge(package.recipe.file);
    if (is_from_forge || !invocation.tested.empty()) job.settings.reset(setting::cache_signing_key);
    if (is_from_forge) job.settings.reset(setting::build_cache);
    if (const Strings own = resolve::capabilities_by_rule(package); !own.empty())
        job.settings.assign_items(setting::cuda_compute_capabilities, own, "rules");
    if (package.edits.replaces_capabilities && !job.settings[setting::amdgcn_capabilities].empty()) {
        job.settings.assign_items(setting::amdgcn_capabilities,
                                  recipe::core::amdgcn_capabilities(package.recipe.parameters).texts(), "rules");
    }
    return job;
}

schedule::Listener relay(const Invocation& invocation) {
    return [console = invocation.console](const engine::Event& event) {
        if (const auto* said = std::get_if<engine::event::Say>(&event)) console->tell(said->text);
    };
}

}  // namespace blocksmith::workflow
