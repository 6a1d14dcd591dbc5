#include "plugins/easybuild_easyblocks.hpp"

#include "document/toml.hpp"
#include "plugins/catalog.hpp"

namespace blocksmith::plugins {

const EasyBuildEasyblocks& EasyBuildEasyblocks::of(const Installation& installation) {
    static const auto known =
        decode<EasyBuildEasyblocks>(to_value(read_toml(installation.data("configs/easybuild_easyblocks.toml")).root));
    return known;
}

std::string EasyBuildEasyblocks::name_of_class(const std::string& easyblock) const {
    for (const std::string& name : software) {
        if (easybuild_class_name(name) == easyblock) return name;
    }
    return contains(generic, easyblock) ? easyblock : "";
}

}  // namespace blocksmith::plugins
