#pragma once

#include <blocksmith/value.hpp>

#include <map>
#include <mutex>
#include <set>

namespace blocksmith::resolve {

/// The levels of trees under a site's naming scheme. Names do not show them, so it reads what the installed modules
/// add to MODULEPATH: once, and only when asked. It is safe from several threads.
class LevelIndex {
public:
    /// The first of `roots` is our modules/all. Another counts if it is an entry level, or has one.
    LevelIndex(const Strings& roots, Strings entry_levels);

    const Strings& entry_levels() const { return entry_levels_; }
    /// Empty if no module opens one that it lies in.
    std::string level_of(const std::string& module) const;
    /// The level that a directory is; empty if it is in none of the trees.
    std::string level_at(const std::string& directory) const;
    /// Empty if there is none.
    std::string opener_of(const std::string& level) const;
    /// Whether another module opens one of its levels too, so that users may have loaded either.
    bool has_rival(const std::string& opener) const;

private:
    struct Found {
        std::map<std::string, std::string> openers;  ///< by level
        std::set<std::string> rivals;
    };
    const Found& found() const;
    void scan(const std::string& tree, const std::string& directory) const;

    Strings trees_, entry_levels_;
    mutable std::once_flag scanned_;
    mutable Found found_;
};

}  // namespace blocksmith::resolve
