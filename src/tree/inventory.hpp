#pragma once

#include "settings/settings.hpp"
#include "store/record.hpp"
#include "tree/module_graph.hpp"

namespace blocksmith::tree {

/// A module of the tree, or an install that has lost its module.
struct Install {
    std::string module;
    store::Place place;  ///< install_dir is empty if the module declares none, module_file if it is another install's
    bool has_module = false;                     ///< place.module_file exists, or it is an alias
    bool is_ours = false;                        ///< Blocksmith wrote the modulefile or a record
    std::optional<store::RecordSummary> record;  ///< nothing if it is missing or damaged
    std::string damage;                          ///< why an install of ours has no record, or that the software is gone
    std::string alias_of;                        ///< the module that it stands for, if it is an alias
    std::string rc_file;                         ///< the .modulerc that says so
    /// The modules that load or link it, or can be seen only through it; a path if in another tree.
    Strings dependents;
};

/// What a prefix holds, whoever installed it. The other trees on MODULEPATH count as dependents only.
class Inventory {
public:
    /// `entry_levels` are those of a site's naming scheme.
    Inventory(const Settings& settings, const Environment& environment, const Strings& entry_levels = {});

    /// Sorted by module.
    const std::vector<Install>& installs() const { return installs_; }
    /// Null if there is no such module.
    const Install* find(const std::string& module) const;
    const ModuleGraph& graph() const { return graph_; }
    /// Each operand is a module, a software's name, or a pattern with `*`. Throws an input error if one matches
    /// nothing.
    std::vector<const Install*> select(const Strings& operands) const;

private:
    void add_installs_without_file(const Settings& settings);
    void join_namesake(Install& install, const std::string& folder);
    void add_dependents();

    std::string software_path_;
    std::string tree_;
    ModuleGraph graph_;
    std::vector<Install> installs_;
};

/// Whether `operand` is the module's whole name, or its name within its level of a hierarchy.
bool names_one_version(const std::string& operand, const std::string& module);

}  // namespace blocksmith::tree
