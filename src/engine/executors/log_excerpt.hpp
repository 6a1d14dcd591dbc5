#pragma once

#include <blocksmith/fields.hpp>

namespace blocksmith::engine {

/// An entry of configs/known_failures.toml.
struct KnownFailure {
    std::string pattern, cause, remedy, link;
    BLOCKSMITH_FIELDS(required(pattern), required(cause), required(remedy), link)
    bool operator==(const KnownFailure&) const = default;
};

struct Excerpt {
    Strings lines;                             ///< the first that look like errors, then the last; "..." marks a gap
    std::vector<KnownFailure> known_failures;  ///< those whose `pattern` a line matches
};

/// Reads a log from `offset` on, or its last 64 MiB, in constant memory.
Excerpt excerpt_of(const std::string& log, std::int64_t offset, const std::vector<KnownFailure>& known_failures);

}  // namespace blocksmith::engine
