#pragma once

#include "build/steps/session.hpp"

// A makefile that does not quote "/x/pre fix/bin" writes to, or removes, "/x/pre".

namespace blocksmith::build {

/// Reports an install or build folder that a careless build could not survive without harm to other files.
void check_folders(Session& session);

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

}  // namespace blocksmith::build
