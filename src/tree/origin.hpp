#pragma once

#include "recipe/python/machine.hpp"
#include "tree/load_graph.hpp"

// What an install was built with, by its record, or else by the easyconfig that EasyBuild kept in it.

namespace blocksmith::tree {

struct Origin {
    std::string toolchain;       ///< "foss/2023a" or "system"; empty if it is not known
    bool is_toolchain = false;   ///< by its module class
    Strings build_dependencies;  ///< modules
    std::string problem;         ///< why nothing is known of a directory in the prefix
};

/// Whether a caller needs the toolchains of installs with a record, for which each is read again, and whole.
enum class Toolchains { skipped, read };

/// One for each of the inventory's installs, in that order. Nothing is run.
std::vector<Origin> origins_of(const Inventory& inventory, const LoadGraph& graph, const recipe::ReadOptions& options,
                               Toolchains toolchains);

/// "FFTW/3.3.10-GCC-12.3.0" under every naming scheme, hidden or not. A toolchain is known by this name.
std::string install_name(const Install& install);
/// Whether its software lies in the prefix.
bool is_in_prefix(const Install& install);

}  // namespace blocksmith::tree
