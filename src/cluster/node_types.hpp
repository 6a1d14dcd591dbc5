#pragma once

#include "settings/given.hpp"

namespace blocksmith::cluster {

/// A kind of node, and where its software goes.
struct NodeType {
    std::string name;     ///< empty for the one type of a site that describes none
    std::string profile;  ///< what the nodes are planned as; each job detects its own
    GivenSettings settings;
    Environment environment;
    Strings foreign_module_paths;  ///< the trees of the other types
};

/// The types of --job-node-types that --job-on selects, or else one that changes nothing. Throws an input error with
/// the place.
std::vector<NodeType> node_types_of(const Settings& settings);

/// One of --job-node-types, whatever --job-on selects. Throws an input error if there is none.
NodeType node_type_named(const std::string& name, Settings settings);

/// For a job on the nodes of `other`. The cores, memory and time that a stack file's entry gives stay.
Settings with_resources_of(const Settings& other, Settings settings);

/// The type's settings replace the run's, but not those of a stack file's entry.
Settings settings_on(const NodeType& type, Settings settings);
/// With the type's variables, and without other types' modules, which would count as installed.
Environment environment_on(const NodeType& type, Environment environment);

}  // namespace blocksmith::cluster
