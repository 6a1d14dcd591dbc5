#pragma once

#include "system/environment.hpp"

#include <blocksmith/value.hpp>

#include <functional>

namespace blocksmith {

/// DB_PASS, MYSQL_PWD, SLURM_JWT, GITHUB_TOKEN; not PWD, EBROOTTOKENIZERS or TOKEN_FILE.
bool is_secret_name(std::string_view variable);

/// Replaces secrets in text by `***`: the credentials in `scheme://user:password@`, the values of authorization
/// headers, bearer tokens, tokens in a URL's query, and the literal secrets that it knows.
class Redactor {
public:
    Redactor() = default;
    /// Knows the values of the variables with secret names, and the passwords inside URLs and proxy variables.
    explicit Redactor(const Environment& environment);
    /// Values under 6 bytes and words such as "false" are left out: they would blank harmless text.
    void add_secret(std::string_view secret);

    std::string redact(std::string_view text) const;
    std::string redact(const std::string& text) const { return redact(std::string_view(text)); }
    std::string redact(const char* text) const { return redact(std::string_view(text)); }
    /// Every text in it, keys too.
    Value redact(const Value& value) const;

private:
    friend class RedactingStream;
    Strings secrets_;  ///< none holds a line break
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
