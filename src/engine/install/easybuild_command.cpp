#include "bridge/interpreter.hpp"
#include "engine/install/handover.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "lmod/load.hpp"
#include "store/stragglers.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// Set for EasyBuild, so that a script named eb that calls Blocksmith cannot hand the package round for ever.
constexpr const char* handover_mark = "_BLOCKSMITH_HANDOVER";

std::string find_easybuild(const Settings& settings, const Resources& resources) {
    const std::string name = settings[setting::easybuild_command];
    const Environment& user = resources.environment;
    const bool is_path = contains(name, "/");
    for (const std::string& folder : is_path ? Strings(1) : split(value_of(user, "PATH"), ':')) {
        std::string path = absolute_path(join_path(folder, name));
        if (!is_file(path) || !is_executable(path)) continue;
        const bool is_ours = base_name(real_path(path)) == base_name(resources.installation.program());
        if (!is_ours && !user.contains(handover_mark)) return path;
    }
    throw Error::failure("cannot find EasyBuild: " + name + (is_path ? " is not a program" : " is not on PATH") +
                         ", or only leads back to Blocksmith")
        .with_suggestion("--easybuild-command names it");
}

std::string option_for(SettingKey key, const Value& value) {
    const std::string name = key->name;
    if (key->kind == SettingSpec::Kind::flag) return (value.truthy() ? "--" : "--disable-") + name;
    return "--" + name + "=" +
           (value.is_list() ? join(value.texts(), key == setting::rpath_override_dirs ? ":" : ",") : to_display(value));
}

// EasyBuild blanks no secret. With one, or with a group, its build directory and its archive of the easyconfig go into
// our work directory, which is closed.
Strings private_places(const Job& job, const Environment& user, const std::string& easyconfig_text) {
    const Strings secrets = given_secrets(job, user);
    if (secrets.empty() && access_for(job).group.empty()) return {};
    const std::string work_dir = layout_of(job).work_dir;
    Strings options{"--buildpath=" + join_path(work_dir, "build")};
    const auto is_in_easyconfig = [&](const std::string& secret) { return contains(easyconfig_text, secret); };
    if (std::ranges::any_of(secrets, is_in_easyconfig))
        options.insert(options.end(),
                       {"--repository=FileRepository", "--repositorypath=" + join_path(work_dir, "archive")});
    return options;
}

}  // namespace

int most_jobs(const Job& job) {
    const std::int64_t cores = job.settings[setting::parallel] > 0 ? job.settings[setting::parallel] : job.node.cores;
    std::int64_t jobs = cores;
    const Dict& parameters = job.package.recipe.parameters;
    if (const Value& limit = recipe::core::maxparallel(parameters); limit.is_integer())
        jobs = std::min(jobs, limit.as_integer());
    std::int64_t per_job = recipe::core::memory_per_job_mib(parameters).integer_or(0);
    for (const resolve::Effect& effect : job.package.edits.effects) {
        jobs = std::min(
            {jobs, effect.build.max_parallel.value_or(jobs), cores / effect.build.divide_parallel.value_or(1)});
        per_job = std::max(per_job, effect.build.memory_per_job_mib.value_or(0));
    }
    if (per_job > 0 && job.node.memory_mib > 0) jobs = std::min(jobs, job.node.memory_mib / per_job);
    return static_cast<int>(std::max<std::int64_t>(jobs, 1));
}

