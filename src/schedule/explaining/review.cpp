#include "schedule/explaining/review.hpp"

#include "system/signals.hpp"

namespace blocksmith::schedule {

Finding placed(const Value& value, const resolve::Package& package) {
    Finding finding = finding_from_value(value);
    if (!finding.position.file.empty()) return finding;
    finding.position =
        value["path"].truthy() ? package.recipe.position_of(value["path"].as_list()) : Position{package.recipe.file};
    return finding;
}

Finding as_finding(const Error& error, const std::string& id, const std::string& file) {
    Strings parts = error.context;
    parts.insert(parts.begin(), error.message);
    if (!error.suggestion.empty()) parts.push_back(error.suggestion);
    return {Severity::error, id, join(parts, "; "), error.position.file.empty() ? Position{file} : error.position};
}

Findings all_findings(const Review& review) {
    Findings findings = review.findings;
    const char* id = review.crashed                       ? "easyblock-failed"
                     : review.plan["easyblocks"].truthy() ? "invalid-recipe"
                                                          : "missing-easyblock";
    if (review.error) findings.push_back(as_finding(*review.error, id, ""));
    return findings;
}

Review review(Worker& worker, const char* kind, const engine::Job& job, const Listener& listen) {
    const resolve::Package& package = job.package;
    Review review;
    const Strings waived = job.settings[setting::waive];
    for (const Findings* group : {&package.recipe.findings, &package.findings}) {
        for (const Finding& finding : *group) review.findings.push_back(with_waivers(finding, waived));
    }
    if (std::string_view(kind) == "explain" && job.settings[setting::resume]) {
        review.findings.push_back({Severity::note,
                                   "ignored-setting",
                                   "--resume has no effect on a plan, which shows the build from its start",
                                   {}});
    }
    review.blames_input = has_error(review.findings);

    review.error = catch_error([&] { review.plan = worker.request(kind, job, listen); });
    throw_if_interrupted();
    if (review.error && !worker.has_crashed() && review.error->position.file != package.recipe.file)
        throw Error(*review.error);
    for (const Value& value : review.plan["findings"].items()) {
        const Finding& finding = review.findings.emplace_back(placed(value, package));
        review.blames_input = review.blames_input || (finding.severity == Severity::error && value["path"].truthy());
    }
    if (!review.plan["error"].is_none()) review.error = error_from_value(review.plan["error"]);
    if (review.error) {
        review.crashed = review.error->status != ExitStatus::bad_input;
        review.blames_input = review.blames_input || !review.crashed;
        if (review.error->position.file.empty()) {
            const bool lacks_easyblock = !review.crashed && !review.plan["easyblocks"].truthy();
            review.error->position =
                lacks_easyblock ? package.recipe.position_of({"easyblock"}) : Position{package.recipe.file};
        }
    }
    List findings;
    for (const Finding& finding : review.findings) findings.push_back(to_value(finding));
    review.plan.set("findings", findings);
    return review;
}

}  // namespace blocksmith::schedule
