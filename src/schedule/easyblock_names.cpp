#include "schedule/easyblock_names.hpp"

namespace blocksmith::schedule {

Strings EasyblockNames::operator()(const std::string& easyblock, const std::string& software,
                                   const std::string& version) {
    if (!catalog_ && !failure_) {
        failure_ = catch_error(
            [&] { catalog_ = plugins::Catalog::from_value(Worker(workplace_).catalog(listen_)["easyblocks"]); });
    }
    if (failure_) throw Error(*failure_);
    Strings names;
    // An easyblock that is missing or ambiguous is reported when the recipe is planned; `show` needs none.
    catch_error([&] {
        const plugins::Catalog& catalog = catalog_.value();
        const plugins::Block* chosen =
            easyblock.empty() ? catalog.for_software(software, version) : &catalog.named(easyblock, version);
        for (const plugins::Block* block : chosen ? catalog.lineage(*chosen, version) : plugins::Lineage()) {
            names.push_back(block->name);
            names.insert(names.end(), block->aliases.begin(), block->aliases.end());
        }
    });
    return names;
}

}  // namespace blocksmith::schedule
