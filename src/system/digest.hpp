#pragma once

#include <string>
#include <string_view>

namespace blocksmith {

// Digests in lower-case hexadecimal.
std::string sha256_of_text(std::string_view text);
/// `algorithm` is OpenSSL's name for it: md5, sha1, sha256, sha512.
std::string digest_of_file(const std::string& path, const std::string& algorithm = "sha256");

}  // namespace blocksmith
