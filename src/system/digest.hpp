#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace blocksmith {

// Digests in lower-case hexadecimal. An `algorithm` is md5, sha1, sha256 or sha512; any other throws Error.
std::string sha256_of_text(std::string_view text);
std::string digest_of_file(const std::string& path, const std::string& algorithm = "sha256");

/// Digests bytes that come piece by piece.
class Hasher {
public:
    static std::unique_ptr<Hasher> create(std::string_view algorithm);
    virtual ~Hasher() = default;
    virtual void add(std::string_view bytes) = 0;
    /// Call it once.
    virtual std::string finish() = 0;
};

}  // namespace blocksmith
