#pragma once

#include <string>

namespace blocksmith {

constexpr std::size_t max_text_file_bytes = std::size_t{16} << 20;

/// Text as editors save it, made UTF-8 with "\n" line ends: a byte-order mark is dropped, UTF-16 with one is converted,
/// and bytes that are not UTF-8 are read as Windows-1252. `file` is for errors.
std::string decode_text(std::string bytes, const std::string& file);

/// Every file that a person writes is read through this. Failures are input errors.
std::string read_text_file(const std::string& path);

}  // namespace blocksmith
