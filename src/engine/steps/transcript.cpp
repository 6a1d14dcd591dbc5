#include "engine/steps/transcript.hpp"

#include <blocksmith/json.hpp>

#include <utility>

namespace blocksmith::engine {

void Transcript::begin_step(StepName name, StepPlace place) {
    step_ = {name, std::move(place)};
    step_is_listed_ = false;
}

Action& Transcript::add_action(Action action) {
    if (!step_is_listed_) steps_.push_back(step_);
    step_is_listed_ = true;
    return steps_.back().actions.emplace_back(std::move(action));
}

std::vector<PlannedStep> Transcript::take_steps() {
    step_is_listed_ = false;
    return std::exchange(steps_, {});
}

void Transcript::decide(const std::string& subject, const Value& value, const std::string& why,
                        const std::string& source, const std::string& by) {
    const StepPlace& place = step_.place;
    const std::string& origin = source.empty() ? by : source;
    if (decided_.emplace(place.extension, place.component, subject, to_json(value), why, origin, by).second)
        decisions_.push_back({subject, value, why, origin, by, place.extension, place.component});
}

void Transcript::add_finding(Finding finding, const List& path) {
    if (!seen_.insert(finding.render() + to_json(path)).second) return;
    finding = with_waivers(std::move(finding), waived_);
    if (finding.severity == Severity::error && !error_)
        error_ = Error::failure(finding.message + " [" + finding.id + "]");
    findings_.push_back({std::move(finding), path});
    if (notify_) notify_(event::Found{findings_.back()});
}

}  // namespace blocksmith::engine
