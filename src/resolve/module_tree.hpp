#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::resolve {

/// The installed modules, Lua or Tcl, as their files show them now. Lmod is not called.
class ModuleTree {
public:
    explicit ModuleTree(Strings roots) : roots_(std::move(roots)) {}

    /// The module's file, or the one that a .modulerc makes it stand for. Empty if there is none; an empty file is
    /// none.
    std::string file_of(const std::string& module) const;
    bool exists(const std::string& module) const { return !file_of(module).empty(); }
    /// Also true for a name that Lmod would complete: "cray-fftw", "cuda/12".
    bool can_load(const std::string& module) const;
    /// The modules that its file loads by a literal name, whatever the conditions around them.
    Strings loads_of(const std::string& module) const;

private:
    Strings roots_;
};

}  // namespace blocksmith::resolve
