#include "system/digest.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

// The direct functions run the same code as EVP, without the milliseconds that it takes to set up its providers.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <array>

namespace blocksmith {
namespace {

template <class Context, auto Start, auto Update, auto Final, std::size_t Length>
class OpenSslHasher : public Hasher {
public:
    OpenSslHasher() { Start(&context_); }
    void add(std::string_view bytes) override { Update(&context_, bytes.data(), bytes.size()); }

    std::string finish() override {
        std::array<unsigned char, Length> digest{};
        Final(digest.data(), &context_);
        constexpr std::string_view digits = "0123456789abcdef";
        std::string text;
        for (const unsigned char byte : digest) text.append({digits[byte / 16], digits[byte % 16]});
        return text;
    }

private:
    Context context_{};
};

using Md5 = OpenSslHasher<MD5_CTX, MD5_Init, MD5_Update, MD5_Final, MD5_DIGEST_LENGTH>;
using Sha1 = OpenSslHasher<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final, SHA_DIGEST_LENGTH>;
using Sha256 = OpenSslHasher<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final, SHA256_DIGEST_LENGTH>;
using Sha512 = OpenSslHasher<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final, SHA512_DIGEST_LENGTH>;

}  // namespace

std::unique_ptr<Hasher> Hasher::create(std::string_view algorithm) {
    if (algorithm == "md5") return std::make_unique<Md5>();
    if (algorithm == "sha1") return std::make_unique<Sha1>();
    if (algorithm == "sha256") return std::make_unique<Sha256>();
    if (algorithm == "sha512") return std::make_unique<Sha512>();
    throw Error::input("unknown digest algorithm '" + std::string(algorithm) + "'");
}

std::string sha256_of_text(std::string_view text) {
    Sha256 hasher;
    hasher.add(text);
    return hasher.finish();
}

std::string digest_of_file(const std::string& path, const std::string& algorithm) {
    const auto hasher = Hasher::create(algorithm);
    read_chunks(path, [&](std::string_view chunk) {
        throw_if_interrupted();
        hasher->add(chunk);
    });
    return hasher->finish();
}

}  // namespace blocksmith
