#include "cluster/options.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/safe_folders.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace blocksmith::cluster {
namespace {

Error wrong(const Settings& settings, SettingKey key, const std::string& expected, const std::string& text) {
    return Error::input("--" + key->name + " must be " + expected + ", not '" + text + "' (from the " +
                        settings.origin(key) + ")");
}

std::string checked(const Settings& settings, SettingKey key, const std::string& form, const std::string& expected) {
    std::string text = settings.value(key).text_or();
    if (!Pattern("\\A(" + form + ")\\z").found_in(text)) throw wrong(settings, key, expected, text);
    return text;
}

constexpr const char* positive_number = R"((?=.*[1-9])\d{1,6}(\.\d+)?)";

std::string time_limit(const Settings& settings) {
    const std::string text =
        checked(settings, setting::job_max_walltime, std::string(positive_number) + R"(|(\d+-)?\d+:[0-5]\d:[0-5]\d)",
                "hours, or [DAYS-]HOURS:MINUTES:SECONDS");
    return contains(text, ":") ? text : std::to_string(std::lround(std::ceil(std::strtod(text.c_str(), nullptr) * 60)));
}

bool names_cluster(const std::string& option) {
    return option.starts_with("--clusters=") || option.starts_with("--cluster=");
}

void check_own_option(const Settings& settings, const std::string& option) {
    // sbatch would take a word that is no option for the script.
    if (!option.starts_with("--") || option.size() == 2)
        throw wrong(settings, setting::job_sbatch_arg, "one long option, such as --account=apps", option);
    static const Strings ours = split_words(
        "--array --comment --dependency --error --export --job-name --kill-on-invalid-dep --output "
        "--test-only --wait --wrap");
    const std::string name = option.substr(0, option.find('='));
    if (name == option && names_cluster(option + "="))
        throw wrong(settings, setting::job_sbatch_arg, "--clusters=NAME", option);
    if (contains(ours, name))
        throw Error::input("--job-sbatch-arg cannot give " + name + ", since Blocksmith could not follow such a job");
}

// Anyone can guess the names of a job's files.
void require_closed(const std::string& folder, SettingKey key, const Settings& settings) {
    if (settings.has(key)) require_safe_folder(folder, {settings.software_path()});
    if (!everyone_may_write(folder)) return;
    throw Error::input("everyone may write to " + folder + ", so the files of jobs are not safe there")
        .with_suggestion("choose another directory with --" + key->name);
}

}  // namespace

Policy policy_from(const Settings& settings) {
    checked(settings, setting::job_backend, "(?i)slurm", "Slurm");
    const std::string type =
        checked(settings, setting::job_deps_type, "abort_on_error|always_run", "abort_on_error or always_run");
    const std::string most = checked(settings, setting::job_max_jobs, R"(\d{1,9})", "a whole number");
    const std::string pause = checked(settings, setting::job_polling_interval, positive_number, "a number of seconds");
    return {type == "always_run", static_cast<std::size_t>(parse_integer(most).value_or(0)),
            std::strtod(pause.c_str(), nullptr)};
}

int cores_of_job(const Settings& settings) {
    return settings[settings.has(setting::job_cores) ? setting::job_cores : setting::parallel];
}

Strings resource_options(const Settings& settings) {
    Strings options{"--nodes=1", "--time=" + time_limit(settings)};
    const auto add = [&](const std::string& option, const std::string& value) {
        if (!value.empty()) options.push_back(option + value);
    };
    // A task for each core, since MPI takes the tasks for its slots. A user who sizes the tasks has chosen otherwise.
    const Strings own = settings[setting::job_sbatch_arg];
    const bool sizes_tasks = std::ranges::any_of(own, [](const std::string& option) {
        return option.starts_with("--cpus-per-") || option.starts_with("--gpus-per-task") ||
               option.starts_with("--ntasks");
    });
    if (const int cores = cores_of_job(settings); cores > 0)
        add(sizes_tasks ? "--cpus-per-task=" : "--ntasks=", std::to_string(cores));
    add("--mem=", checked(settings, setting::job_memory, R"(|\d+[KMGTkmgt]?)", "a size such as 64G"));
    const std::string gpus = checked(settings, setting::job_gpus, R"(|([\w.-]+:)?\d+)", "COUNT or TYPE:COUNT");
    add("--gres=gpu:", gpus == "0" ? "" : gpus);
    add("--partition=", settings[setting::job_partition]);
    add("--constraint=", settings[setting::job_constraint]);
    for (const std::string& option : own) {
        check_own_option(settings, option);
        if (!names_cluster(option)) options.push_back(option);
    }
    return options;
}

std::string cluster_of(const Settings& settings, const Environment& environment) {
    std::string cluster = value_of(environment, "SLURM_CLUSTERS");
    if (cluster.empty()) cluster = value_of(environment, "SBATCH_CLUSTERS");
    for (const std::string& option : settings[setting::job_sbatch_arg]) {
        if (names_cluster(option)) cluster = option.substr(option.find('=') + 1);
    }
    cluster = to_lower(cluster);
    if (cluster != "all" && !contains(cluster, ",")) return cluster;
    throw Error::input("jobs need one cluster, not '" + cluster + "': a job cannot wait for one on another cluster")
        .with_suggestion("name one with --job-sbatch-arg=--clusters=NAME, or give each node type its own");
}

std::string output_folder(const Settings& settings) {
    std::string folder = absolute_path(settings.value(setting::job_output_dir).text_or("."));
    require_closed(folder, setting::job_output_dir, settings);
    if (!contains(folder, "\\")) return folder;
    throw Error::input("Slurm cannot write a job's output to a path with a backslash", {folder})
        .with_suggestion("choose another directory with --job-output-dir");
}

std::string state_folder(const Settings& settings, const Environment& environment) {
    if (settings.has(setting::job_state_dir)) {
        require_closed(settings[setting::job_state_dir], setting::job_state_dir, settings);
        return settings[setting::job_state_dir];
    }
    std::string folder = value_of(environment, "XDG_STATE_HOME");
    if (folder.empty() && value_of(environment, "HOME").empty())
        throw Error::input("there is no home directory to keep submissions in").with_suggestion("give --job-state-dir");
    if (folder.empty()) folder = join_path(value_of(environment, "HOME"), ".local/state");
    return absolute_path(folder + "/blocksmith/jobs");
}

}  // namespace blocksmith::cluster
