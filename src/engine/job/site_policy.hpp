#pragma once

#include "engine/job/layout.hpp"
#include "lmod/modulefile.hpp"
#include "store/permissions.hpp"

// What a site's settings ask of every install and module.

namespace blocksmith::engine {

/// A recipe's `group` wins over the setting.
store::Access access_for(const Job& job);

/// Gives this process the site's umask and the install's group, and makes the site's folders. Throws if it cannot.
void enter_site(const Job& job);
/// Makes the folder above `work_dir`, unless another user could have prepared it. Other builds prune it while it is
/// empty, so call this again once it holds the lock.
void make_build_place(const Job& job, const std::string& work_dir);

/// Closes the build's folders to those whom the install's access keeps out; the prefix only if it is the new one.
/// With secrets, which may be written anywhere, the group is kept out too.
void keep_others_out(const Job& job, const Layout& layout, bool has_new_install, bool has_secrets);

/// filter-env-vars, module-extensions, module-depends-on, and the check that a user is in the install's group.
void apply_site_policy(const Job& job, lmod::Module& module);

}  // namespace blocksmith::engine
