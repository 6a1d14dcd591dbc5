#pragma once

#include "tree/deprecating.hpp"
#include "tree/removal.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// Completes or undoes what killed runs left in the install tree, and tells of it. With --preview it does nothing.
void recover_tree(const Invocation& invocation);

/// As tree::plan_removals(). Where all that is needed is to be kept, every modulefile must be readable.
tree::RemovalPlan plan_uninstall(const tree::Inventory& inventory, const std::vector<const tree::Install*>& chosen,
                                 tree::IfNeeded if_needed, const Settings& settings);

// Each stops between two modules if it is interrupted, and refreshes Lmod's cache at the end.
void uninstall(const Invocation& invocation, const std::vector<tree::Removal>& removals);
/// Without a `deprecation`, it takes the notices away.
void deprecate(const Invocation& invocation, const std::vector<const tree::Install*>& installs,
               const std::optional<store::Deprecation>& deprecation);

}  // namespace blocksmith::workflow
