#include "schedule/explaining/review.hpp"

#include "system/signals.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::schedule {

Finding placed(const engine::PlanFinding& found, const resolve::Package& package) {
    Finding finding = found.finding;
    if (finding.position.file.empty())
        finding.position = found.path.empty() ? Position{package.recipe.file} : package.recipe.position_of(found.path);
    return finding;
}

Finding as_finding(const Error& error, const std::string& id, const std::string& file) {
    Strings parts = error.context;
    parts.insert(parts.begin(), error.message);
    if (!error.suggestion.empty()) parts.push_back(error.suggestion);
    return {Severity::error, id, join(parts, "; "), error.position.file.empty() ? Position{file} : error.position};
}

std::string json_line(const Review& review) {
    const Value plan = encode(review.plan);
    std::string line;
    for (const auto& [key, value] : plan.as_dict()) {
        line.append(line.empty() ? "{" : ",").append(to_json(key)).append(":");
        line += key == "steps" ? std::string_view(review.steps_json) : to_json(value);
    }
    line += "}\n";
    return line;
}

Findings all_findings(const Review& review) {
    Findings findings = review.plan.findings;
    const char* id = review.crashed                    ? "easyblock-failed"
                     : !review.plan.easyblocks.empty() ? "invalid-recipe"
                                                       : "missing-easyblock";
    if (review.error) findings.push_back(as_finding(*review.error, id, ""));
    return findings;
}

Review review(Worker& worker, Purpose purpose, const engine::Job& job, const Listener& listen) {
    const resolve::Package& package = job.package;
    engine::PackagePlan reply;
    const auto failure =
        catch_unless_interrupted([&] { reply = worker.ask(engine::request::Plan{purpose}, job, listen); });
    if (failure && !worker.has_crashed() && failure->position.file != package.recipe.file) throw Error(*failure);
    Review review{.plan = std::move(reply.explanation),
                  .error = failure ? failure : reply.error,
                  .missing_easyblocks = std::move(reply.missing_easyblocks),
                  .lacks_files = reply.lacks_files,
                  .steps_json = std::move(reply.steps_json)};

    Findings& findings = review.plan.findings;
    const Strings waived = job.settings[setting::waive];
    for (const Findings* group : {&package.recipe.findings, &package.findings}) {
        for (const Finding& finding : *group) findings.push_back(with_waivers(finding, waived));
    }
    if ((purpose == Purpose::explain || purpose == Purpose::print_json) && job.settings[setting::resume]) {
        findings.push_back({Severity::note, "ignored-setting",
                            "--resume has no effect on a plan, which shows the build from its start"});
    }
    review.blames_input = has_error(findings);
    for (const engine::PlanFinding& found : reply.findings) {
        findings.push_back(placed(found, package));
        review.blames_input = review.blames_input || (found.finding.severity == Severity::error && !found.path.empty());
    }
    if (review.error) {
        review.crashed = review.error->status != ExitStatus::bad_input;
        review.blames_input = review.blames_input || !review.crashed;
        if (review.error->position.file.empty()) {
            const bool lacks_easyblock = !review.crashed && review.plan.easyblocks.empty();
            review.error->position =
                lacks_easyblock ? package.recipe.position_of({"easyblock"}) : Position{package.recipe.file};
        }
    }
    return review;
}

}  // namespace blocksmith::schedule
