#include "engine/steps/journal.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::engine {

void Journal::begin_step(Dict step) {
    step_ = std::move(step);
    step_is_listed_ = false;
}

void Journal::add_action(Value action) {
    if (!step_is_listed_) steps_.emplace_back(step_).set("actions", List());
    step_is_listed_ = true;
    steps_.back().as_dict().find("actions")->push(std::move(action));
}

void Journal::decide(const std::string& subject, const Value& value, const std::string& why, const std::string& source,
                     const std::string& by) {
    Dict decision{{"subject", subject},
                  {"value", value},
                  {"why", why},
                  {"source", source.empty() ? by : source},
                  {"by", by},
                  {"extension", step_["extension"]},
                  {"component", step_["component"]}};
    if (seen_.insert(to_json(decision)).second) decisions_.emplace_back(std::move(decision));
}

void Journal::report(Severity severity, const std::string& id, const std::string& message, const List& path) {
    add_finding({severity, id, message, {}}, path);
}

void Journal::report(const Findings& findings) {
    for (const Finding& finding : findings) add_finding(finding, {});
}

void Journal::add_finding(Finding finding, const List& path) {
    if (!seen_.insert(finding.render() + to_json(path)).second) return;
    finding = with_waivers(std::move(finding), waived_);
    if (finding.severity == Severity::error && !error_)
        error_ = Error::failure(finding.message + " [" + finding.id + "]");
    findings_.push_back(to_value(finding));
    findings_.back().set("path", path);
    if (on_finding_) on_finding_(findings_.back());
}

}  // namespace blocksmith::engine
