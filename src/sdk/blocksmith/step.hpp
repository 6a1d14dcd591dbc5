#pragma once

#include <blocksmith/action.hpp>
#include <blocksmith/context.hpp>

#include <list>

namespace blocksmith {

/// One call of an easyblock's step, or of a hook. Each method adds an action; the engine carries them out in order
/// after the call has returned. Relative paths are under working_dir().
class Step : public Context {
    using Text = std::string_view;

public:
    Step(const blocksmith_engine& engine, Value message);

    /// "configure"
    const std::string& step_name() const;
    /// The actions so far, to be edited. A hook starts with those of the easyblock.
    std::list<Action>& actions() { return actions_; }
    Action& add(Text kind, const Dict& fields = {});
    /// Throws if no action has that id.
    Action& action(Text id);

    /// Adds the actions of this step in the next easyblock of the chain, or else the engine's own. That easyblock sees
    /// `parameters` in place of the recipe's; they are final text, with no templates.
    void parent(const Dict& parameters = {});
    /// The same for any step of any easyblock that this one extends.
    void parent_step(Text easyblock, Text step, const Dict& parameters = {});

    /// This easyblock's only memory. The engine keeps it for the unit, across steps and iterations.
    Value& state() { return state_; }
    /// The same as a struct with BLOCKSMITH_FIELDS, which has its defaults until remember() is called.
    template <class T>
    T state() const {
        return decode<T>(state_);
    }
    template <class T>
    void remember(const T& state) {
        state_ = encode(state);
    }
    /// Asks to be called again once the actions so far have run, with round() one higher.
    void again() { again_ = true; }
    int round() const;
    /// How a command of an earlier round ended. Throws if none had that id.
    Answer<CommandResult> result(Text id);

    // Commands are bash text: quote paths with shell_quote().
    Action& run(Text command) { return add("run", {{"command", command}}); }
    /// `runner` is plain, ctest or another that docs/tests.md lists. The engine applies exclusions and reads results.
    Action& test(Text suite, Text runner, Text command) {
        return add("test", {{"suite", suite}, {"runner", runner}, {"command", command}});
    }

    /// A file or a whole directory, to exactly that path; directories are merged.
    Action& copy(Text from, Text to) { return add("copy", {{"from", from}, {"to", to}}); }
    /// All that matches `pattern` under `folder`, into the directory `to`. No match is a failure.
    Action& copy_matches(Text folder, Text pattern, Text to) { return copy(folder, to).with("pattern", pattern); }
    Action& move(Text from, Text to) { return add("move", {{"from", from}, {"to", to}}); }
    Action& remove(Text path) { return add("remove", {{"path", path}}); }
    Action& make_directory(Text path) { return add("make_directory", {{"path", path}}); }
    Action& symlink(Text target, Text link) { return add("symlink", {{"target", target}, {"path", link}}); }
    Action& make_executable(Text path) { return add("make_executable", {{"path", path}}); }
    Action& write(Text path, Text text) { return add("write", {{"path", path}, {"text", text}}); }
    /// Replaces each match of a PCRE pattern; \1 is a group. No match is a failure unless the action may_fail().
    Action& edit(Text path, Text pattern, Text replacement) {
        return add("edit", {{"path", path}, {"pattern", pattern}, {"replacement", replacement}});
    }
    /// Makes the scripts that match `pattern` under `folder` start with a #! line that finds `language` on PATH.
    Action& fix_shebang(Text folder, Text pattern, Text language) {
        return add("fix_shebang", {{"path", folder}, {"pattern", pattern}, {"language", language}});
    }
    /// Removes what the install directory holds so far.
    Action& empty_install_dir() { return add("create_install_dir", {{"path", install_dir()}, {"create", true}}); }
    /// In `fetch`: one more file, found or downloaded as a source is.
    Action& fetch(Text name) { return add("fetch", {{"name", name}, {"role", "source"}}); }
    Action& extract(Text archive, Text directory) { return add("extract", {{"path", archive}, {"to", directory}}); }
    Action& patch(Text file, Text directory) { return add("patch", {{"path", file}, {"to", directory}}); }
    /// For the rest of this unit's iteration. The directory is created.
    Action& change_directory(Text path) { return add("change_directory", {{"path", path}}); }
    Action& set_variable(Text name, Text value) { return add("set_variable", {{"name", name}, {"value", value}}); }
    Action& unset_variable(Text name) { return add("unset_variable", {{"name", name}}); }
    Action& prepend_variable(Text name, Text path) {
        return add("prepend_variable", {{"name", name}, {"value", path}});
    }
    Action& say(Text text) { return add("say", {{"text", text}}); }

    // In `amend` only. Values may hold templates.
    Action& set_parameter(Text name, Value value) {
        return add("set_parameter", {{"name", name}, {"value", std::move(value)}});
    }
    Action& set_template(Text name, Text value) { return add("set_template", {{"name", name}, {"value", value}}); }
    /// An item as in the recipe's `sources` or `patches`.
    Action& add_source(Value source, Value checksum = {}) {
        return add("add_source", {{"value", std::move(source)}, {"checksum", std::move(checksum)}});
    }
    Action& add_patch(Value patch, Value checksum = {}) {
        return add("add_patch", {{"value", std::move(patch)}, {"checksum", std::move(checksum)}});
    }
    /// One more round of all steps from extract to install, with these parameters. The first call replaces the
    /// single round that a recipe has.
    Action& add_iteration(Dict parameters) { return add("add_iteration", {{"parameters", std::move(parameters)}}); }
    /// A unit that another easyblock builds into the same prefix, with inherited parameters and then its own.
    Action& add_component(Text name, Text version, Dict parameters) {
        return add("add_component", {{"name", name}, {"version", version}, {"parameters", std::move(parameters)}});
    }
    Action& add_extension(Text name, Text version, Dict parameters) {
        return add("add_extension", {{"name", name}, {"version", version}, {"parameters", std::move(parameters)}});
    }

    // In `sanitycheck`, beside run(). Paths are under install_dir(), and one of each list must exist.
    Action& expect_file(const Strings& alternatives) { return add("expect_file", {{"any", alternatives}}); }
    Action& expect_directory(const Strings& alternatives) { return add("expect_directory", {{"any", alternatives}}); }

    /// In `probes`: a look at the installed software with its module loaded. Exit status 77 means "cannot run here".
    Action& probe(Text name, Text command) { return add("probe", {{"name", name}, {"command", command}}); }

    // In `module` only.
    Action& module_variable(Text name, Text value) {
        return add("module_variable", {{"name", name}, {"value", value}});
    }
    /// Prepends what `pattern` matches under install_dir(), leaving out directories with no file in them.
    Action& module_path(Text name, Text pattern) { return add("module_path", {{"name", name}, {"pattern", pattern}}); }
    Action& module_help(Text title, Text text) { return add("module_help", {{"title", title}, {"text", text}}); }
    Action& module_lua(Text code) { return add("module_lua", {{"text", code}}); }
    /// The module is only another name for that one.
    Action& module_alias(Text target) { return add("module_alias", {{"target", target}}); }
    /// The module limits thread pools to the task's share of a Slurm job.
    Action& module_thread_limits() { return add("module_thread_limits"); }

    /// The reply to the engine.
    Dict reply() const;

private:
    void take_actions(const Value& actions);

    std::list<Action> actions_;
    Value state_;
    bool again_ = false;
};

}  // namespace blocksmith
