#pragma once

#include <string>

namespace blocksmith {

constexpr std::size_t max_text_file_bytes = std::size_t{16} << 20;

/// UTF-8 as editors save it, without a byte-order mark and with "\n" line ends. Any other encoding is an input error,
/// since it could only be guessed. `file` is for errors.
std::string decode_text(std::string bytes, const std::string& file);

/// Every file that a person writes is read through this. Failures are input errors.
std::string read_text_file(const std::string& path);

}  // namespace blocksmith
