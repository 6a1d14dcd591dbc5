#pragma once

#include "store/place.hpp"

#include <functional>
#include <map>

// The list of an install's files; docs/installs.md describes the format.

namespace blocksmith::store {

/// Calls `visit` with the manifest's entry for each file, link and folder, in the order of their paths:
/// {path, type, mode, size?, target?}. It reads no file, so the digest is left out.
void describe_files(const std::string& install_dir, const std::function<void(const Value& entry)>& visit);

/// Returns {files, bytes}.
Dict write_manifest(const Place& place);
/// Each line by its path. As text they take a fifth of the memory.
std::map<std::string, std::string> read_manifest(const Place& place);

}  // namespace blocksmith::store
