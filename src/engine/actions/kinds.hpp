#pragma once

// The kinds of action, as docs/plugin-protocol.md describes them. One with a `step` belongs there, and the others in
// any step that acts. Members that start with an underscore are the engine's own, and no plan shows them.

#include "plugins/messages.hpp"
#include "system/steps.hpp"
#include "system/variants.hpp"

namespace blocksmith::engine::action {

using Tag = std::string_view;

/// What a command claims of the run's budget.
struct Needs {
    int jobs = 1;
    int threads = 1;           ///< of each job
    Strings thread_variables;  ///< the limits that nobody else has set
    std::int64_t memory_per_job_mib = 0;
    bool gpus = false;
};

struct ShellCommand {
    std::string command, directory;
    Dict env;
    std::string input;
    int jobs = 0;
    bool shares_jobs = false;
    Needs _needs;
    BLOCKSMITH_FIELDS(required(command), sparse(directory), sparse(env), sparse(input), sparse(jobs),
                      sparse(shares_jobs))
};

struct Run {
    static constexpr Tag tag = "run";
    ShellCommand shell;
    BLOCKSMITH_FIELDS(flat(shell))
};

/// A test's name will do in place of the table.
struct Exclusion {
    std::string test;
    std::optional<std::string> why, rule;
    BLOCKSMITH_FIELDS(required(test), sparse(why), sparse(rule))
    bool operator==(const Exclusion&) const = default;
};

/// A number of tests, or true for any.
struct Allowance {
    std::int64_t count = 0;
    bool is_any = false;
    bool operator==(const Allowance&) const = default;
};
Value to_value(const Allowance& allowance);
void from_value(const Value& value, Allowance& allowance);

struct Allowances {
    std::optional<std::int64_t> numerical;
    std::optional<Allowance> other, crashes;
    BLOCKSMITH_FIELDS(sparse(numerical), sparse(other), sparse(crashes))
};

struct Test {
    static constexpr Tag tag = "test";
    std::string suite, runner;
    ShellCommand shell;  ///< once prepared, with the exclusions in its command
    Strings targets;
    std::string query_command;
    std::vector<Exclusion> exclusions;
    bool gpus = false;
    std::optional<std::string> not_run;
    Allowances allowances;
    std::optional<std::int64_t> allowed_failures;  ///< what is left of the package's; only the engine sets it
    std::vector<Exclusion> known_failures;
    std::optional<std::int64_t> time_limit;  ///< seconds for each test, unless --test-time-limit is given
    std::string _command;                    ///< as its author gave it
    std::string _results;                    ///< the directory that stores them for --resume
    BLOCKSMITH_FIELDS(required(suite), required(runner), flat(shell), sparse(targets), sparse(query_command),
                      sparse(exclusions), sparse(gpus), sparse(not_run), sparse(allowances), sparse(allowed_failures),
                      sparse(known_failures), sparse(time_limit))
};

struct Probe {
    static constexpr Tag tag = "probe";
    static constexpr StepName step = StepName::probes;
    std::string name;
    ShellCommand shell;
    std::optional<std::string> not_run;
    Dict _env;  ///< as its author gave it
    BLOCKSMITH_FIELDS(required(name), flat(shell), sparse(not_run))
};

// Files

struct Copy {
    static constexpr Tag tag = "copy";
    std::string from, to;
    std::optional<std::string> pattern, rename;
    std::optional<bool> keep_symlinks;  ///< true if not given
    bool into_directory = false, _is_patch = false;
    BLOCKSMITH_FIELDS(required(from), required(to), sparse(pattern), sparse(rename), sparse(keep_symlinks),
                      sparse(into_directory), sparse(_is_patch))
};

struct Move {
    static constexpr Tag tag = "move";
    std::string from, to;
    BLOCKSMITH_FIELDS(required(from), required(to))
};

struct OnPath {
    std::string path;
    BLOCKSMITH_FIELDS(required(path))
};
// clang-format off
struct Remove : OnPath { static constexpr Tag tag = "remove"; };
struct MakeDirectory : OnPath { static constexpr Tag tag = "make_directory"; };
struct MakeExecutable : OnPath { static constexpr Tag tag = "make_executable"; };
struct ChangeDirectory : OnPath { static constexpr Tag tag = "change_directory"; };
// clang-format on

struct Symlink {
    static constexpr Tag tag = "symlink";
    std::string path, target;
    bool if_needed = false;
    BLOCKSMITH_FIELDS(required(path), required(target), sparse(if_needed))
};

struct Write {
    static constexpr Tag tag = "write";
    std::string path, text;
    bool append = false, executable = false, _is_module = false;
    BLOCKSMITH_FIELDS(required(path), required(text), sparse(append), sparse(executable))
};

struct Edit {
    static constexpr Tag tag = "edit";
    std::string path, pattern, replacement;
    BLOCKSMITH_FIELDS(required(path), required(pattern), required(replacement))
};

struct FixShebang {
    static constexpr Tag tag = "fix_shebang";
    std::string path, pattern, language;
    std::optional<std::string> starter;
    BLOCKSMITH_FIELDS(required(path), required(pattern), required(language), sparse(starter))
};

// Sources

enum class Role { source, patch };
BLOCKSMITH_ENUM(Role, source, patch)

struct Fetch {
    static constexpr Tag tag = "fetch";
    static constexpr StepName step = StepName::fetch;
    std::string name;
    std::optional<Role> role;
    Strings urls;
    Value checksum;  ///< as a recipe has it
    std::string alt_location;
    bool extension = false;
    std::string download_filename;
    Value git_config;
    std::optional<std::string> instructions;
    BLOCKSMITH_FIELDS(required(name), sparse(role), sparse(urls), sparse(checksum), sparse(alt_location),
                      sparse(extension), sparse(download_filename), sparse(git_config), sparse(instructions))
};

struct Extract {
    static constexpr Tag tag = "extract";
    std::string path, to;
    std::optional<ShellCommand> shell;
    std::optional<int> strip_components;
    BLOCKSMITH_FIELDS(required(path), required(to), flat(shell), sparse(strip_components))
};

struct Patch {
    static constexpr Tag tag = "patch";
    std::string path, to;
    std::optional<int> level;
    std::string options;
    BLOCKSMITH_FIELDS(required(path), required(to), sparse(level), sparse(options))
};

// The build's environment

enum class Lifetime { step, unit, package };
BLOCKSMITH_ENUM(Lifetime, step, unit, package)

struct OnVariable {
    std::string name, value;
    std::optional<Lifetime> lifetime;  ///< the unit if not given
    BLOCKSMITH_FIELDS(required(name), required(value), sparse(lifetime))
};
// clang-format off
struct SetVariable : OnVariable { static constexpr Tag tag = "set_variable"; };
struct PrependVariable : OnVariable { static constexpr Tag tag = "prepend_variable"; };
// clang-format on
struct UnsetVariable : OnVariable {
    static constexpr Tag tag = "unset_variable";
    BLOCKSMITH_FIELDS(required(name), sparse(value), sparse(lifetime))
};

struct Say {
    static constexpr Tag tag = "say";
    std::string text;
    bool _only_logs = false;
    BLOCKSMITH_FIELDS(required(text))
};

/// Tells what a function of a hooks.py has done, or would do.
struct PythonHook {
    static constexpr Tag tag = "python_hook";
    std::string hook;
    Strings deeds;
    BLOCKSMITH_FIELDS(required(hook), deeds)
};

struct LoadModules {
    static constexpr Tag tag = "load_modules";
    Strings modules, module_paths;
    BLOCKSMITH_FIELDS(modules, module_paths)
};

struct WrapCompilers {
    static constexpr Tag tag = "wrap_compilers";
    static constexpr StepName step = StepName::prepare;
    std::string path;
    Strings commands;
    std::map<std::string, std::string> _files;  ///< the text of each wrapper, by path
    BLOCKSMITH_FIELDS(required(path), sparse(commands))
};

struct CreateInstallDir {
    static constexpr Tag tag = "create_install_dir";
    std::string path;
    bool create = false;
    BLOCKSMITH_FIELDS(required(path), sparse(create))
};

/// Calls an easyblock once more. The chain of easyblocks makes it, and takes it back.
struct Again {
    static constexpr Tag tag = "again";
    plugins::NextRound next;
    BLOCKSMITH_FIELDS(flat(next))
};

// The sanity check

struct ExpectPath {
    static constexpr StepName step = StepName::sanitycheck;
    Strings any;
    BLOCKSMITH_FIELDS(any)
};
// clang-format off
struct ExpectFile : ExpectPath { static constexpr Tag tag = "expect_file"; };
struct ExpectDirectory : ExpectPath { static constexpr Tag tag = "expect_directory"; };
// clang-format on

/// docs/details/builds.md has the rules.
struct ExpectLibraries {
    static constexpr Tag tag = "expect_libraries";
    static constexpr StepName step = StepName::sanitycheck;
    Strings folders;  ///< under the prefix; users start and link what is directly in them
    Strings demands;  ///< the following, in words
    bool rpath = false;
    bool found = false;   ///< false for prebuilt files, which may lack libraries
    bool strict = false;  ///< libraries are found without LD_LIBRARY_PATH
    Strings ignored, banned, required_;
    Strings _expected;                                 ///< files that the sanity check names
    Strings _temporary;                                ///< folders that are gone after the build
    std::map<std::string, std::string> _dependencies;  ///< the root of each
    Strings _overrides;                                ///< folders whose libraries the site puts before all others
    BLOCKSMITH_FIELDS(folders, demands, rpath, found, strict, ignored, banned, required_, _expected, _temporary,
                      _dependencies, _overrides)
};

struct ExpectNoSecrets {
    static constexpr Tag tag = "expect_no_secrets";
    static constexpr StepName step = StepName::sanitycheck;
    Strings _secrets;
    std::string _except;  ///< a folder of the install
    BLOCKSMITH_FIELDS(_secrets)
};

// Amending a recipe

struct SetParameter {
    static constexpr Tag tag = "set_parameter";
    static constexpr StepName step = StepName::amend;
    std::string name;
    Value value;
    BLOCKSMITH_FIELDS(required(name), sparse(value))
};

struct SetTemplate {
    static constexpr Tag tag = "set_template";
    static constexpr StepName step = StepName::amend;
    std::string name, value;
    BLOCKSMITH_FIELDS(required(name), required(value))
};

struct AddFile {
    static constexpr StepName step = StepName::amend;
    Value value, checksum;  ///< as a recipe has them
    BLOCKSMITH_FIELDS(sparse(value), sparse(checksum))
};

struct AddChild {
    static constexpr StepName step = StepName::amend;
    std::string name, version;
    Dict parameters;
    std::string default_easyblock;
    bool sanity_check = false;
    BLOCKSMITH_FIELDS(required(name), sparse(version), sparse(parameters), sparse(default_easyblock),
                      sparse(sanity_check))
};
// clang-format off
struct AddSource : AddFile { static constexpr Tag tag = "add_source"; };
struct AddPatch : AddFile { static constexpr Tag tag = "add_patch"; };
struct AddComponent : AddChild { static constexpr Tag tag = "add_component"; };
struct AddExtension : AddChild { static constexpr Tag tag = "add_extension"; };
// clang-format on

struct AddIteration {
    static constexpr Tag tag = "add_iteration";
    static constexpr StepName step = StepName::amend;
    Dict parameters;
    BLOCKSMITH_FIELDS(sparse(parameters))
};

// The module

struct ModuleVariable {
    static constexpr Tag tag = "module_variable";
    static constexpr StepName step = StepName::module;
    std::string name, value;
    bool push = false, reads_variables = false;
    BLOCKSMITH_FIELDS(required(name), required(value), sparse(push), sparse(reads_variables))
    bool operator==(const ModuleVariable&) const = default;
};

/// What a folder must hold to be worth a place in a search path.
enum class Contents { files, top_files, own_files, nothing };
BLOCKSMITH_ENUM(Contents, files, top_files, own_files, nothing)

struct ModulePath {
    static constexpr Tag tag = "module_path";
    static constexpr StepName step = StepName::module;
    std::string name, pattern;
    std::optional<Contents> needs;  ///< files if not given
    bool append = false;
    std::optional<std::string> delimiter;
    std::optional<bool> guess;  ///< whether a plan, which cannot look, lists it; true if not given
    BLOCKSMITH_FIELDS(required(name), required(pattern), sparse(needs), sparse(append), sparse(delimiter),
                      sparse(guess))
    bool operator==(const ModulePath&) const = default;
};

struct ModuleText {
    static constexpr StepName step = StepName::module;
    std::string text;
    BLOCKSMITH_FIELDS(required(text))
};
// clang-format off
struct ModuleMessage : ModuleText { static constexpr Tag tag = "module_message"; };
struct ModuleLua : ModuleText { static constexpr Tag tag = "module_lua"; };
// clang-format on
struct ModuleHelp : ModuleText {
    static constexpr Tag tag = "module_help";
    std::string title;
    BLOCKSMITH_FIELDS(required(title), required(text))
};

struct ModuleAlias {
    static constexpr Tag tag = "module_alias";
    static constexpr StepName step = StepName::module;
    std::string target;
    BLOCKSMITH_FIELDS(required(target))
};

struct ModuleThreadLimits {
    static constexpr Tag tag = "module_thread_limits";
    static constexpr StepName step = StepName::module;
    std::optional<std::int64_t> threads;
    BLOCKSMITH_FIELDS(sparse(threads))
};

using Kind = std::variant<Run, Test, Probe, Copy, Move, Remove, MakeDirectory, MakeExecutable, ChangeDirectory, Symlink,
                          Write, Edit, FixShebang, Fetch, Extract, Patch, SetVariable, PrependVariable, UnsetVariable,
                          Say, PythonHook, LoadModules, WrapCompilers, CreateInstallDir, Again, ExpectFile,
                          ExpectDirectory, ExpectLibraries, ExpectNoSecrets, SetParameter, SetTemplate, AddSource,
                          AddPatch, AddComponent, AddExtension, AddIteration, ModuleVariable, ModulePath, ModuleMessage,
                          ModuleLua, ModuleHelp, ModuleAlias, ModuleThreadLimits>;

template <class Kind, StepName step>
concept OnlyIn = (Kind::step == step);
template <class Kind, StepName step>
concept NotOnlyIn = !OnlyIn<Kind, step>;
template <class Kind>
concept Declaration = OnlyIn<Kind, StepName::amend> || OnlyIn<Kind, StepName::module>;

}  // namespace blocksmith::engine::action
