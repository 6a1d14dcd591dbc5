#pragma once

#include "engine/job/job.hpp"
#include "system/secrets.hpp"

namespace blocksmith::engine {

/// Knows the secrets in the user's environment, and those that the recipe or a rule gives to variables such as DB_PASS.
Redactor redactor_for(const Job& job, const Environment& user);

template <class Fields>
Fields redacted(const Fields& object, const Redactor& redactor) {
    return decode<Fields>(redactor.redact(encode(object)));
}

/// Those that the build's commands get, and may write anywhere, as configure does to config.log.
Strings given_secrets(const Job& job, const Environment& user);

/// Those of them that no installed file may hold; none if `secret-in-install` is waived.
Strings secrets_banned_from_install(const Job& job, const Environment& user);

}  // namespace blocksmith::engine
