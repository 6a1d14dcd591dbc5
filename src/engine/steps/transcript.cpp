#include "engine/steps/transcript.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::engine {

void Transcript::begin_step(StepName name, StepPlace place) {
    step_ = {name, std::move(place)};
    step_is_listed_ = false;
}

void Transcript::add_action(Action action) {
    if (!step_is_listed_) steps_.push_back(step_);
    step_is_listed_ = true;
    steps_.back().actions.push_back(std::move(action));
}

void Transcript::decide(const std::string& subject, const Value& value, const std::string& why,
                        const std::string& source, const std::string& by) {
    PlanDecision decision{
        subject, value, why, source.empty() ? by : source, by, step_.place.extension, step_.place.component};
    if (seen_.insert(to_json(encode(decision))).second) decisions_.emplace_back(std::move(decision));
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
