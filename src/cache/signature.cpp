#include "cache/signature.hpp"

#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/libcrypto.hpp"
#include "system/pattern.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/pem.h>

#include <array>
#include <memory>

namespace blocksmith::cache {
namespace {

using KeyHandle = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Operation = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
using RawKey = std::array<unsigned char, 32>;
using RawSignature = std::array<unsigned char, 64>;

struct Signatures {
    BLOCKSMITH_SYMBOL(libcrypto(), BIO_ctrl);
    BLOCKSMITH_SYMBOL(libcrypto(), BIO_free);
    BLOCKSMITH_SYMBOL(libcrypto(), BIO_new);
    BLOCKSMITH_SYMBOL(libcrypto(), BIO_new_mem_buf);
    BLOCKSMITH_SYMBOL(libcrypto(), BIO_s_mem);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestSign);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestSignInit);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestVerify);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_DigestVerifyInit);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_MD_CTX_free);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_MD_CTX_new);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_CTX_free);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_CTX_new_id);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_free);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_get_id);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_get_raw_private_key);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_get_raw_public_key);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_keygen);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_keygen_init);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_new_raw_private_key);
    BLOCKSMITH_SYMBOL(libcrypto(), EVP_PKEY_new_raw_public_key);
    BLOCKSMITH_SYMBOL(libcrypto(), PEM_read_bio_PUBKEY);
    BLOCKSMITH_SYMBOL(libcrypto(), PEM_read_bio_PrivateKey);
    BLOCKSMITH_SYMBOL(libcrypto(), PEM_write_bio_PUBKEY);
    BLOCKSMITH_SYMBOL(libcrypto(), PEM_write_bio_PrivateKey);
};

const Signatures& openssl() {
    static const Signatures loaded;
    return loaded;
}

// So that nothing else which the key has signed passes for an entry.
constexpr const char* purpose = "Blocksmith build cache entry\n";

void require_openssl(bool has_worked) {
    if (!has_worked) throw Error::failure("this system's OpenSSL does not offer Ed25519");
}

const unsigned char* bytes_of(const std::string& text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

template <class Bytes>
std::string to_hex(const Bytes& bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

template <class Bytes>
Bytes from_hex(const std::string& hex) {
    Bytes bytes{};
    for (std::size_t index = 0; index < bytes.size(); ++index)
        bytes[index] = static_cast<unsigned char>(std::stoi(hex.substr(2 * index, 2), nullptr, 16));
    return bytes;
}

std::string half_of(const KeyHandle& key, decltype(&EVP_PKEY_get_raw_public_key) get) {
    RawKey raw{};
    std::size_t size = raw.size();
    require_openssl(get(key.get(), raw.data(), &size) == 1);
    return to_hex(raw);
}

KeyHandle read_key(const std::string& file, decltype(&PEM_read_bio_PUBKEY) read, const std::string& kind) {
    std::string text;
    if (const auto failure = catch_error([&] { text = read_file(file); })) throw Error::input(failure->message);
    const Buffer buffer(openssl().BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), openssl().BIO_free);
    // OpenSSL would ask for a pass phrase on the terminal.
    const auto no_phrase = [](char*, int, int, void*) { return -1; };
    KeyHandle key(read(buffer.get(), nullptr, no_phrase, nullptr), openssl().EVP_PKEY_free);
    if (key && openssl().EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519) return key;
    throw Error::input("it is not a " + kind + " Ed25519 key", {file})
        .with_suggestion("'blocksmith cache keygen FILE' writes FILE to sign with, and FILE.pub to trust");
}

void write_new(const std::string& file, const Buffer& buffer, unsigned mode) {
    char* bytes = nullptr;
    const auto size = static_cast<std::size_t>(openssl().BIO_ctrl(buffer.get(), BIO_CTRL_INFO, 0, &bytes));
    write_all(open_file(file, O_WRONLY | O_CREAT | O_EXCL, mode).get(), {bytes, size}, file);
}

}  // namespace

