#pragma once

#include "engine/record/lineage.hpp"
#include "plugins/catalog.hpp"
#include "resolve/package.hpp"
#include "settings/settings.hpp"
#include "store/record.hpp"

#include <functional>

namespace blocksmith::engine {

/// The recipe's file as it is now, however it was saved; empty if it cannot be read.
std::string recipe_text_of(const resolve::Package& package);

/// Digests of what an install was made from, for its record.
store::Record::Inputs inputs_of(const resolve::Package& package, const std::string& recipe_text);

/// The digest of each plugin that the settings name, by the name of its file.
Dict site_plugin_digests(const Settings& settings);

/// Empty without Python hooks.
std::string hooks_file_digest(const Settings& settings);

/// What differs between the package and the record of its install. Nothing for an install without a record.
/// `catalog` is called only if the site has plugins, and `hook_digest` only if its Python hooks were edited.
Strings changes_since_install(const resolve::Package& package, const Settings& settings, InstalledBuilds& builds,
                              const std::function<const plugins::Catalog&()>& catalog,
                              const std::function<std::string()>& hook_digest);

}  // namespace blocksmith::engine