std::string easybuild_command(const Job& job, const Easyconfig& easyconfig, const Resources& resources, int jobs) {
    for (const SettingKey key : settings_with(Trait::partial)) {
        if (job.settings.has(key))
            throw Error::failure("--" + key->name + " does not work for a package that EasyBuild builds");
    }
    const Settings& settings = job.settings;
    const std::string all = settings.all_modules_path(), modules = settings.modules_path();
    Strings recipe_paths = job.recipe_paths;
    // Sources may lie beside a copy, and its patches and checksums.json lie beside the original.
    if (!easyconfig.copy.empty())
        recipe_paths.insert(recipe_paths.begin(),
                            {folder_of_copy(job), parent_path(absolute_path(job.package.recipe.file))});
    Strings words{find_easybuild(settings, resources), easyconfig.file, "--rebuild",
                  "--parallel=" + std::to_string(jobs), "--installpath-software=" + settings.software_path(),
                  "--installpath-modules=" + modules,
                  "--suffix-modules-path=" + all.substr(std::min(all.size(), modules.size() + 1)),
                  "--buildpath=" + settings.build_path(), "--sourcepath=" + join(settings.source_paths(), ":"),
                  "--robot-paths=" + join(recipe_paths, ":"), "--tmp-logdir=" + layout_of(job).work_dir,
                  "--module-naming-scheme=" + settings[setting::module_naming_scheme], "--module-syntax=Lua",
                  job.package.hidden ? "--hidden" : "--disable-hidden",
                  // We hold the install's lock. EasyBuild's own would outlive a kill, and stop the next attempt.
                  "--locks-dir=" + join_path(layout_of(job).work_dir, "locks"),
                  // These are the run's business, whatever EasyBuild's own configuration says.
                  "--disable-job", "--disable-set-default-module", "--disable-update-modules-tool-cache"};
    if (const Strings files = plugins::find_python_files(settings[setting::include_easyblocks]); !files.empty())
        words.push_back("--include-easyblocks=" + join(files, ","));
    if (!bridge::hooks_file(settings).empty())
        words.push_back("--hooks=" + resources.installation.data("python/hooks_for_easybuild.py"));
    // The address of an archive in git is no path, so it is left to EasyBuild's own configuration.
    const bool has_plain_archive = settings[setting::repository] == "FileRepository";
    for (const SettingKey key : settings_with(Trait::to_easybuild)) {
        if (!has_plain_archive && (key == setting::repository || key == setting::repositorypath)) continue;
        if (!settings.is_default(key) && !settings.value(key).is_none())
            words.push_back(option_for(key, settings.value(key)));
    }
    for (const resolve::Effect& effect : job.package.edits.effects) {
        if (effect.is_hook || !effect.child().empty()) continue;  // EasyBuild runs the hooks itself
        for (const auto& [name, value] : effect.build.settings)
            words.push_back(option_for(setting_named(name), value.value_or("")));
    }
    const std::string text = easyconfig.copy.empty() ? read_file(easyconfig.file) : easyconfig.copy;
    append(words, private_places(job, resources.environment, text));
    // Otherwise it would take a misspelt one for a local variable.
    if (easyconfig.has_new_names) words.emplace_back("--local-var-naming-check=error");
    if (settings[setting::force_download]) words.emplace_back("--force-download=all");
    for (std::string& word : words) word = shell_quote(word);
    return join(words, " ");
}

Environment easybuild_environment(const Job& job, const Resources& resources) {
    Environment environment = resources.environment;
    const Strings kept = job.settings[setting::keep_env];
    std::erase_if(environment, [&](const auto& variable) {
        return is_secret_name(variable.first) && !matches_any(kept, variable.first);
    });
    const std::string others = value_of(environment, "MODULEPATH");
    environment.insert_or_assign("MODULEPATH", job.settings.all_modules_path() + (others.empty() ? "" : ":" + others));
    environment.insert_or_assign("LMOD_CMD", lmod::find_lmod(resources.environment));
    environment[handover_mark] = job.package.module;
    environment[store::mark_variable] = store::process_mark();
    if (const std::string hooks = bridge::hooks_file(job.settings); !hooks.empty()) {
        environment.insert_or_assign("_BLOCKSMITH_HOOKS", hooks);
        environment.insert_or_assign("_BLOCKSMITH_HOOK_MEMORY", job.hook_memory);
    }
    return environment;
}

}  // namespace blocksmith::engine
