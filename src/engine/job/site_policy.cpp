#include "engine/job/site_policy.hpp"

#include "system/files.hpp"
#include "system/safe_folders.hpp"

namespace blocksmith::engine {
namespace {

// The group's name, then perhaps what to tell those who are not in it.
Strings group_of(const Job& job) {
    const Value& own = recipe::core::group(job.package.recipe.parameters);
    return (own.truthy() ? own : job.settings.value(setting::group)).texts();
}

std::string group_check(const Strings& group) {
    const std::string message = group.size() > 1 ? group[1]
                                                 : "This software is only for members of the group '" + group[0] +
                                                       "'. Ask your support team to join it.";
    return "if mode() == \"load\" and not userInGroup(" + lmod::lua_quote(group[0]) + ") then\n    LmodError(" +
           lmod::lua_quote(message) + ")\nend\n";
}

}  // namespace

store::Access access_for(const Job& job) {
    store::Access access = store::access_of(job.settings);
    if (const Strings group = group_of(job); !group.empty()) access.group = group.front();
    return access;
}

void enter_site(const Job& job) {
    store::use_umask(job.settings);
    store::make_site_folders(job.settings);
    if (const std::string group = access_for(job).group; !group.empty()) store::join_group(group);
}

void make_build_place(const Job& job, const std::string& work_dir) {
    make_safe_folder(parent_path(work_dir), {job.settings.software_path()});
}

void keep_others_out(const Job& job, const Layout& layout, bool has_new_install, bool has_secrets) {
    const store::Access access = access_for(job);
    for (const std::string& folder : {layout.work_dir, layout.build_dir, layout.place.install_dir}) {
        if (has_new_install || folder != layout.place.install_dir) store::close_to_others(folder, access, has_secrets);
    }
}

void apply_site_policy(const Job& job, lmod::Module& module) {
    const Settings& settings = job.settings;
    const Strings filtered = settings[setting::filter_env_vars];
    std::erase_if(module.paths, [&](const lmod::SearchPath& path) { return contains(filtered, path.name); });
    std::erase_if(module.variables, [&](const lmod::Variable& variable) { return contains(filtered, variable.name); });
    if (!settings[setting::module_extensions]) module.extensions.clear();
    const bool unloads = settings[setting::module_depends_on] || settings[setting::recursive_module_unload];
    if (!unloads && recipe::core::module_depends_on(job.package.recipe.parameters) != true)
        module.keeps_dependencies = true;
    if (const Strings group = group_of(job); !group.empty() && !group.front().empty())
        module.lua.insert(module.lua.begin(), group_check(group));
}

}  // namespace blocksmith::engine
