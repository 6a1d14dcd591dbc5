#pragma once

#include <functional>

// A user namespace knows one user and one group, so in it chgrp fails, and so does copying an ACL that names another.
// A process that stays outside makes those calls instead. It is the same user, so the build gains no rights.

namespace blocksmith::store {

/// Calls `enter_user_namespace`, and from then on has the proxy, a child of this process, serve it and its descendants.
/// Kernels before 5.6 get no proxy, and then it returns false. The process must have no threads.
bool enter_with_ownership_proxy(const std::function<void()>& enter_user_namespace);

}  // namespace blocksmith::store
