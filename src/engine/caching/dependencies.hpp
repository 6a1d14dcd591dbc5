#pragma once

#include "cache/entry.hpp"
#include "engine/caching/outlook.hpp"
#include "engine/job/resources.hpp"

// What a key says about the modules that a build loads.

namespace blocksmith::engine {

/// With words in place of the paths that differ between trees, and between those who build.
std::string without_local_paths(std::string text, const Settings& settings);

constexpr const char* identity_of_alias = "another name";
/// Of an install of ours that has a key.
std::string identity_by_key(const std::string& key, const std::string& install_dir, const Settings& settings);

/// A fact for each of `modules`, and for all that they load in turn. Those that are `planned` count as they will be.
/// Throws, with the cause alone, if one cannot be told from another of its name.
cache::Facts dependency_facts(Strings modules, const Job& job, const Resources& resources,
                              const CacheOutlooks& planned);

}  // namespace blocksmith::engine
