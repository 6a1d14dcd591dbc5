#pragma once

#include "resolve/package.hpp"
#include "rules/rules.hpp"

// A job builds what was submitted. The site's rules travel with it; all other files are pinned by their digests.

namespace blocksmith::cluster {

/// By path, or by a rule's id.
using Digests = std::map<std::string, std::string>;

/// The keys that only one has, or whose digests differ.
Strings differences(const Digests& then, const Digests& now);
/// What the files have now. One that is missing is left out.
Digests present_state(const Digests& files);

/// The recipe, and the patches and checksums that lie beside it.
Digests recipe_files(const resolve::Package& package);
/// The site's easyblocks, C++ hooks, toolchain definitions and metadata of external modules.
Digests site_files(const Settings& settings);
/// Each digest covers the patches and scripts that the rule brings.
Digests rule_digests(const rules::Rules& rules);
Digests applied_rules(const resolve::Package& package);

}  // namespace blocksmith::cluster
