#include "engine/install/easybuild_command.hpp"

#include "engine/install/secrecy.hpp"
#include "engine/job/layout.hpp"
#include "lmod/load.hpp"
#include "store/stragglers.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"
#include "system/wildcards.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// Set for EasyBuild, so that a script named eb that calls Blocksmith cannot hand the package round for ever.
constexpr const char* handover_mark = "_BLOCKSMITH_HANDOVER";

// Each means the same to both tools. They are passed if something set them, and otherwise the defaults agree.
constexpr const char* shared_settings = R"(
    accept-eula-for add-system-to-minimal-toolchains allow-loaded-modules banned-linked-shared-libs cleanup-builddir
    cuda-compute-capabilities default-opt-level enforce-checksums env-for-shebang external-modules-metadata filter-deps
    filter-env-vars filter-rpath-sanity-libs group group-writable-installdir hide-deps hide-toolchains ignore-checksums
    ignore-osdeps ignore-test-failure keep-debug-symbols minimal-build-env minimal-toolchains module-depends-on
    module-extensions moduleclasses mpi-cmd-template optarch read-only-installdir required-linked-shared-libs rpath
    mpi-tests recursive-module-unload detect-loaded-modules
    rpath-filter rpath-override-dirs search-path-cpp-headers search-path-linker set-gid-bit skip-extensions
    skip-sanity-check skip-test-cases skip-test-step sticky-bit strict-rpath-sanity-check tmpdir umask
    use-existing-modules)";

std::string find_easybuild(const Settings& settings, const Resources& resources) {
    const std::string name = settings.text("easybuild-command");
    const Environment& user = resources.environment();
    const bool is_path = contains(name, "/");
    for (const std::string& folder : is_path ? Strings(1) : split(value_of(user, "PATH"), ':')) {
        std::string path = absolute_path(join_path(folder, name));
        if (!is_file(path) || !is_executable(path)) continue;
        const bool is_ours = base_name(real_path(path)) == base_name(resources.installation().program());
        if (!is_ours && !user.contains(handover_mark)) return path;
    }
    throw Error::failure("cannot find EasyBuild: " + name + (is_path ? " is not a program" : " is not on PATH") +
                         ", or only leads back to Blocksmith")
        .with_suggestion("--easybuild-command names it");
}

void require_possible(const Job& job) {
    for (const SettingSpec& spec : setting_specs()) {
        const std::string name = spec.name;
        const bool is_partial = contains(Strings{"stop", "skip", "module-only", "sanity-check-only"}, name);
        if (is_partial && job.settings.flag(name))
            throw Error::failure("--" + name + " does not work for a package that EasyBuild builds");
    }
}

std::string option_for(const SettingSpec& spec, const Value& value) {
    const std::string name = spec.name;
    if (spec.kind == SettingSpec::Kind::flag) return (value.truthy() ? "--" : "--disable-") + name;
    return "--" + name + "=" +
           (value.is_list() ? join(value.texts(), name == "rpath-override-dirs" ? ":" : ",") : to_display(value));
}

}  // namespace

int most_jobs(const Job& job) {
    std::int64_t jobs = job.settings.count("parallel") > 0 ? job.settings.count("parallel") : job.node.cores;
    for (const char* name : {"maxparallel", "parallel"}) {
        if (const Value& limit = job.package.recipe.parameters[name]; limit.is_integer())
            jobs = std::min(jobs, limit.as_integer());
    }
    std::int64_t per_job = job.package.recipe.parameters["memory_per_job_mib"].integer_or(0);
    for (const Value& effect : job.package.edits["effects"].items()) {
        jobs = std::min(jobs, effect["max_parallel"].integer_or(jobs));
        per_job = std::max(per_job, effect["memory_per_job_mib"].integer_or(0));
    }
    if (per_job > 0 && job.node.memory_mib > 0) jobs = std::min(jobs, job.node.memory_mib / per_job);
    return static_cast<int>(std::max<std::int64_t>(jobs, 1));
}

std::string easybuild_command(const Job& job, const Easyconfig& easyconfig, const Resources& resources, int jobs) {
    require_possible(job);
    const Settings& settings = job.settings;
    const std::string all = settings.all_modules_path(), modules = settings.modules_path();
    Strings recipe_paths = job.recipe_paths;
    // Sources may lie beside a copy, and its patches and checksums.json lie beside the original.
    if (!easyconfig.copy.empty()) {
        recipe_paths.insert(recipe_paths.begin(), parent_path(absolute_path(job.package.recipe.file)));
        recipe_paths.insert(recipe_paths.begin(), folder_of_copy(job));
    }
    Strings words{find_easybuild(settings, resources), easyconfig.file, "--rebuild",
                  "--parallel=" + std::to_string(jobs), "--installpath-software=" + settings.software_path(),
                  "--installpath-modules=" + modules,
                  "--suffix-modules-path=" + all.substr(std::min(all.size(), modules.size() + 1)),
                  "--buildpath=" + settings.build_path(), "--sourcepath=" + join(settings.source_paths(), ":"),
                  "--robot-paths=" + join(recipe_paths, ":"), "--tmp-logdir=" + layout_of(job).work_dir,
                  "--module-naming-scheme=" + settings.text("module-naming-scheme"), "--module-syntax=Lua",
                  job.package.hidden ? "--hidden" : "--disable-hidden",
                  // We hold the install's lock. EasyBuild's own would outlive a kill, and stop the next attempt.
                  "--locks-dir=" + join_path(layout_of(job).work_dir, "locks"),
                  // These are the run's business, whatever EasyBuild's own configuration says.
                  "--disable-job", "--disable-set-default-module", "--disable-update-modules-tool-cache"};
    if (const Strings files = plugins::find_python_files(settings.list("include-easyblocks")); !files.empty())
        words.push_back("--include-easyblocks=" + join(files, ","));
    for (const std::string& name : split_words(shared_settings)) {
        const SettingSpec* spec = find_setting(name);
        if (spec && settings.origin(name) != "default" && !settings.get(name).is_none())
            words.push_back(option_for(*spec, settings.get(name)));
    }
    const std::string text = easyconfig.copy.empty() ? read_file(easyconfig.file) : easyconfig.copy;
    for (std::string& option : private_places(job, resources.environment(), text)) words.push_back(std::move(option));
    // Otherwise it would take a misspelt one for a local variable.
    if (easyconfig.has_new_names) words.emplace_back("--local-var-naming-check=error");
    if (settings.flag("force-download")) words.emplace_back("--force-download=all");
    for (std::string& word : words) word = shell_quote(word);
    return join(words, " ");
}

Environment easybuild_environment(const Job& job, const Resources& resources) {
    Environment environment = resources.environment();
    const Strings kept = job.settings.list("keep-env");
    std::erase_if(environment, [&](const auto& variable) {
        return is_secret_name(variable.first) && !matches_any(kept, variable.first);
    });
    const std::string others = value_of(environment, "MODULEPATH");
    environment["MODULEPATH"] = job.settings.all_modules_path() + (others.empty() ? "" : ":" + others);
    environment["LMOD_CMD"] = lmod::find_lmod(resources.environment());
    environment[handover_mark] = job.package.module;
    environment[store::mark_variable] = store::process_mark();
    return environment;
}

}  // namespace blocksmith::engine
