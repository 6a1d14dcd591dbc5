#pragma once

#include "engine/executors/executor.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/resources.hpp"
#include "sources/places.hpp"

namespace blocksmith::engine {

/// Changes nothing and runs nothing. It looks only at files that the build would not make, and answers everything
/// else with "unknown".
class RecordingExecutor : public Executor {
public:
    RecordingExecutor(const Job& job, Notify notify) : job_(job), layout_(layout_of(job)), notify_(std::move(notify)) {}

    void begin_step(const StepStart& step) override;
    Outcome perform(const Action& action, const Environment& environment) override;
    std::optional<Value> look(const Look& look, const Environment& environment) override;
    bool stops_at_errors() const override { return false; }

private:
    bool is_settled(const std::string& path) const;

    const Job& job_;
    Layout layout_;
    Notify notify_;
    std::string announced_;
    std::optional<sources::Locator> locator_;
};

}  // namespace blocksmith::engine
