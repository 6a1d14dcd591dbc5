#pragma once

#include <string>

namespace blocksmith::store {

/// Appends `from` to `to` with gzip, in constant memory.
void compress_file(const std::string& from, const std::string& to);

}  // namespace blocksmith::store
