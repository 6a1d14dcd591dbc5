#include "settings/catalog.hpp"

namespace blocksmith {
namespace {

using enum SettingSpec::Kind;

// clang-format off
constexpr SettingSpec specs[] = {
    {"json", flag, "", "Output", "Print the result as JSON"},
    {"color", text, "auto", "Output", "always, never, or auto: on a terminal, unless NO_COLOR is set"},
    {"preview", flag, "", "Output", "Show what would be sent to a forge, or removed, and do nothing"},
    {"report", repeated, "", "Output", "Write a test report to this file: .json, .md or .xml (JUnit)"},

    {"configfiles", paths, "", "Settings", "Further settings files: ours (.toml) or EasyBuild's"},
    {"ignoreconfigfiles", paths, "", "Settings", "Settings files not to read"},
    {"easybuild-settings", flag, "true", "Settings", "Read EasyBuild's configuration files and EASYBUILD_* variables"},
    {"ignore-easybuild-options", list, "", "Settings", "Options in those that are to be passed over without a word"},

    {"prefix", path, "~/.local/easybuild", "Places", "Holds software/, modules/all/, sources/ and build/"},
    {"installpath", path, "", "Places", "Holds software/ and modules/, in place of the prefix"},
    {"installpath-software", path, "", "Places", "Holds the installs, in place of INSTALLPATH/software"},
    {"installpath-modules", path, "", "Places", "Holds the modules, in place of INSTALLPATH/modules"},
    {"subdir-software", text, "software", "Places", "The name of software/"},
    {"subdir-modules", text, "modules", "Places", "The name of modules/"},
    {"suffix-modules-path", text, "all", "Places", "The name of all/ in modules/; it may be empty"},
    {"buildpath", path, "", "Places", "Where packages are built, in place of PREFIX/build"},
    {"sourcepath", paths, "", "Places", "Where sources are looked for; downloads go to the first"},
    {"robot-paths", paths, "", "Places", "Where recipes are looked for; an empty entry stands for the default"},
    {"default-robot-paths", paths, "", "Places", "That default; unless set, the easyconfigs of the site's EasyBuild"},
    {"toolchain-paths", paths, "", "Places", "Folders with further toolchain definitions"},
    {"include-easyblocks", paths, "", "Places", "Site plugins: .so or .cpp files, folders or patterns"},
    {"hooks", paths, "", "Places", "Site rules and hooks: files and folders, stacked over the shipped ones"},
    {"disable-rules", list, "", "Places", "Ids of rules to switch off"},

    {"robot", flag, "", "Dependencies", "Install missing dependencies too; --robot=PATH adds to the robot path", 'r'},
    {"easystack", path, "", "Dependencies", "A stack file: recipes with their options, in EasyBuild's YAML"},
    {"filter-deps", list, "", "Dependencies", "Dependencies that the system provides: NAME or NAME=VERSION-RANGE"},
    {"hide-deps", list, "", "Dependencies", "Dependencies whose modules are hidden"},
    {"hide-toolchains", list, "", "Dependencies", "Toolchains whose modules are hidden"},
    {"hidden", flag, "", "Dependencies", "Give the named recipes hidden modules"},
    {"minimal-toolchains", flag, "", "Dependencies", "Take each dependency from the lowest toolchain that has it"},
    {"add-system-to-minimal-toolchains", flag, "", "Dependencies", "Look for dependencies in the system toolchain too"},
    {"use-existing-modules", flag, "", "Dependencies", "Prefer the toolchain for which a dependency is installed"},
    {"external-modules-metadata", paths, "", "Dependencies", "Files that give external modules' names and prefixes"},

    {"try-toolchain", list, "", "Trying", "Use copies of the named recipes with this toolchain: NAME,VERSION"},
    {"try-toolchain-name", text, "", "Trying", "The same for the toolchain's name alone"},
    {"try-toolchain-version", text, "", "Trying", "The same for its version alone"},
    {"try-software", list, "", "Trying", "Use copies of the named recipes with this NAME,VERSION"},
    {"try-software-name", text, "", "Trying", "The same for the name alone"},
    {"try-software-version", text, "", "Trying", "The same for the version alone"},
    {"try-amend", repeated, "", "Trying", "Use copies with PARAMETER=VALUE; in a list, an empty item is what was there"},

    {"host", text, "", "Hardware", "Decide for this profile (a name or a file) in place of this node"},
    {"parallel", count, "", "Hardware", "Cores for the whole run; by default all that this process may use"},
    {"optarch", text, "", "Hardware", "Processor flags for the compilers: GENERIC, FLAGS or COMPILER:FLAGS;..."},
    {"cuda-compute-capabilities", list, "", "Hardware", "NVIDIA GPU generations to build for, such as 8.0,9.0"},

    {"rebuild", flag, "", "Building", "Build the named recipes even if they are installed"},
    {"ignore-checksums", flag, "", "Building", "Warn about a wrong checksum and go on"},
    {"keep-going", flag, "", "Building", "After a failure, build what does not depend on it"},
    {"fetch", flag, "", "Building", "Only download and verify sources and patches; with --robot, those of all dependencies too"},
    {"step-time-limit", list, "", "Building", "Fail a step that takes longer: 90s, 45m or 2h, or for one step, test=45m"},
    {"private-rebuild", flag, "true", "Building", "Rebuild in a mount namespace, so that the old install stays usable; off allows an outage"},
    {"ignore-osdeps", flag, "", "Building", "Do not look for the system packages that recipes name"},
    {"accept-eula-for", list, "", "Building", "Software whose licence agreement you accept: names or regular expressions"},
    {"force-download", flag, "", "Building", "Download sources again although they are on the source path"},
    {"http-header-fields-urlpat", repeated, "", "Building", "A header for downloads: URL-PATTERN::Name: value, or a file of such"},
    {"source-mirrors", list, "", "Building", "URLs laid out like a source path, tried after a recipe's own"},
    {"waive", list, "", "Building", "Ids of findings that are to be notes, not errors or warnings"},
    {"keep-env", list, "", "Building", "Variables to pass into the clean build environment; * is a wildcard"},
    {"rpath", flag, "true", "Building", "Link with RPATH, so that programs find their libraries without modules"},
    {"cleanup-builddir", flag, "true", "Building", "Remove the build folder after a success"},

    {"resume", flag, "", "Partial builds", "Continue a failed, killed or stopped build, and repeat only what has changed"},
    {"stop", text, "", "Partial builds", "End the named recipes' builds after this step; --resume goes on", 's'},
    {"skip", flag, "", "Partial builds", "Keep the named recipes' installs, and add the extensions that they lack", 'k'},
    {"module-only", flag, "", "Partial builds", "Check the named recipes' installs and write their modules; build nothing"},
    {"sanity-check-only", flag, "", "Partial builds", "Run the sanity check of the named recipes' installs; change nothing"},
    {"skip-sanity-check", flag, "", "Partial builds", "Publish the named recipes without their sanity check"},
    {"skip-extensions", flag, "", "Partial builds", "Neither install nor check the extensions of the named recipes"},

    {"tmpdir", path, "", "Site", "For temporary files, in place of $TMPDIR"},
    {"umask", text, "", "Site", "The umask for all that is written, such as 022"},
    {"group", text, "", "Site", "The group that owns installs; others get no access to them"},
    {"group-writable-installdir", flag, "", "Site", "Let the group write to installs"},
    {"read-only-installdir", flag, "", "Site", "Let nobody write to installs; rebuilds still work"},
    {"set-gid-bit", flag, "", "Site", "New folders pass their group on"},
    {"sticky-bit", flag, "", "Site", "In new folders, only a file's owner can remove it"},
    {"locks-dir", path, "", "Site", "Where EasyBuild keeps its locks, in place of .locks among the installs"},
    {"wait-on-lock-limit", text, "0", "Site", "Seconds to wait for a lock whose holder may be dead, such as EasyBuild's; -1 is no limit"},
    {"enforce-checksums", flag, "", "Site", "A source or patch without a checksum is an error"},
    {"allow-loaded-modules", list, "EasyBuild,Blocksmith", "Site", "Software whose modules may be loaded when an install starts"},
    {"detect-loaded-modules", text, "warn", "Site", "For other loaded modules: error, warn, or ignore, purge or unload"},

    {"filter-env-vars", list, "", "Modules", "Variables that modules must not change, such as LD_LIBRARY_PATH"},
    {"module-extensions", flag, "true", "Modules", "Name a package's extensions in its module, for module spider"},
    {"module-depends-on", flag, "true", "Modules", "Load dependencies with depends_on, so that they are unloaded too"},
    {"recursive-module-unload", flag, "", "Modules", "Unload dependencies too, even without module-depends-on"},
    {"module-naming-scheme", text, "EasyBuildMNS", "Modules", "EasyBuildMNS (flat) or HierarchicalMNS (Core, Compiler, MPI)"},
    {"moduleclasses", list, "", "Modules", "Further values that a recipe's moduleclass may have"},
    {"set-default-module", flag, "", "Modules", "Make the named recipes' modules the default versions"},
    {"update-modules-tool-cache", flag, "", "Modules", "Refresh Lmod's cache at the end of the run"},
    {"module-cache-dir", path, "", "Modules", "The cache to refresh, in place of the one that Lmod is set up to read"},

    {"fallback-to-easybuild", flag, "", "Fallback", "Let EasyBuild build the packages whose easyblocks Blocksmith lacks"},
    {"easybuild-command", text, "eb", "Fallback", "EasyBuild's program, by its path or its name on PATH"},

    {"strict-rpath-sanity-check", flag, "", "Sanity check", "Libraries must be found without LD_LIBRARY_PATH"},
    {"filter-rpath-sanity-libs", list, "libcuda.so,libcuda.so.1,libnvidia-ml.so,libnvidia-ml.so.1", "Sanity check", "Libraries that need not be found"},
    {"banned-linked-shared-libs", list, "", "Sanity check", "Libraries that nothing may link: names, file names or paths"},
    {"required-linked-shared-libs", list, "", "Sanity check", "Libraries that each program and library must link"},
    {"env-for-shebang", text, "/usr/bin/env", "Sanity check", "What starts the interpreter in a fixed #! line"},

    {"default-opt-level", text, "defaultopt", "Compilers", "For recipes that set none: noopt, lowopt, defaultopt, opt"},
    {"keep-debug-symbols", flag, "", "Compilers", "Compile with -g unless the recipe says otherwise"},
    {"search-path-cpp-headers", text, "flags", "Compilers", "How headers are found: flags, cpath or include_paths"},
    {"search-path-linker", text, "flags", "Compilers", "How libraries are found: flags or library_path"},
    {"minimal-build-env", list, "CC:gcc,CXX:g++", "Compilers", "The variables of the system toolchain, as NAME:VALUE"},
    {"mpi-cmd-template", text, "", "Compilers", "How to start an MPI program, with %(nr_ranks)s and %(cmd)s"},
    {"rpath-filter", list, "/lib.*,/usr.*", "Compilers", "Regular expressions for folders to keep out of the RPATH"},
    {"rpath-override-dirs", paths, "", "Compilers", "Folders that come first in every RPATH"},

    {"skip-test-step", flag, "", "Tests", "Run no test suite; each is reported as not run"},
    {"skip-test-cases", flag, "", "Tests", "Do not run the scripts of a recipe's 'tests'; each is reported as not run", 't'},
    {"ignore-test-failure", flag, "", "Tests", "Install although tests fail; they are still named and recorded"},
    {"mpi-tests", flag, "true", "Tests", "Run the tests that start MPI processes; if not, each is reported as not run"},
    {"retry-failed-tests", flag, "", "Tests", "Run failed tests again alone, to tell broken from flaky or starved"},
    {"run-excluded-tests", flag, "", "Tests", "Run excluded tests too, without failing, and say which rules are not needed"},

    {"job", flag, "", "Slurm", "Submit a job for each missing package, in place of building here"},
    {"job-backend", text, "Slurm", "Slurm", "The batch system; Slurm is the only one"},
    {"job-cores", count, "", "Slurm", "Cores for each job; by default --parallel, or else what Slurm gives"},
    {"job-max-walltime", text, "24", "Slurm", "Time limit of each job: hours, or [DAYS-]HOURS:MINUTES:SECONDS"},
    {"job-memory", text, "", "Slurm", "Memory for each job, such as 64G"},
    {"job-gpus", text, "", "Slurm", "GPUs for each job: COUNT or TYPE:COUNT"},
    {"job-partition", text, "", "Slurm", "The partition that jobs go to"},
    {"job-constraint", text, "", "Slurm", "Features that a job's node must have"},
    {"job-sbatch-arg", repeated, "", "Slurm", "One more option for sbatch, such as --job-sbatch-arg=--account=apps"},
    {"job-deps-type", text, "abort_on_error", "Slurm", "Dependents of a failed job: abort_on_error or always_run"},
    {"job-max-jobs", text, "0", "Slurm", "Queue no more jobs than this at a time; 0 is no limit"},
    {"job-wait", flag, "", "Slurm", "Wait for the jobs, submit the rest as there is room, and gather the reports"},
    {"job-polling-interval", text, "30", "Slurm", "The longest pause between two questions to Slurm, in seconds"},
    {"job-output-dir", path, "", "Slurm", "Where the jobs' output goes; by default the current folder"},
    {"job-state-dir", path, "", "Slurm", "A shared folder for submissions; by default ~/.local/state/blocksmith/jobs"},
    {"job-command", text, "", "Slurm", "Shell words with which a job starts Blocksmith; by default this program"},
    {"job-node-types", path, "", "Slurm", "A file of node types; --job then builds on each"},
    {"job-on", list, "", "Slurm", "The node types to build on; by default all"},

    {"repo", text, "", "Pull requests", "The repository on the forge: OWNER/NAME"},
    {"pr", count, "", "Pull requests", "The pull request that reports go to or come from"},
    {"from-pr", count, "", "Pull requests", "Use this pull request's recipes, patches, rules and easyblocks"},
    {"from-commit", text, "", "Pull requests", "The same for a commit, by its full id; with --from-pr, a commit of it"},
    {"include-easyblocks-from-pr", list, "", "Pull requests", "Use the easyblocks that these edit: NUMBER or OWNER/NAME#NUMBER"},
    {"upload-test-report", flag, "", "Pull requests", "Post the test report on the pull request"},
    {"forge", text, "", "Pull requests", "github or gitlab; by default gitlab if --gitlab-api-url is given"},
    {"github-api-url", text, "https://api.github.com", "Pull requests", "GitHub's API; the token is in GITHUB_TOKEN"},
    {"gitlab-api-url", text, "https://gitlab.com/api/v4", "Pull requests", "GitLab's API; the token is in GITLAB_TOKEN"},
    {"git-url", text, "", "Pull requests", "Where git fetches the repository, in place of the forge's https address"},
};
// clang-format on

}  // namespace

std::span<const SettingSpec> setting_specs() {
    return specs;
}

const SettingSpec* find_setting(std::string_view name) {
    for (const SettingSpec& spec : specs) {
        if (spec.name == name) return &spec;
    }
    return nullptr;
}

}  // namespace blocksmith
