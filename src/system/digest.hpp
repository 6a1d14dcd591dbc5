#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace blocksmith {

// Digests in lower-case hexadecimal. An `algorithm` is md5, sha1, sha256 or sha512; any other throws Error.
std::string sha256_of_text(std::string_view text);
std::string digest_of_file(const std::string& path, const std::string& algorithm = "sha256");

/// Digests bytes that come piece by piece.
class Hasher {
public:
    explicit Hasher(const std::string& algorithm);
    void add(std::string_view bytes);
    /// Call it once.
    std::string finish();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace blocksmith
