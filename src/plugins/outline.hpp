#pragma once

#include <blocksmith/manifest.hpp>

// An outline is a manifest with only what it takes to choose an easyblock or a hook. The build puts it into a section
// of each shipped plugin, so that it is read without loading the plugin, and cannot be older than the code.

namespace blocksmith::plugins {

std::string outline_of(const PluginManifest& manifest);
/// Nothing if the file has none.
std::optional<PluginManifest> read_outline(const std::string& file);

}  // namespace blocksmith::plugins