std::string generate_key(const std::string& file) {
    for (const std::string& each : {file, file + ".pub"}) {
        if (path_exists(each)) throw Error::input("it exists, and a key is never replaced", {each});
    }
    const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> maker(
        openssl().EVP_PKEY_CTX_new_id(EVP_PKEY_ED25519, nullptr), openssl().EVP_PKEY_CTX_free);
    EVP_PKEY* made = nullptr;
    require_openssl(maker && openssl().EVP_PKEY_keygen_init(maker.get()) == 1 &&
                    openssl().EVP_PKEY_keygen(maker.get(), &made) == 1);
    const KeyHandle key(made, openssl().EVP_PKEY_free);
    const Buffer secret(openssl().BIO_new(openssl().BIO_s_mem()), openssl().BIO_free),
        open(openssl().BIO_new(openssl().BIO_s_mem()), openssl().BIO_free);
    require_openssl(openssl().PEM_write_bio_PrivateKey(secret.get(), made, nullptr, nullptr, 0, nullptr, nullptr) ==
                        1 &&
                    openssl().PEM_write_bio_PUBKEY(open.get(), made) == 1);
    make_directories(parent_path(absolute_path(file)));
    write_new(file, secret, 0600);
    write_new(file + ".pub", open, 0644);
    return half_of(key, openssl().EVP_PKEY_get_raw_public_key);
}

SigningKey::SigningKey(const std::string& file) {
    const KeyHandle key = read_key(file, openssl().PEM_read_bio_PrivateKey, "private");
    if ((store::status_of(file).st_mode & S_IRWXO) != 0)
        throw Error::input("everyone has access to this private key", {file})
            .with_suggestion("make a new one, with the mode 600");
    secret_ = half_of(key, openssl().EVP_PKEY_get_raw_private_key);
    name_ = half_of(key, openssl().EVP_PKEY_get_raw_public_key);
}

std::string SigningKey::sign(const std::string& text) const {
    const auto raw = from_hex<RawKey>(secret_);
    const KeyHandle key(openssl().EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, raw.data(), raw.size()),
                        openssl().EVP_PKEY_free);
    const Operation operation(openssl().EVP_MD_CTX_new(), openssl().EVP_MD_CTX_free);
    const std::string message = purpose + text;
    RawSignature signature{};
    std::size_t size = signature.size();
    require_openssl(
        key && openssl().EVP_DigestSignInit(operation.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
        openssl().EVP_DigestSign(operation.get(), signature.data(), &size, bytes_of(message), message.size()) == 1);
    return fmt::format("ed25519 {} {}\n{}", name_, to_hex(signature), text);
}

Strings read_trusted_keys(const Strings& places) {
    Strings names;
    for (const std::string& place : places) {
        const Strings files = is_directory(place) ? glob_paths(place, "*.pub") : Strings{place};
        if (files.empty()) throw Error::input("it contains no key whose name ends in .pub", {place});
        for (const std::string& file : files)
            names.push_back(half_of(read_key(file, openssl().PEM_read_bio_PUBKEY, "public"),
                                    openssl().EVP_PKEY_get_raw_public_key));
    }
    return names;
}

Signed check_signature(const std::string& signed_text, const Strings& trusted) {
    static const Pattern first_line(R"(\Aed25519 ([0-9a-f]{64}) ([0-9a-f]{128})\n)");
    const std::string start = signed_text.substr(0, 256);
    const auto match = first_line.search(start);
    if (!match) throw Error::failure("it is not signed");
    Signed result{signed_text.substr(match->end), (*match)[1]};
    if (!contains(trusted, result.signer))
        throw Error::failure("it is signed by the key " + result.signer.substr(0, 16) + ", which is not trusted");
    const auto raw = from_hex<RawKey>(result.signer);
    const auto signature = from_hex<RawSignature>((*match)[2]);
    const KeyHandle key(openssl().EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, raw.data(), raw.size()),
                        openssl().EVP_PKEY_free);
    const Operation operation(openssl().EVP_MD_CTX_new(), openssl().EVP_MD_CTX_free);
    require_openssl(key && openssl().EVP_DigestVerifyInit(operation.get(), nullptr, nullptr, nullptr, key.get()) == 1);
    const std::string message = purpose + result.text;
    if (openssl().EVP_DigestVerify(operation.get(), signature.data(), signature.size(), bytes_of(message),
                                   message.size()) != 1)
        throw Error::failure("it is damaged: its signature is invalid");
    return result;
}

}  // namespace blocksmith::cache
