#include "schedule/explaining/easyblock_names.hpp"

#include "document/toml.hpp"

namespace blocksmith::schedule {

Strings EasyblockNames::operator()(const std::string& easyblock, const std::string& software,
                                   const std::string& version) {
    if (!catalog_ && !failure_) {
        failure_ = catch_error(
            [&] { catalog_ = plugins::Catalog::from_value(Worker(worker_setup_).catalog(listen_)["easyblocks"]); });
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
    return names.empty() ? in_easybuild(easyblock, software) : names;
}

Strings EasyblockNames::in_easybuild(const std::string& easyblock, const std::string& software) {
    if (easybuilds_.is_none())
        easybuilds_ = to_value(read_toml(worker_setup_.installation.data("configs/easybuild_easyblocks.toml")).root);
    std::string own = contains(easybuilds_["generic"].texts(), easyblock) ? easyblock : "";
    Strings names;
    for (const Value& name : easybuilds_["software"].items()) {
        if (easyblock.empty() ? name != software : plugins::easybuild_class_name(name.as_text()) != easyblock) continue;
        own = name.as_text();
        names.push_back(plugins::easybuild_class_name(own));
    }
    if (own.empty()) return {};
    names.push_back(own);
    for (const auto& [generic, heirs] : easybuilds_["extended_by"].entries()) {
        if (contains(heirs.texts(), own)) names.push_back(generic);
    }
    return names;
}

}  // namespace blocksmith::schedule
