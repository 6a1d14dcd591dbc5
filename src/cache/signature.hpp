#pragma once

#include <blocksmith/text.hpp>

// Ed25519 signatures. The key files are PEM, as OpenSSL's own commands write them.

namespace blocksmith::cache {

/// Writes `file`, which only its owner can read, and `file`.pub. Returns the key's name. It never replaces a file.
std::string generate_key(const std::string& file);

class SigningKey {
public:
    /// Throws an input error.
    explicit SigningKey(const std::string& file);

    /// Its public half, in hexadecimal.
    const std::string& name() const { return name_; }
    /// The text after a line with the signature.
    std::string sign(const std::string& text) const;

private:
    std::string secret_;
    std::string name_;
};

/// The names of the keys in these files, and in the *.pub of these directories. Throws an input error.
Strings read_trusted_keys(const Strings& places);

struct Signed {
    std::string text;
    std::string signer;
};

/// The reverse of SigningKey::sign(). Throws, with the cause alone, unless one of the `trusted` has signed it.
Signed check_signature(const std::string& signed_text, const Strings& trusted);

}  // namespace blocksmith::cache
