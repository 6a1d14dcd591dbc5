#pragma once

#include "bridge/interpreter.hpp"
#include "engine/steps/unit.hpp"
#include "system/lists.hpp"

#include <utility>

namespace blocksmith::engine {

class Runner;

/// The hooks of a site's hooks.py that belong to one package's build: docs/python-hooks.md. Without such a file it does
/// nothing. Where the executor only records or replays, the hooks run dry.
class PythonHooks {
public:
    explicit PythonHooks(Runner& runner) : runner_(runner) {}

    void begin(Unit& package);
    /// Calls pre_STEP_hook, does the work, and calls post_STEP_hook.
    void around(Unit& unit, const std::string& step, const std::function<void()>& work = {});
    /// Throws Error if it fails in a build.
    void call(Unit& unit, const std::string& hook) { send(unit, {.hook = hook}); }
    /// From now on, the hooks around these steps are not called.
    void leave_out(const Strings& steps) { append(left_out_, steps); }
    /// Whether a hook has changed a parameter or a setting since this was last asked.
    bool take_changed() { return std::exchange(has_changed_, false); }
    /// What module_write_hook makes of it.
    std::string written_module(Unit& package, std::string text);
    void before_command(Unit& unit, Action& action);
    void after_command(Unit& unit, const Action& action, const Outcome& outcome);
    /// Leaves what the hooks remember to the run's other processes.
    void finish(Unit& package);

    /// Of all that the hooks did, whichever function did it; empty if they did nothing.
    std::string digest() const;
    /// What the hooks before the first step want of settings that must be known before a build begins.
    const bridge::Assignments& early_options() const { return early_options_; }
    /// Whether other files of the site have a part in that.
    bool imports() const { return imports_; }
    /// A hook before the sanity check whose dry run did not come to its end; empty if there is none.
    const std::string& cut_short() const { return cut_short_; }
    /// 0 without one.
    int process_id() const { return python_ ? python_->process_id() : 0; }

private:
    Value send(Unit& unit, bridge::Call call);
    void apply(Unit& unit, const bridge::Edit& edit, const std::string& hook);
    Strings change_options(Unit& unit, const bridge::Edit& edit, const std::string& hook);
    void change_variables(Unit& unit, const bridge::Edit& edit, const std::string& hook);
    void note(Unit& unit, const std::string& hook, const bridge::Edit& edit, const Strings& did);

    Runner& runner_;
    std::shared_ptr<bridge::Interpreter> python_;
    bool is_calling_ = false;
    bool has_changed_ = false;
    bool imports_ = false;
    Strings left_out_;
    std::string deeds_;
    std::string cut_short_;
    bridge::Assignments early_options_;
};

}  // namespace blocksmith::engine
