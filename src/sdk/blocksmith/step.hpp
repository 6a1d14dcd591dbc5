#pragma once

#include <blocksmith/action.hpp>
#include <blocksmith/context.hpp>

#include <list>

namespace blocksmith {

/// One call of an easyblock's step, or of a hook. Each method adds an action; the engine carries them out in order
/// after the call has returned. Relative paths are under working_dir().
class Step : public Context {
public:
    Step(const blocksmith_engine& engine, Value message);

    /// "configure"
    const std::string& step_name() const;
    /// The actions so far, to be edited. A hook starts with those of the easyblock.
    std::list<Action>& actions() { return actions_; }
    Action& add(std::string_view kind, const Dict& fields = {});
    /// Throws if no action has that id.
    Action& action(std::string_view id);

    /// Adds the actions of this step in the next easyblock of the chain, or else the engine's own. That easyblock sees
    /// `parameters` in place of the recipe's; they are final text, with no templates.
    void parent(const Dict& parameters = {});
    /// The same for any step of any easyblock that this one extends.
    void parent_step(std::string_view easyblock, std::string_view step, const Dict& parameters = {});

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
    Answer<CommandResult> result(std::string_view id);

    // Commands are bash text: quote paths with shell_quote().
    Action& run(std::string_view command);
    /// `runner` is plain, ctest or another that docs/tests.md lists. The engine applies exclusions and reads results.
    Action& test(std::string_view suite, std::string_view runner, std::string_view command);

    /// A file or a whole folder, to exactly that path; folders are merged.
    Action& copy(std::string_view from, std::string_view to);
    /// All that matches `pattern` under `folder`, into the folder `to`. No match is a failure.
    Action& copy_matches(std::string_view folder, std::string_view pattern, std::string_view to);
    Action& move(std::string_view from, std::string_view to);
    Action& remove(std::string_view path);
    Action& make_directory(std::string_view path);
    Action& symlink(std::string_view target, std::string_view link);
    Action& make_executable(std::string_view path);
    Action& write(std::string_view path, std::string_view text);
    /// Replaces each match of a PCRE pattern; \1 is a group. No match is a failure unless the action may_fail().
    Action& edit(std::string_view path, std::string_view pattern, std::string_view replacement);
    /// Makes the scripts that match `pattern` under `folder` start with a #! line that finds `language` on PATH.
    Action& fix_shebang(std::string_view folder, std::string_view pattern, std::string_view language);
    /// Removes what the install folder holds so far.
    Action& empty_install_dir();
    /// In `fetch`: one more file, found or downloaded as a source is.
    Action& fetch(std::string_view name);
    Action& extract(std::string_view archive, std::string_view directory);
    Action& patch(std::string_view file, std::string_view directory);
    /// For the rest of this unit's iteration. The folder is created.
    Action& change_directory(std::string_view path);
    Action& set_variable(std::string_view name, std::string_view value);
    Action& unset_variable(std::string_view name);
    Action& prepend_variable(std::string_view name, std::string_view path);
    Action& say(std::string_view text);

    // In `amend` only. Values may hold templates.
    Action& set_parameter(std::string_view name, Value value);
    Action& set_template(std::string_view name, std::string_view value);
    /// An item as in the recipe's `sources` or `patches`.
    Action& add_source(Value source, Value checksum = {});
    Action& add_patch(Value patch, Value checksum = {});
    /// One more round of all steps from extract to install, with these parameters. The first call replaces the
    /// single round that a recipe has.
    Action& add_iteration(Dict parameters);
    /// A unit that another easyblock builds into the same prefix, with inherited parameters and then its own.
    Action& add_component(std::string_view name, std::string_view version, Dict parameters);
    Action& add_extension(std::string_view name, std::string_view version, Dict parameters);

    // In `sanitycheck`, beside run(). Paths are under install_dir(), and one of each list must exist.
    Action& expect_file(const Strings& alternatives);
    Action& expect_directory(const Strings& alternatives);

    /// In `probes`: a look at the installed software with its module loaded. Exit status 77 means "cannot run here".
    Action& probe(std::string_view name, std::string_view command);

    // In `module` only.
    Action& module_variable(std::string_view name, std::string_view value);
    /// Prepends what `pattern` matches under install_dir(), leaving out folders with no file in them.
    Action& module_path(std::string_view name, std::string_view pattern);
    Action& module_help(std::string_view title, std::string_view text);
    Action& module_lua(std::string_view code);
    /// The module is only another name for that one.
    Action& module_alias(std::string_view target);
    /// The module limits thread pools to the task's share of a Slurm job.
    Action& module_thread_limits();

    /// The reply to the engine.
    Dict reply() const;

private:
    void take_actions(const Value& actions);

    std::list<Action> actions_;
    Value state_;
    bool again_ = false;
};

}  // namespace blocksmith
