#pragma once

#include "build/runner.hpp"

namespace blocksmith::build {

/// Takes one package through all its steps, with either executor.
class Builder {
public:
    /// `user` is the environment without loaded modules. `notify` is told of each finding.
    Builder(const Job& job, const Resources& resources, Executor& executor, const Environment& user,
            const Notify& notify);

    /// Throws Error if a step fails, or if no easyblock serves the package.
    void run();

    const Session& session() const { return session_; }
    const std::string& modulefile() const { return modulefile_; }
    /// The package's easyblock and those that it extends: [{name, versions, plugin}].
    List easyblocks() const;
    List excluded_tests() { return runner_.testing().excluded(); }

private:
    bool check();
    void build_iteration();
    void build_child(Unit& child, const List& module_actions);
    void post_process();
    void plan_module();
    void try_module();
    void step(Unit& unit, const std::string& name, const Runner::Adjust& adjust = {});
    bool is_skipped(Unit& unit, const std::string& step);
    void enter_start_dir(Unit& unit);
    List module_actions(Unit& unit);
    std::vector<Unit*> units();

    Session session_;
    Runner runner_;
    std::optional<Unit> package_;
    std::string modulefile_;
};

}  // namespace blocksmith::build
