#pragma once

#include "system/environment.hpp"

#include <blocksmith/value.hpp>

#include <functional>

namespace blocksmith {

/// DB_PASS, MYSQL_PWD, SLURM_JWT, GITHUB_TOKEN; not PWD, EBROOTTOKENIZERS or TOKEN_FILE.
bool is_secret_name(std::string_view variable);

/// Replaces secrets in text by `***`: the credentials in `scheme://user:password@`, the values of authorization
/// headers, bearer tokens, tokens in a URL's query, what follows `password=` and its like, and the literal secrets
/// that it knows.
class Redactor {
public:
    Redactor() = default;
    /// Knows the values of the variables with secret names, and the passwords inside URLs and proxy variables.
    explicit Redactor(const Environment& environment);
    /// Words such as "false" are left out. One under 6 bytes is blanked only where it ends a word.
    void add_secret(std::string_view secret);
    /// Those that their shape gives away, so that they are known elsewhere too.
    void add_secrets_in(std::string_view text);
    /// A name or path that is no secret, even if it holds one: `***/1.0` would be useless, and tell the password.
    /// Call it after the secrets are added.
    void add_public(const std::string& text);
    const Strings& secrets() const { return secrets_; }

    std::string redact(std::string_view text) const;
    std::string redact(const std::string& text) const { return redact(std::string_view(text)); }
    std::string redact(const char* text) const { return redact(std::string_view(text)); }
    /// Every text in it, but not the fields and identifiers of our formats.
    Value redact(const Value& value) const;
    void redact_in_place(Value& value) const;

private:
    friend class RedactingStream;
    Strings secrets_;  ///< none holds a line break
    Strings public_;   ///< each holds a secret
};

/// Redacts text that comes in pieces, wherever they are cut. It holds back the unfinished line, up to a bound.
class RedactingStream {
public:
    RedactingStream(Redactor redactor, std::function<void(std::string_view)> sink);
    void write(std::string_view chunk);
    /// Hands over what is held back. Call it at the end.
    void flush();

private:
    Redactor redactor_;
    std::function<void(std::string_view)> sink_;
    std::string held_;
};

}  // namespace blocksmith
