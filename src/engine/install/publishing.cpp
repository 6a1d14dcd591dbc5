#include "engine/install/publishing.hpp"

#include "lmod/cache.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/module_tree.hpp"
#include "resolve/naming.hpp"
#include "store/lock.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "system/files.hpp"

#include <sys/stat.h>

namespace blocksmith::engine {
namespace {

/// The folder of the modulefile, and that of its class.
Strings folders_of(const store::Place& place) {
    Strings folders{parent_path(place.module_file)};
    if (!place.class_link.empty()) folders.push_back(parent_path(place.class_link));
    return folders;
}

// All versions of a name share their .modulerc and their default.
store::Lock lock_family(const store::Place& place, const std::string& module) {
    const std::string name = "modules@" + replace_all(parent_path(module), "/", "@") + ".lock";
    return store::Lock::take(join_path(store::state_dir(place.software_path), name), [](const std::string&) {});
}

void replace_link(const std::string& path, const std::string& target) {
    if (path_exists(path) && !is_symlink(path)) throw Error::failure(path + " is in the way: it is not a link");
    store::put_link(path, target);
}

// EasyBuild's way, and Lmod ranks this link above every .modulerc.
void make_default(const Job& job, const store::Place& place) {
    const std::string name =
        base_name(resolve::ModuleTree({job.settings.all_modules_path()}).file_of(job.package.module));
    const store::Lock lock = lock_family(place, job.package.module);
    for (const std::string& folder : folders_of(place)) {
        if (is_file(join_path(folder, name))) replace_link(join_path(folder, "default"), name);
    }
}

}  // namespace

bool is_published(const Job& job) {
    return resolve::ModuleTree({job.settings.all_modules_path()}).exists(job.package.module);
}

void publish_names(const Job& job, const store::Place& place, const std::string& alias) {
    // EasyBuild finds the way to a level only if its folder exists.
    for (const std::string& level : job.package.placement.opened_levels)
        make_directories(join_path(job.settings.all_modules_path(), level));
    // A wrapper may have become a real module, and Lmod would go on following the alias.
    const std::string rc_file = lmod::modulerc_in(parent_path(place.module_file));
    if (!alias.empty() || !lmod::alias_target(rc_file, job.package.short_name()).empty())
        set_module_alias(place, job.package.module, job.package.short_name(), alias);
    if (job.settings[setting::set_default_module]) make_default(job, place);
}

void set_module_alias(const store::Place& place, const std::string& module, const std::string& short_name,
                      const std::string& target) {
    const store::Lock lock = lock_family(place, module);
    const std::string rc_file = lmod::modulerc_in(parent_path(place.module_file));
    make_directories(parent_path(rc_file));
    const mode_t old_mode = store::status_of(rc_file).st_mode;
    lmod::set_alias(rc_file, short_name, target);
    // It has the aliases of other versions too, which this run's umask must not hide.
    if (old_mode != 0) chmod(rc_file.c_str(), old_mode);
    if (is_file(rc_file)) store::make_loadable(rc_file);
    for (const std::string& folder : folders_of(place)) {
        const std::string link = join_path(folder, base_name(rc_file)), chosen = join_path(folder, "default");
        if (!path_exists(link) && is_file(rc_file)) replace_link(link, rc_file);
        if (is_symlink(link) && !is_file(link)) remove_tree(link);
        if (target.empty()) continue;
        // Each would win over the alias.
        remove_tree(join_path(folder, base_name(place.module_file)));
        if (base_name(module) == "default" && is_symlink(chosen)) remove_tree(chosen);
    }
}

void refresh_module_cache(const Settings& settings, const Environment& environment) {
    if (!settings[setting::update_modules_tool_cache]) return;
    lmod::drop_user_cache(environment);
    if (!settings.has(setting::module_cache_dir)) return;
    const std::string own = settings.all_modules_path();
    const resolve::Scheme scheme = resolve::scheme_named(settings[setting::module_naming_scheme]);
    const bool is_flat = scheme == resolve::Scheme::flat ||
                         (scheme == resolve::Scheme::site && !is_directory(join_path(own, resolve::core_level)));
    // The cache serves the site's other trees too. Lmod finds the levels from Core by itself.
    Strings trees = split(value_of(environment, "MODULEPATH"), ':');
    std::erase_if(trees, [&](const std::string& tree) { return tree.empty() || is_within(absolute_path(tree), own); });
    trees.insert(trees.begin(), is_flat ? own : join_path(own, resolve::core_level));
    lmod::write_system_cache(settings[setting::module_cache_dir], trees, environment);
}

}  // namespace blocksmith::engine
