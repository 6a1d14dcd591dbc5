#include "engine/steps/extending.hpp"

#include "engine/steps/sanity.hpp"

#include <algorithm>

namespace blocksmith::engine {

bool is_installed_already(Runner& runner, Unit& extension, const std::optional<Installed>& installed) {
    Session& session = extension.session;
    runner.begin(extension, StepName::extensions);
    // The filter alone would also pass for another version, or for a dependency's copy.
    const auto is_it = [&](const recipe::Child& each) {
        return each.name == extension.name && each.version == extension.version;
    };
    if (!installed || std::ranges::none_of(installed->extensions, is_it)) {
        session.transcript.decide("extension", "installed", "the install lacks this version");
        return false;
    }
    Actions filters;
    add_recipe_checks(extension, filters);
    std::erase_if(filters, [](const Action& action) { return action.id != "exts_filter"; });
    for (std::size_t index = 0; index < filters.size(); ++index) {
        Action& filter = filters[index];
        filter.id += "-" + std::to_string(index + 1);
        filter.why = "the extension is skipped if this succeeds";
        filter.may_fail = true;
        filter.shell()->directory = session.layout.work_dir;
    }
    runner.perform(extension, filters);
    const bool passes = !filters.empty() && std::ranges::all_of(session.results, [](const auto& ran) {
        return ran.second && ran.second->exit_code == 0;
    });
    if (filters.empty()) session.transcript.decide("extension", "installed", "it has no exts_filter");
    if (passes) session.transcript.decide("extension", "skipped", "its exts_filter passes");
    return passes;
}

void keep_repeatable_or_new(Actions& actions, std::size_t commands_done) {
    Actions kept;
    std::size_t commands = 0;
    for (Action& action : actions) {
        const bool is_new = action.is<action::Run>() && action.by == "recipe" && ++commands > commands_done;
        const auto* link = action.as<action::Symlink>();
        if (is_new || action.is<action::FixShebang>() || (link && link->if_needed)) kept.push_back(std::move(action));
    }
    actions = std::move(kept);
}

}  // namespace blocksmith::engine
