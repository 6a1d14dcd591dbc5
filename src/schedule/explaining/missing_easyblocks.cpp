#include "schedule/explaining/missing_easyblocks.hpp"

#include "plugins/missing_easyblock.hpp"
#include "system/wording.hpp"

#include <algorithm>

namespace blocksmith::schedule {

void MissingEasyblocks::add(const std::string& module, const std::vector<engine::MissingEasyblock>& lacks) {
    size_ += lacks.size();
    std::map<std::string, Strings> parts;
    for (const auto& lack : lacks) parts[lack.easyblock].push_back(lack.needed_by.value_or(""));
    for (const auto& [easyblock, children] : parts) {
        users_[easyblock].push_back(children[0].empty() ? module
                                                        : join_words({module, "(" + first_few(children, 1) + ")"}));
    }
}

Error MissingEasyblocks::error() const {
    Error error = Error::input("the plan needs " +
                               (users_.size() == 1 ? "an easyblock" : std::to_string(users_.size()) + " easyblocks") +
                               " that Blocksmith lacks");
    for (const auto& [easyblock, users] : users_) error.context.push_back(easyblock + ": " + join(users, ", "));
    return std::move(error).with_suggestion(
        "--fallback-to-easybuild lets EasyBuild build those packages; --include-easyblocks adds plugins of your own");
}

Findings find_lacking(const plan::Plan& plan, const Settings& settings,
                      const std::function<plugins::Catalog()>& load_catalog) {
    if (std::ranges::none_of(plan.nodes, &plan::Node::build)) return {};
    const plugins::Catalog catalog = load_catalog();
    const Dict python = plugins::python_easyblocks(settings[setting::include_easyblocks]);
    MissingEasyblocks lacking;
    for (const plan::Node& node : plan.nodes) {
        if (!node.build) continue;
        const resolve::Package& package = *node.package;
        const plugins::Wanted wanted{recipe::core::easyblock(package.recipe.parameters).text_or(), package.name,
                                     package.version, ""};
        if (const auto lack = lack_of(wanted, catalog, python)) lacking.add(node.module, {{lack->easyblock}});
    }
    if (lacking.size() == 0) return {};
    const Error error = lacking.error();
    const std::string list = error.message + "\n  " + join(error.context, "\n  ") + "\n  ";
    if (settings[setting::fallback_to_easybuild])
        return {{Severity::note, "handed-over", list + "those packages go to EasyBuild"}};
    return {with_waivers({Severity::warning, "missing-easyblock", list + error.suggestion}, settings[setting::waive])};
}

}  // namespace blocksmith::schedule
