#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::engine {

struct Excerpt {
    Strings lines;        ///< the first that look like errors, then the last; "..." marks a gap
    List known_failures;  ///< those whose `pattern` a line matches
};

/// Reads a log from `offset` on, or its last 64 MiB, in constant memory.
Excerpt excerpt_of(const std::string& log, std::int64_t offset, const List& known_failures);

}  // namespace blocksmith::engine
