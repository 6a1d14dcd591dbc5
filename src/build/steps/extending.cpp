#include "build/steps/extending.hpp"

#include "build/steps/sanity.hpp"
#include "store/record.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::build {
namespace {

// The filter passes for any version, but the module would name the recipe's.
void compare_with_record(const Unit& extension) {
    Strings versions;
    const Value record = store::read_record(extension.session.layout.place).value_or(Value());
    for (const Value& each : record["extensions"].items()) {
        if (each["name"] == extension.name) versions.push_back(each["version"].text_or());
    }
    if (versions.empty() || contains(versions, extension.version)) return;
    extension.report(Severity::error, "extension-version-differs",
                     "the install has version " + versions.back() +
                         " and would keep it, although the module would say " + extension.version +
                         "; only --rebuild without --skip replaces it");
}

}  // namespace

bool passes_filter(Runner& runner, Unit& extension) {
    Session& session = extension.session;
    runner.begin(extension, "extensions");
    List filters;
    add_recipe_checks(extension, filters);
    std::erase_if(filters, [](const Value& action) { return action["id"] != "exts_filter"; });
    for (std::size_t index = 0; index < filters.size(); ++index) {
        filters[index].as_dict().update({{"id", "exts_filter-" + std::to_string(index + 1)},
                                         {"may_fail", true},
                                         {"directory", session.layout.work_dir},
                                         {"why", "the extension is skipped if this succeeds"}});
    }
    runner.perform(extension, filters);
    const bool passes = !filters.empty() && std::all_of(session.results.begin(), session.results.end(),
                                                        [](const Entry& ran) { return ran.value["exit_code"] == 0; });
    if (filters.empty()) session.journal.decide("extension", "installed", "it has no exts_filter", "", "engine");
    if (!passes) return false;
    session.journal.decide("extension", "skipped", "its exts_filter passes", "", "engine");
    compare_with_record(extension);
    runner.stop_at_error();
    return true;
}

void keep_variables(List& actions) {
    std::erase_if(actions, [](const Value& action) { return !action["kind"].as_text().ends_with("_variable"); });
}

void keep_repeatable(List& actions) {
    std::erase_if(actions,
                  [](const Value& action) { return action["kind"] != "fix_shebang" && !action["if_needed"].truthy(); });
}

}  // namespace blocksmith::build
