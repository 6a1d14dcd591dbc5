#include "system/digest.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/libcrypto.hpp"
#include "system/signals.hpp"

#include <fmt/ranges.h>

#include <array>

namespace blocksmith {
namespace {

struct Digests {
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_MD_CTX_new);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_MD_CTX_free);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_MD_fetch);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestInit_ex);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestUpdate);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestFinal_ex);
};

const Digests& digests() {
    static const Digests loaded;
    return loaded;
}

/// Null for one that the system does not offer, as MD5 in FIPS mode. Finding one takes longer than hashing a short
/// text.
const EVP_MD* digest_named(const std::string& algorithm) {
    const auto fetch = [](const char* name) { return std::pair(name, digests().EVP_MD_fetch(nullptr, name, nullptr)); };
    // They are kept to the end, since OpenSSL may have shut down before a destructor could free them.
    static const std::array known{fetch("md5"), fetch("sha1"), fetch("sha256"), fetch("sha512")};
    for (const auto& [name, digest] : known) {
        if (algorithm == name) return digest;
    }
    throw Error::input("unknown digest algorithm '" + algorithm + "'");
}

}  // namespace

const SharedLibrary& libcrypto() {
    const char* const soname = "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION);
    static const SharedLibrary library({join_path(LIBCRYPTO_FOLDER, soname), soname}, "checksums and signatures");
    return library;
}

Hasher::Hasher(const std::string& algorithm) : context_(digests().EVP_MD_CTX_new(), digests().EVP_MD_CTX_free) {
    const EVP_MD* digest = digest_named(algorithm);
    if (!digest || digests().EVP_DigestInit_ex(context_.get(), digest, nullptr) != 1)
        throw Error::failure("this system's OpenSSL does not offer " + algorithm);
}

void Hasher::add(std::string_view bytes) {
    digests().EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Hasher::finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned length = 0;
    digests().EVP_DigestFinal_ex(context_.get(), digest.data(), &length);
    return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + length, ""));
}

std::string sha256_of_text(std::string_view text) {
    Hasher hasher("sha256");
    hasher.add(text);
    return hasher.finish();
}

std::string digest_of_file(const std::string& path, const std::string& algorithm) {
    Hasher hasher(algorithm);
    read_chunks(path, [&](std::string_view chunk) {
        throw_if_interrupted();
        hasher.add(chunk);
    });
    return hasher.finish();
}

}  // namespace blocksmith
