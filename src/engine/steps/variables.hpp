#pragma once

#include "engine/actions/action.hpp"
#include "system/environment.hpp"

#include <set>

namespace blocksmith::engine {

/// A build's environment: what the modules gave, and the changes that actions made, each with its lifetime.
class Variables {
public:
    /// Drops all changes. `known` is false if the modules were not really loaded.
    void reset(Environment base, bool known);
    Environment& base() { return base_; }
    const Environment& base() const { return base_; }

    /// For an action that has a variable(). `owner` identifies the unit.
    void change(const Action& action, const void* owner);
    void end_step();

    Environment for_unit(const void* owner) const;
    /// The same for one variable; empty if it is not set.
    std::string value_for(const std::string& name, const void* owner) const;
    /// Only what the changes set; "$NAME" stands for what was there before, and none for an unset variable.
    Dict changed_for(const void* owner) const;
    bool is_known(const std::string& name, const void* owner) const;

private:
    struct Change {
        std::string name, value;
        bool prepends, unsets, ends_with_step;
        bool is_first;  ///< no earlier change was to this name
        std::size_t number;

        void apply_to(std::string& text) const;
    };

    /// In the order in which they were made.
    std::vector<const Change*> applying_to(const void* owner) const;

    Environment base_;
    bool known_ = true;
    /// By owner, since a package may have thousands of units. Those for the whole package have none.
    std::map<const void*, std::vector<Change>> changes_;
    std::vector<const void*> step_owners_;
    std::set<std::string> changed_names_;
    std::size_t count_ = 0;
};

}  // namespace blocksmith::engine
