#include "engine/steps/extending.hpp"

#include "engine/steps/sanity.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {

bool is_installed_already(Runner& runner, Unit& extension, const std::optional<Installed>& installed) {
    Session& session = extension.session;
    runner.begin(extension, "extensions");
    // The filter alone would also pass for another version, or for a dependency's copy.
    const auto is_it = [&](const recipe::Child& each) {
        return each.name == extension.name && each.version == extension.version;
    };
    if (!installed || std::none_of(installed->extensions.begin(), installed->extensions.end(), is_it)) {
        session.journal.decide("extension", "installed", "the install lacks this version", "", "engine");
        return false;
    }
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
    if (passes) session.journal.decide("extension", "skipped", "its exts_filter passes", "", "engine");
    return passes;
}

void keep_variables(List& actions) {
    std::erase_if(actions, [](const Value& action) { return !action["kind"].as_text().ends_with("_variable"); });
}

void keep_repeatable_or_new(List& actions, std::size_t commands_done) {
    List kept;
    std::size_t commands = 0;
    for (Value& action : actions) {
        const bool is_new = action["kind"] == "run" && action["by"] == "recipe" && ++commands > commands_done;
        if (is_new || action["kind"] == "fix_shebang" || action["if_needed"].truthy())
            kept.push_back(std::move(action));
    }
    actions = std::move(kept);
}

}  // namespace blocksmith::engine
