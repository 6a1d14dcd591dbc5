#pragma once

#include <functional>
#include <map>
#include <string>

namespace blocksmith::store {

/// Makes this process and its children see `staging` in place of the folder above an install, with the other versions
/// still there. So a replacement is built at its final path while everyone else uses the old install.
/// The parent is what is replaced, because builds remove their prefix. The process must have no threads.
class PrivateView {
public:
    PrivateView(std::string install_dir, std::string staging)
        : install_dir_(std::move(install_dir)), staging_(std::move(staging)) {}

    /// Returns the cause if mount namespaces are not to be had; otherwise nothing.
    std::string enter();
    /// Once entered: also shows a copy of `folder`, made at `copy`, in its place. What is written to it is not kept.
    void shield(const std::string& folder, const std::string& copy);
    /// Once entered: shows `directory` itself as the install.
    void show(const std::string& directory) const;
    /// Afterwards `staging` has only what the build made or changed, and empty folders.
    void leave();
    bool is_entered() const { return is_entered_; }
    /// Whether the process is in a user namespace in which chgrp and ACLs fail.
    bool lacks_other_groups() const { return lacks_other_groups_; }

private:
    void borrow(const std::string& name);

    std::string install_dir_;
    std::string staging_;
    std::map<std::string, std::string> borrowed_;  ///< the files and links beside the install, and what they were
    std::string shielded_;
    bool is_entered_ = false;
    bool lacks_other_groups_ = false;
};

/// Why this process could not enter one; empty if it could. The process must have no threads.
std::string obstacle_to_private_view();

/// Calls `enter_user_namespace`, and from then on has the proxy, a child of this process, serve it and its descendants.
/// Kernels before 5.6 get no proxy, and then it returns false. The process must have no threads.
bool enter_with_ownership_proxy(const std::function<void()>& enter_user_namespace);

}  // namespace blocksmith::store
