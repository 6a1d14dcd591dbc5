#include "engine/install/module_cache.hpp"

#include "lmod/cache.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

void refresh_module_cache(const Settings& settings, const Environment& environment) {
    if (!settings[setting::update_modules_tool_cache]) return;
    lmod::drop_user_cache(environment);
    if (!settings.has(setting::module_cache_dir)) return;
    const std::string own = settings.all_modules_path();
    const bool is_flat = resolve::scheme_named(settings[setting::module_naming_scheme]) == resolve::Scheme::flat;
    // The cache serves the site's other trees too. Lmod finds the levels from Core by itself.
    Strings trees = split(value_of(environment, "MODULEPATH"), ':');
    std::erase_if(trees, [&](const std::string& tree) { return tree.empty() || is_within(absolute_path(tree), own); });
    trees.insert(trees.begin(), is_flat ? own : join_path(own, resolve::core_level));
    lmod::write_system_cache(settings[setting::module_cache_dir], trees, environment);
}

}  // namespace blocksmith::engine
