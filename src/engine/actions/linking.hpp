#pragma once

#include "system/environment.hpp"
#include "system/finding.hpp"

namespace blocksmith::engine {

/// What the programs and libraries of an install must do. docs/details/builds.md has the rules.
struct LinkingDemands {
    Strings directories;  ///< under the prefix; users start and link what is directly in them
    bool is_prebuilt = false;
    bool needs_rpath = false;
    bool is_strict = false;  ///< libraries are found without LD_LIBRARY_PATH
    Strings ignored;
    Strings banned;
    Strings required;

    // Known only during the build.
    Strings expected_files;                           ///< by the sanity check
    Strings temporary_directories;                    ///< gone after the build
    std::map<std::string, std::string> dependencies;  ///< the root of each
    Strings override_directories;                     ///< whose libraries the site puts before all others
};

/// Of an `expect_libraries` action.
LinkingDemands linking_demands_of(const Value& action);

/// `environment` has the module loaded. With `whole_install`, files outside `directories` are looked at too.
Findings check_linking(const LinkingDemands& demands, const std::string& install_dir, const Environment& environment,
                       bool whole_install);

}  // namespace blocksmith::engine
