#pragma once

#include "store/place.hpp"

#include <functional>

// What an install keeps about itself; docs/installs.md describes the formats.

namespace blocksmith::store {

constexpr int record_format = 1;

/// Adds the format to `record` and writes it, with a manifest of the install's files and an SPDX document.
void write_record(const Place& place, const Dict& record);
/// Nothing for an install that has none, such as one of EasyBuild's. Throws Error if it is damaged or too new.
std::optional<Value> read_record(const Place& place);

/// Calls `visit` with the manifest's entry for each file, link and folder, in the order of their paths:
/// {path, type, mode, size?, target?}. It reads no file, so the digest is left out.
void describe_files(const std::string& install_dir, const std::function<void(const Value& entry)>& visit);

/// Appends `from` to `to` with gzip, in constant memory.
void compress_file(const std::string& from, const std::string& to);

}  // namespace blocksmith::store
