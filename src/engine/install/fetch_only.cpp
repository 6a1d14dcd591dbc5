#include "engine/install/fetch_only.hpp"

#include "engine/actions/fetching.hpp"
#include "engine/executors/step_limit.hpp"
#include "engine/install/downloads.hpp"
#include "engine/install/handover.hpp"
#include "recipe/children.hpp"
#include "system/finding.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::engine {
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
    notify(event::Found{{{Severity::warning, id, message}}});
}

// An extension or component that cannot be planned has named no file.
std::optional<Error> part_left_out(const Value& plan) {
    static const Strings causes = {"missing-easyblock", "missing-parameter", "wrong-type"};
    for (const Value& finding : plan["findings"].items()) {
        if (finding["severity"] == "error" && contains(causes, finding["id"].as_text()))
            return Error::failure("not all files are known: " + finding["message"].as_text());
    }
    return std::nullopt;
}

/// `part` is such as "extension numpy". The default easyblock is tried first, since it may know where to look.
void stand_in_for_part(resolve::Package& package, const std::string& part) {
    Dict& parameters = package.recipe.parameters;
    const bool is_extension = part.starts_with("extension ");
    const char* list = is_extension ? "exts_list" : "components";
    const auto children = is_extension ? recipe::extensions_of(parameters, package.templates)
                                       : recipe::components_of(parameters, package.templates);
    List items = parameters[list].items();
    for (std::size_t index = 0; index < std::min(children.size(), items.size()); ++index) {
        if (children[index].name != part.substr(part.find(' ') + 1)) continue;
        if (items[index]["easyblock"].truthy()) {
            items[index].as_dict().erase("easyblock");
        } else {
            items[index].set("easyblock", "Tarball");
        }
    }
    parameters.set(list, items);
}

/// What the recipe itself names can be fetched without its easyblocks: generic ones stand in for those that we lack.
Value plan_with_stand_ins(Job job, const Resources& resources, const Notify& notify) {
    constexpr int rounds = 3;  // the package's easyblock, those that its parts name, and their default
    job.settings.assign(setting::fallback_to_easybuild, "false", "fetch");
    Value plan = plan_package(job, resources, notify);
    Strings lacking;
    for (int round = 0; round < rounds && plan["lacking"].truthy(); ++round) {
        for (const Value& lack : plan["lacking"].items()) {
            if (lack["needed_by"].is_text()) {
                stand_in_for_part(job.package, lack["needed_by"].as_text());
            } else {
                Dict& parameters = job.package.recipe.parameters;
                parameters.set("easyblock", recipe::core::components(parameters).truthy() ? "Bundle" : "Tarball");
            }
            if (!contains(lacking, lack["easyblock"].as_text())) lacking.push_back(lack["easyblock"].as_text());
        }
        plan = plan_package(job, resources, notify);
    }
    if (!lacking.empty()) {
        warn(notify, "missing-easyblock",
             "Blocksmith lacks " + join(lacking, ", ") + ", so it fetches only the files that the recipe names");
    }
    return plan;
}

}  // namespace

bool lacks_files(const Job& job, const Value& plan) {
    const List actions = fetch_actions(plan);
    const sources::Places places = places_of(job);
    return std::any_of(actions.begin(), actions.end(),
                       [&](const Value& action) { return !sources::locate(source_of(action), places); });
}

List fetch_steps(const Job& job, const Resources& resources, const Notify& notify) {
    const Value plan = plan_with_stand_ins(job, resources, notify);
    require_all_names(plan);
    if (const std::optional<Error> failure = part_left_out(plan)) throw Error(*failure);
    List steps = plan["steps"].items();
    std::erase_if(steps, [](const Value& step) { return step["name"] != "fetch"; });
    return steps;
}

Value fetch_files(const Job& job, const Resources& resources, const Notify& notify, bool only_missing) {
    const Value plan = plan_with_stand_ins(job, resources, notify);
    require_all_names(plan);
    notify(event::At{"in the step fetch", "fetch"});
    notify(event::Step{"fetch"});
    StepLimit limit(job.settings);
    limit.begin(StepName::fetch);
    const List actions = fetch_actions(plan);
    std::int64_t downloaded = 0;
    std::optional<Error> failure = part_left_out(plan);
    for (const Value& action : actions) {
        if (only_missing && sources::locate(source_of(action), places_of(job))) continue;
        const auto problem = catch_error([&] {
            const sources::Obtained file =
                obtain_file(job, decode<action::Fetch>(action), resources.environment(), [&](const Event& event) {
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
    for (const Value& finding : plan["findings"].items()) {
        if (!failure && finding["id"] == "no-checksum" && finding["severity"] == "error")
            failure = Error::failure(finding["message"].as_text()).with_suggestion("inject-checksums adds it");
    }
    if (failure) throw Error(*failure);
    if (!only_missing) run_downloads(job, resources, notify);
    return Dict{{"files", actions.size()}, {"downloaded", downloaded}};
}

}  // namespace blocksmith::engine
