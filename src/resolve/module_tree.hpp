#pragma once

#include <blocksmith/value.hpp>

#include <map>
#include <memory>
#include <optional>

namespace blocksmith::resolve {

class LevelIndex;

/// The installed modules, Lua or Tcl, as their files show them now. Lmod is not called. Names are full names.
class ModuleTree {
public:
    /// `aliases` are those from outside the trees. `site_entries` are the entry levels of a site's naming scheme.
    explicit ModuleTree(Strings roots, std::map<std::string, std::string> aliases = {},
                        const std::optional<Strings>& site_entries = {});

    /// The module's file, or the one that a .modulerc makes it stand for. Empty if there is none; an empty file is
    /// none.
    std::string file_of(const std::string& module) const;
    bool exists(const std::string& module) const { return !file_of(module).empty(); }
    /// Also true for a name that Lmod would complete: "cray-fftw", "cuda/12".
    bool can_load(const std::string& module) const;
    /// The modules that its file loads by a literal name, whatever the conditions around them. In a hierarchy, those
    /// that open its level come first.
    Strings loads_of(const std::string& module) const;
    /// Those of them that it loads under no condition.
    Strings sure_loads_of(const std::string& module) const;
    /// The installed compiler and MPI library that open its level, in that order.
    Strings openers_of(const std::string& module) const;
    Strings levels_opened_by(const std::string& module) const;
    /// Empty for a flat name.
    std::string level_of(const std::string& module) const;
    Strings entry_levels() const;

private:
    std::string file_in(const std::string& level, std::string name) const;
    /// For the names that the module's file loads.
    Strings full_names(const std::string& module, Strings names) const;
    /// Only those that have its folder, since most modules that are asked for are of software that is not there.
    Strings roots_with(const std::string& module) const;

    /// Whether Lmod would complete the name.
    bool has_versions(const std::string& module) const;

    Strings roots_;
    std::map<std::string, std::string> aliases_;
    std::shared_ptr<const LevelIndex> level_index_;  ///< only under a site's scheme
};

/// Whether the module exists, and so does its software. A module whose root is not named `install_subdir` is for
/// software that lies elsewhere, perhaps only on other nodes, and is taken at its word.
bool is_installed(const ModuleTree& modules, const std::string& module, const std::string& install_subdir);

}  // namespace blocksmith::resolve
