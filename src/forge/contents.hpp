#pragma once

#include "forge/repository.hpp"
#include "settings/installation.hpp"

// What the files of a repository are to us, and how they take the place of a site's own.

namespace blocksmith::forge {

enum class Role { recipe, hook, easyblock, other };

/// `file` is relative to `folder`, and need not exist.
Role role_of(const std::string& folder, const std::string& file);

/// Absolute paths, in the tree's order.
Strings recipes_in(const Tree& tree);
/// The recipes that the revision adds or edits, and those beside an edited file that they use, such as a patch.
Strings edited_recipes(const Revision& revision);
/// The plugins and Python easyblocks of its head or base that are edited, or include an edited file.
Strings edited_easyblocks(const Revision& revision, const Tree& tree);
bool edits_hooks(const Revision& revision);
/// Edited files that are none of these.
Strings unused_files(const Revision& revision);

/// `settings` with the recipes, hooks and easyblocks of `tree`, the revision's head or base. Recipes come first on the
/// robot path. An edited hook or plugin replaces the site's file of that name; another is added unless the site or
/// Blocksmith has one of that name.
Settings with_tree(Settings settings, const Installation& installation, const Revision& revision, const Tree& tree);
/// The same for the edited easyblocks alone.
Settings with_edited_easyblocks(Settings settings, const Revision& revision, const Tree& tree);

/// Where a file of the head is in the base; a file from elsewhere stays as it is. Nothing if the revision adds it.
std::optional<std::string> in_base(const Revision& revision, const std::string& path);

}  // namespace blocksmith::forge
