#include "engine/install/module_cache.hpp"

#include "lmod/cache.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

void refresh_module_cache(const Settings& settings, const Environment& environment) {
    if (!settings.flag("update-modules-tool-cache")) return;
    lmod::drop_user_cache(environment);
    if (!settings.flag("module-cache-dir")) return;
    const std::string own = settings.all_modules_path();
    const bool is_flat = resolve::scheme_named(settings.text("module-naming-scheme")) == resolve::Scheme::flat;
    // The cache serves the site's other trees too. Lmod finds the levels from Core by itself.
    Strings trees = split(value_of(environment, "MODULEPATH"), ':');
    std::erase_if(trees, [&](const std::string& tree) { return tree.empty() || is_within(absolute_path(tree), own); });
    trees.insert(trees.begin(), is_flat ? own : join_path(own, resolve::core_level));
    lmod::write_system_cache(settings.text("module-cache-dir"), trees, environment);
}

}  // namespace blocksmith::engine
