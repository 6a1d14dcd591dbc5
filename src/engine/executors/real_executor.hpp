#pragma once

#include "engine/executors/core_reservation.hpp"
#include "engine/executors/shell.hpp"
#include "engine/executors/step_limit.hpp"
#include "store/transaction.hpp"

namespace blocksmith::engine {

/// Carries actions out.
class RealExecutor final : public Executor {
public:
    RealExecutor(const Job& job, const Layout& layout, const Resources& resources, store::Transaction& transaction,
                 Environment clean, Notify notify);

    void begin_step(const StepStart& step) override;
    Outcome perform(const Action& action, const Environment& environment) override;
    std::optional<Value> look(const Look& look, const Environment& environment) override {
        return look_at_system(look, environment);
    }
    bool stops_at_errors() const override { return true; }
    /// From now on it runs only that share of each suite.
    void run_only(suites::Part part) { part_ = std::move(part); }

private:
    Shell::Result run_reserved(const std::string& command, const action::ShellCommand& shell,
                               const CoreReservation& reservation, const suites::Watch& watch = {});
    suites::Policy policy_for(const action::Test& test) const;
    void run(const Action& action, const Environment& environment, Outcome& outcome);
    void test(const Action& action, const Environment& environment, Outcome& outcome);
    void act(const Action& action, const Environment& environment, Outcome& outcome);
    sources::Obtained fetch(const action::Fetch& wanted);
    void patch(const action::Patch& patch, const Environment& environment);
    /// `environment` has what hooks have set for it.
    Environment load_modules(const action::LoadModules& load, Environment environment) const;

    const Job& job_;
    const Layout& layout_;
    const Resources& resources_;
    store::Transaction& transaction_;
    Environment clean_;
    Notify notify_;
    Shell shell_;
    StepLimit limit_;
    bool has_secrets_;
    suites::Part part_;
    std::string step_label_;
    bool step_is_announced_ = false;
};

}  // namespace blocksmith::engine
