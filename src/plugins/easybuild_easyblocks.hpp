#pragma once

#include "settings/installation.hpp"

#include <blocksmith/fields.hpp>

namespace blocksmith::plugins {

/// configs/easybuild_easyblocks.toml
struct EasyBuildEasyblocks {
    Strings software;  ///< that has an easyblock of its own
    Strings generic;   ///< those that we lack
    std::vector<std::pair<std::string, Strings>> extended_by;
    std::map<std::string, Strings> lacking_parameters;  ///< by our easyblock; "*" for any
    BLOCKSMITH_FIELDS(software, generic, extended_by, lacking_parameters)

    /// Reads the file once.
    static const EasyBuildEasyblocks& of(const Installation& installation);
    /// As the lists have it: "GCC" for EB_GCC. Empty if EasyBuild has no such class.
    std::string name_of_class(const std::string& easyblock) const;
};

}  // namespace blocksmith::plugins
