#pragma once

#include "engine/steps/runner.hpp"
#include "engine/steps/step_selection.hpp"
#include "recipe/children.hpp"

namespace blocksmith::engine {

/// Takes one package through all its steps, with either executor.
class Builder {
public:
    /// `user` is the environment without loaded modules. `notify` is told of each finding.
    Builder(const Job& job, const Resources& resources, Executor& executor, const Environment& user,
            const Notify& notify, StepSelection selection = {});

    /// Throws Error if a step fails, or if no easyblock serves the package.
    void run();
    /// After a real run() to the end: finds what the install needs from a node. Throws Error if that is not what was
    /// asked for.
    void check_needs();
    /// Those Python hooks that follow the publishing of the module.
    void run_late_hooks();
    /// In place of run(), for --fetch: takes only the units that have the step `download` there, through `configure`.
    void run_downloads();
    /// Whether run() has ended at the selection's last step, and so without a module.
    bool has_stopped() const { return has_stopped_; }
    /// Whether that was in the middle of a test step, before a suite.
    bool awaits_tests() const { return awaits_tests_; }
    /// Part of run(), unless that has stopped.
    void plan_module();

    const PythonHooks& hooks() const { return runner_.python(); }
    const Session& session() const { return session_; }
    Transcript& transcript() { return session_.transcript; }
    const StepSelection& selection() const { return selection_; }
    const std::string& modulefile() const { return modulefile_; }
    /// If the module is only another name, the module that it stands for. modulefile() then has the line that says so.
    const std::string& alias() const { return alias_; }
    /// The package's easyblock and those that it extends.
    std::vector<EasyblockUse> easyblocks() const;
    /// The files of the site's plugins that have an easyblock of the package, a component or an extension, or a hook
    /// that has changed an action.
    Strings site_plugins() const;
    /// The names under which another easyblock would have been used, each with a version of the software.
    Dict easyblock_lookups() const;
    /// Those of `exts_list`, as hooks have left it before the build.
    const std::vector<recipe::Child>& extensions() const { return extensions_; }
    suites::Exclusions excluded_tests() { return runner_.testing().excluded(); }

private:
    bool check();
    void call_first_hooks();
    void run_steps();
    void reach(StepName step);
    const Unit* unit_to_stop_in();
    void unpack(const Actions& create);
    void begin_iteration(const Actions& create);
    void build_iteration();
    void build_children(UnitKind kind, Actions& installed);
    void open_child(Unit& child, const Actions& flags = {});
    void build_child(Unit& child, const Actions& module_actions);
    void post_process();
    void load_module();
    void try_module();
    void run_probes();
    void step(Unit& unit, StepName name, const Runner::Adjust& adjust = {});
    void run_hooked(Unit& unit, const Runner::Adjust& adjust = {});
    PythonHooks& python() { return runner_.python(); }
    bool is_skipped(Unit& unit, StepName step);
    void enter_start_dir(Unit& unit);
    Actions module_actions(Unit& unit);
    /// The package, and those of its children that can be planned.
    std::vector<Unit*> units() const;

    Session session_;
    Runner runner_;
    StepSelection selection_;
    bool has_stopped_ = false;
    bool awaits_tests_ = false;
    const Unit* awaited_ = nullptr;  ///< the child of a bundle that the build must come to before it can stop
    std::set<const Unit*> fetched_;
    std::unique_ptr<Unit> package_;
    std::vector<recipe::Child> extensions_;
    std::string modulefile_;
    std::string alias_;
};

}  // namespace blocksmith::engine
