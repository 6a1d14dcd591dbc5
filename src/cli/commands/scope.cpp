#include "cli/commands/scope.hpp"

namespace blocksmith::cli {
namespace {

void refuse_settings(const Settings& settings, Trait traits, const OptionSpec& option, const char* why) {
    for (const SettingKey key : settings_with(traits)) {
        if (settings.has(key))
            throw Error::input(join({"--", key->name, " does not go with --", option.name, ", ", why}, ""));
    }
}

}  // namespace

Invocation with_scope(Invocation invocation, const Options& options) {
    Settings& settings = invocation.settings;
    const bool dumps = options.has(option::dump_env_script);
    if (int{options.has(option::rebuild_dependents)} + int{options.has(option::only_deps)} + int{dumps} > 1)
        throw Error::input("give only one of --with-dependents, --only-deps and --dump-env-script");
    if (options.has(option::overwrite_script) && !dumps) throw Error::input("--overwrite is for --dump-env-script");
    if (dumps) {
        refuse_settings(settings, Trait::partial, option::dump_env_script, "which builds nothing");
        if (settings[setting::job] || settings[setting::fetch])
            throw Error::input("--dump-env-script builds nothing, so it takes neither --job nor --fetch");
    } else if (options.has(option::rebuild_dependents)) {
        refuse_settings(settings, Trait::partial, option::rebuild_dependents, "which makes whole builds");
        invocation.scope = workflow::Scope::with_dependents;
    } else if (options.has(option::only_deps)) {
        refuse_settings(settings, Trait::partial | Trait::named_only, option::only_deps,
                        "which builds no named recipe");
        if (!settings[setting::robot]) settings.assign(setting::robot, "true", "--only-deps");
        invocation.scope = workflow::Scope::only_dependencies;
    }
    return invocation;
}

}  // namespace blocksmith::cli
