#pragma once

#include "engine/job/job.hpp"
#include "system/environment.hpp"

// EasyBuild blanks no secret, so what it writes of a build that has one is kept from others.

namespace blocksmith::engine {

/// Options that put its build directory, and its archive of the easyconfig, into our work directory, which is closed.
/// None if there is neither a secret nor a group.
Strings private_places(const Job& job, const Environment& user, const std::string& easyconfig_text);

/// Closes the logs and easyconfigs in the install. Throws `secret-in-install` if another file holds a secret.
void guard_secrets_of_install(const Job& job, const Environment& user);

}  // namespace blocksmith::engine
