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
    /// `listings` are for sources::Locator.
    RecordingExecutor(const Job& job, Notify notify, sources::Listings* listings = nullptr)
        : job_(job), layout_(layout_of(job)), notify_(std::move(notify)), listings_(listings) {}

    void begin_step(const StepStart& step) override;
    Outcome perform(const Action& action, const Environment& environment) override;
    std::optional<Value> look(const Look& look, const Environment& environment) override;
    bool stops_at_errors() const override { return false; }
    bool needs_environment() const override { return false; }

private:
    bool is_settled(const std::string& path);

    const Job& job_;
    Layout layout_;
    Notify notify_;
    sources::Listings* listings_;
    std::string announced_;
    std::map<std::string, bool> is_installed_;  ///< by prefix
    std::optional<sources::Locator> locator_;
};

}  // namespace blocksmith::engine
