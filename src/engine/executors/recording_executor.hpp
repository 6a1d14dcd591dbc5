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

    void begin_step(const Value& step) override;
    Outcome perform(const Value& action, const Environment& environment) override;
    std::optional<Value> look(const Value& query, const Environment& environment) override;
    bool stops_at_errors() const override { return false; }

private:
    bool is_settled(const std::string& path) const;

    const Job& job_;
    Layout layout_;
    Notify notify_;
    Value announced_;
    std::optional<sources::Locator> locator_;
};

}  // namespace blocksmith::engine
