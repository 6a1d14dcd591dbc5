#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::lmod {

/// Loads modules with Lmod, starting from what Lmod has given before, so that a chain of dependencies is not loaded
/// again for each package. A result is reused only for the same modules, in the same order and environment, and while
/// none of their files has changed. Whatever fails on top of one is tried again from the start.
class LoadCache {
public:
    /// The processes of one run share `folder`. A modulefile may depend on anything, so no result outlives the run.
    /// `clean` has no module loaded. Its variable `mark` differs between the processes, and means nothing to a module.
    /// `bytecode` is for lmod::load.
    LoadCache(std::string lmod, std::string folder, Environment clean, std::string_view mark = {},
              std::string bytecode = {});

    /// As lmod::load.
    Environment load(const Strings& modules) const;
    /// Lmod itself always loads this one, from the tree `trial`. The result serves those that need the module once the
    /// same text is in the tree `home`.
    Environment load_on_trial(const std::string& module, const std::string& trial, const std::string& home) const;

private:
    std::string entry_of(const Strings& modules) const;
    std::optional<Environment> recall(const Strings& modules) const;
    /// With `before` loaded, and then all that the modulefile starts by loading.
    std::optional<Environment> recall_ground(Strings before, const std::string& modulefile) const;
    /// `unpublished` is the text of the last module if its file is yet to come.
    void keep(const Strings& modules, const Environment& loaded, const std::string& unpublished = {}) const;
    std::optional<Environment> try_load(const Strings& modules, const Environment& ground) const;
    std::string file_of(const std::string& module) const;

    std::string lmod_;
    std::string folder_;
    Environment clean_;
    std::string bytecode_;
    std::string key_;
};

}  // namespace blocksmith::lmod
