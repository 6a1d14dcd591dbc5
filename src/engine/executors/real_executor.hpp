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

    void begin_step(const Value& step) override;
    Outcome perform(const Value& action, const Environment& environment) override;
    std::optional<Value> look(const Value& query, const Environment& environment) override;
    bool stops_at_errors() const override { return true; }

private:
    Shell::Result run_reserved(const std::string& command, const Value& action, const CoreReservation& reservation);
    void run(const Value& action, const Environment& environment, Outcome& outcome);
    void test(const Value& action, const Environment& environment, Outcome& outcome);
    void act(const Value& action, const Environment& environment, Outcome& outcome);
    Value fetch(const Value& action);
    std::string extract(const Value& action);
    void patch(const Value& action, const Environment& environment);
    Environment load_modules(const Value& action) const;

    const Job& job_;
    const Layout& layout_;
    const Resources& resources_;
    store::Transaction& transaction_;
    Environment clean_;
    Notify notify_;
    Shell shell_;
    StepLimit limit_;
    bool has_secrets_;
    Value step_;
    bool step_is_announced_ = false;
};

}  // namespace blocksmith::engine
