#pragma once

#include "tree/inventory.hpp"

#include <unordered_map>

namespace blocksmith::tree {

/// Who loads or links whom, directly or not. Modules are numbered, since a compiler is below thousands.
class LoadGraph {
public:
    explicit LoadGraph(const Inventory& inventory);

    // Both are sorted, and leave out the given modules.
    Strings loaders_of(const std::string& module) const { return reached({module}, above_); }
    Strings loaded_by(const Strings& modules) const { return reached(modules, below_); }

private:
    using Edges = std::vector<std::vector<std::size_t>>;

    std::size_t number(const std::string& module);
    Strings reached(const Strings& starts, const Edges& edges) const;

    std::unordered_map<std::string, std::size_t> numbers_;
    Strings names_;
    Edges above_, below_;
};

}  // namespace blocksmith::tree
