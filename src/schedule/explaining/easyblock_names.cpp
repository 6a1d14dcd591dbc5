#include "schedule/explaining/easyblock_names.hpp"

#include "plugins/easybuild_easyblocks.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::schedule {

plugins::Catalog easyblock_outlines(const WorkerSetup& worker_setup, const Listener& listen) {
    const Settings& settings = worker_setup.settings;
    plugins::Registry shipped;
    const auto add = [&](const std::string& file) { return shipped.add_outline(file); };
    if (!settings.has(setting::include_easyblocks) && engine::hook_plugins(settings).empty() &&
        std::ranges::all_of(glob_paths(worker_setup.installation.plugins(), "*.so"), add))
        return std::move(shipped.catalog);
    return Worker(worker_setup).plugins(listen).catalog();
}

Strings EasyblockNames::operator()(const std::string& easyblock, const std::string& software,
                                   const std::string& version) {
    if (!catalog_ && !failure_) failure_ = catch_error([&] { catalog_ = easyblock_outlines(worker_setup_, listen_); });
    if (failure_) throw Error(*failure_);
    Strings names;
    // An easyblock that is missing or ambiguous is reported when the recipe is planned; `show` needs none.
    catch_error([&] {
        const plugins::Catalog& catalog = catalog_.value();
        const plugins::Block* chosen =
            easyblock.empty() ? catalog.for_software(software, version) : &catalog.named(easyblock, version);
        for (const plugins::Block* block : chosen ? catalog.lineage(*chosen, version) : plugins::Lineage()) {
            names.push_back(block->name);
            append(names, block->aliases);
        }
    });
    return names.empty() ? in_easybuild(easyblock, software) : names;
}

Strings EasyblockNames::in_easybuild(const std::string& easyblock, const std::string& software) const {
    const auto& known = plugins::EasyBuildEasyblocks::of(worker_setup_.installation);
    const std::string own = !easyblock.empty()                   ? known.name_of_class(easyblock)
                            : contains(known.software, software) ? software
                                                                 : "";
    if (own.empty()) return {};
    Strings names{own};
    if (contains(known.software, own)) names.insert(names.begin(), plugins::easybuild_class_name(own));
    for (const auto& [generic, heirs] : known.extended_by) {
        if (contains(heirs, own)) names.push_back(generic);
    }
    return names;
}

}  // namespace blocksmith::schedule
