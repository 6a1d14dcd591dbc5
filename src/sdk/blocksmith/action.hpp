#pragma once

#include <blocksmith/fields.hpp>

namespace blocksmith {

/// How long a change to the environment holds.
enum class Lifetime {
    step,     ///< to the end of this step
    unit,     ///< for the later steps of this package, component or extension alone
    package,  ///< for its components and extensions too, to the end of this iteration
};
BLOCKSMITH_ENUM(Lifetime, step, unit, package)

/// What must be in a directory for a module to put it on a search path.
enum class PathNeeds { files, top_files, own_files, nothing };
BLOCKSMITH_ENUM(PathNeeds, files, top_files, own_files, nothing)

/// Those that plugins make. A step may also hold the engine's own, and those of later releases.
// clang-format off
enum class ActionKind {
    run, test, copy, move, remove, make_directory, symlink, make_executable, write, edit, fix_shebang, fetch, extract,
    patch, change_directory, set_variable, unset_variable, prepend_variable, say, create_install_dir, expect_file,
    expect_directory, probe, set_parameter, set_template, add_source, add_patch, add_iteration, add_component,
    add_extension, module_variable, module_path, module_help, module_message, module_lua, module_alias,
    module_thread_limits
};
BLOCKSMITH_ENUM(ActionKind,
    run, test, copy, move, remove, make_directory, symlink, make_executable, write, edit, fix_shebang, fetch, extract,
    patch, change_directory, set_variable, unset_variable, prepend_variable, say, create_install_dir, expect_file,
    expect_directory, probe, set_parameter, set_template, add_source, add_patch, add_iteration, add_component,
    add_extension, module_variable, module_path, module_help, module_message, module_lua, module_alias,
    module_thread_limits)
// clang-format on

struct ExcludedTest {
    std::string test;
    std::string why;
    BLOCKSMITH_FIELDS(test, why)
};

/// Something for the engine to do. Step makes them; docs/plugin-protocol.md lists the kinds and their fields.
class Action {
public:
    explicit Action(Dict fields) : fields_(std::move(fields)) {}

    bool is(ActionKind wanted) const { return kind() == enum_name(wanted); }
    const std::string& kind() const { return fields_["kind"].as_text(); }
    // Each is empty if the action has no such field.
    std::string id() const { return fields_["id"].text_or(); }
    std::string name() const { return fields_["name"].text_or(); }
    std::string command() const { return fields_["command"].text_or(); }
    std::string path() const { return fields_["path"].text_or(); }
    std::string to() const { return fields_["to"].text_or(); }
    std::string pattern() const { return fields_["pattern"].text_or(); }

    // Any field, by key.
    const Value& operator[](std::string_view field) const { return fields_[field]; }
    const Dict& fields() const { return fields_; }
    Action& with(std::string_view field, Value value);

    /// The name by which hooks and Step::result() find it.
    Action& id(std::string_view id) { return with("id", id); }
    Action& because(std::string_view why) { return with("why", why); }

    // For commands, test suites and probes.
    Action& command(std::string_view text) { return with("command", text); }
    Action& in(std::string_view directory) { return with("directory", directory); }
    Action& env(std::string_view name, std::string_view value);
    Action& input(std::string_view text) { return with("input", text); }
    /// The step goes on whatever the exit status.
    Action& may_fail() { return with("may_fail", true); }
    /// How many jobs the command runs at once. So many are reserved for it in the run's budget, and each job's threads
    /// get the unit's budget divided by this.
    Action& jobs(int count) { return with("jobs", count); }
    /// In place of jobs(), for a command whose text has `count` once, as `-j N`, `--jobs=N` or `--parallel N`, and that
    /// works with any number. make, cargo and Ninja from 1.13 then join the run's jobserver. Others may get a lower N.
    Action& shares_jobs(int count) { return jobs(count).with("shares_jobs", true); }

    /// For a test suite or probe: it is reported as not run, if there is a reason.
    Action& not_run(const std::optional<std::string>& why) { return with("not_run", encode(why)); }

    // For test suites.
    Action& suite(std::string_view name) { return with("suite", name); }
    Action& targets(const Strings& targets) { return with("targets", targets); }
    Action& exclusions(const std::vector<ExcludedTest>& tests) { return with("exclusions", encode(tests)); }
    Action& needs_gpus(bool needs = true) { return with("gpus", needs); }
    /// For each test, unless the site gives a limit.
    Action& time_limit(std::int64_t seconds) { return with("time_limit", seconds); }
    /// So many tests may fail; `numerical` counts those that are merely imprecise.
    Action& allow_failures(std::int64_t other) { return with("allowances", Dict{{"other", other}}); }
    Action& allow_failures(std::int64_t other, std::int64_t numerical);
    Action& allow_any_failures() { return with("allowances", Dict{{"other", true}}); }

    // In `sanitycheck`.
    /// Also where the recipe's checks replace the easyblock's.
    Action& always() { return with("always", true); }
    /// Left out if an earlier unit had such an action with the same id.
    Action& once() { return with("once", true); }

    /// Where a copy, a move, an archive or a patch goes.
    Action& to(std::string_view path) { return with("to", path); }

    // For copies.
    Action& rename(std::string_view name) { return with("rename", name); }
    Action& keep_symlinks(bool keep = true) { return with("keep_symlinks", keep); }
    Action& into_directory() { return with("into_directory", true); }
    /// For a symlink: only if the target exists and the link does not.
    Action& if_needed() { return with("if_needed", true); }
    /// For write() and module_path().
    Action& append() { return with("append", true); }
    Action& executable() { return with("executable", true); }

    // For downloads and archives.
    Action& urls(const Strings& urls) { return with("urls", urls); }
    /// As an item of the recipe's `checksums`.
    Action& checksum(Value checksum) { return with("checksum", std::move(checksum)); }
    Action& strip_components(std::int64_t count) { return with("strip_components", count); }
    /// Unpacks to that directory instead, without the recipe's command and options.
    Action& extract_to(std::string_view directory);

    // For components and extensions.
    Action& default_easyblock(const std::optional<std::string>& name) {
        return with("default_easyblock", encode(name));
    }
    Action& parameters(Dict parameters) { return with("parameters", std::move(parameters)); }
    Action& sanity_check(bool checked) { return with("sanity_check", checked); }

    // For variables, of the build or of the module.
    Action& value(std::string_view text) { return with("value", text); }
    /// Lifetime::unit if not given.
    Action& lasts(Lifetime lifetime) { return with("lifetime", enum_name(lifetime)); }
    /// Unloading the module brings the earlier value back.
    Action& push() { return with("push", true); }
    Action& needs(PathNeeds needs) { return with("needs", enum_name(needs)); }
    /// For a module path that seldom exists: a plan, which cannot look, leaves it out.
    Action& unlikely() { return with("guess", false); }

private:
    Dict fields_;
};

}  // namespace blocksmith
