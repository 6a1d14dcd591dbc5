#pragma once

#include <cstdint>
#include <string>

// Reading /proc and /sys, where any file may be missing or closed to us.

namespace blocksmith::host {

/// Trimmed; empty if it cannot be read.
std::string read_attribute(const std::string& path);
/// The number after `key` in lines such as "simd_count 240" or "MemTotal: 16 kB"; 0 if there is none.
std::uint64_t number_after(std::string_view lines, std::string_view key);

constexpr std::int64_t bytes_per_mib = std::int64_t{1} << 20;

}  // namespace blocksmith::host
