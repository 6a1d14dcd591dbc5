#pragma once

#include "engine/job/layout.hpp"

// A makefile that does not quote "/x/pre fix/bin" writes to, or removes, "/x/pre".

namespace blocksmith::engine {

/// The cut-off paths at which something exists.
Strings endangered_paths(const Layout& layout);

/// While it lives, a link that leads nowhere stands at each such cut-off path, so that writing there fails.
class PathGuard {
public:
    explicit PathGuard(const Layout& layout);
    PathGuard(const PathGuard&) = delete;
    PathGuard& operator=(const PathGuard&) = delete;
    ~PathGuard();

    /// What to add to the error of a failed command; empty if no path needs quoting.
    std::string hint() const;
    /// Throws if a command took a link away, which shows that it splits the path.
    void check() const;

private:
    Strings links_;
};

}  // namespace blocksmith::engine
