#pragma once

#include "resolve/package.hpp"

namespace blocksmith::resolve {

/// What `show` prints. Templates are expanded as far as they are known before a build.
struct Summary {
    struct Extension {
        std::string name;
        std::optional<std::string> version;
        BLOCKSMITH_FIELDS(name, version)
    };

    std::string file, module;
    std::optional<std::string> easyblock;
    std::string toolchain;
    Strings dependencies, builddependencies, sources, patches;
    std::vector<Extension> extensions;
    Findings findings;
    Dict parameters;
    Strings variables;  ///< of the environment, which the recipe read
    BLOCKSMITH_FIELDS(file, module, easyblock, toolchain, dependencies, builddependencies, sources, patches, extensions,
                      findings, sparse(variables))
};

Summary summary_of(Package package);
/// With the parameters, which encode() would copy: they are most of it.
Value with_parameters(Summary summary);

}  // namespace blocksmith::resolve
