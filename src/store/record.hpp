#pragma once

#include "store/place.hpp"

// What an install keeps about itself; docs/installs.md describes the formats.

namespace blocksmith::store {

constexpr int record_format = 1;

/// Completes `record` and writes it, with a manifest of the install's files and an SPDX document.
void write_record(const Place& place, const Dict& record);
/// For a record that was read and edited while the install's files stayed as they were.
void replace_record(const Place& place, const Dict& record);
/// Nothing for an install that has none, such as one of EasyBuild's. Throws Error if it is damaged or too new.
std::optional<Value> read_record(const Place& place);

}  // namespace blocksmith::store
