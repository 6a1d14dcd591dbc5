#pragma once

#include "resolve/package.hpp"

#include <map>

namespace blocksmith::resolve {

/// The files of --external-modules-metadata, in EasyBuild's format: a [module] heading, then name, version and prefix.
class ExternalModules {
public:
    /// Each is a file or a shell pattern; a later file wins. Throws an input error with the place.
    explicit ExternalModules(const Strings& patterns);

    /// What the module's own heading lacks comes from the heading without a version.
    ExternalMetadata metadata_of(const std::string& module) const;

private:
    void read(const std::string& file);

    std::map<std::string, ExternalMetadata> modules_;
};

}  // namespace blocksmith::resolve
