#include "build/fetch_only.hpp"

#include "build/fetching.hpp"
#include "build/install.hpp"
#include "build/step_limit.hpp"
#include "system/finding.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::build {
namespace {

List fetch_actions(const Value& plan) {
    List actions;
    for (const Value& step : plan["steps"].items()) {
        for (const Value& action : step["actions"].items()) {
            if (action["kind"] == "fetch") actions.push_back(action);
        }
    }
    return actions;
}

// A plan that broke off earlier may not name all files. What is wrong with its later steps is no obstacle.
void require_all_names(const Value& plan) {
    const List& steps = plan["steps"].items();
    if (std::any_of(steps.begin(), steps.end(), [](const Value& step) { return step["name"] == "extract"; })) return;
    if (!plan["error"].is_none()) throw error_from_value(plan["error"]);
    for (const Value& finding : plan["findings"].items()) {
        if (finding["severity"] == "error") throw Error::failure(finding["message"].as_text());
    }
}

void warn(const Notify& notify, const std::string& id, const std::string& message) {
    notify(Dict{{"event", "finding"}, {"finding", to_value(Finding{Severity::warning, id, message, {}})}});
}

}  // namespace

bool lacks_files(const Job& job, const Value& plan) {
    const List actions = fetch_actions(plan);
    const sources::Places places = places_of(job);
    return std::any_of(actions.begin(), actions.end(),
                       [&](const Value& action) { return !sources::locate(source_of(action), places); });
}

Value fetch_files(const Job& job, const Resources& resources, const Notify& notify, bool only_missing) {
    const Value plan = explain_package(job, resources, notify);
    require_all_names(plan);
    notify(Dict{{"event", "at"}, {"step", "fetch"}, {"place", "in the step fetch"}});
    notify(Dict{{"event", "step"}, {"step", "fetch"}});
    StepLimit limit(job.settings);
    limit.begin("fetch");
    const List actions = fetch_actions(plan);
    std::int64_t downloaded = 0;
    std::optional<Error> failure;
    for (const Value& action : actions) {
        if (only_missing && sources::locate(source_of(action), places_of(job))) continue;
        const auto problem = catch_error([&] {
            const sources::Obtained file = obtain_file(job, action, resources.environment(), [&](const Value& event) {
                limit.check();
                notify(event);
            });
            if (!file.url.empty()) ++downloaded;
            for (const std::string& warning : file.warnings) warn(notify, "source-warning", warning);
        });
        throw_if_interrupted();
        if (problem && failure) failure->context.push_back("also:    " + problem->message);
        if (problem && !failure) failure = problem;
    }
    if (failure) throw Error(*failure);
    return Dict{{"files", actions.size()}, {"downloaded", downloaded}};
}

}  // namespace blocksmith::build
