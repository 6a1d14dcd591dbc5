#include "system/secrets.hpp"

#include "system/pattern.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace blocksmith {
namespace {

constexpr std::string_view blank = "***";
// Shorter secrets would be found inside harmless words, and the shortest of all would be harmless words.
constexpr std::size_t shortest_anywhere = 6, shortest_guessed = 4;
constexpr std::string_view switch_words = "[01yn]|on|off|yes|no|true|false|none|null|enabled|disabled|default|required";
// No match of the shapes below is longer, so a stream that holds this much back misses none.
constexpr std::size_t longest_shape = 20'000;
constexpr std::size_t longest_held_line = 1 << 18;

struct Shape {
    std::string_view sign;  ///< each match holds it or is followed by it, and most texts lack it
    Pattern pattern;
};

/// Each match ends with the secret, its group 1, and lies within one line. Separate expressions are searched faster
/// than one with alternatives.
const std::vector<Shape>& secret_shapes() {
    // A path, a template or a variable only says where a secret is.
    static const std::string value = R"((?!["']?(?:[$/%=]|(?:)" + std::string(switch_words) +
                                     R"()(?![^\s"';&|,)]))))"
                                     R"((?|'([^'\n]{1,4096})(?=')|"([^"\n]{1,4096})(?=")|([^\s;&|'"]{1,4096})))";
    static const std::vector<Shape> shapes = {
        {"@", Pattern(R"(://[^\s/:@"]{0,256}+:([^\s/"]{1,8192})(?=@))")},
        {"@", Pattern(R"(://(?<=http://|https://)([\w.~%-]{20,8192}+)(?=@))")},
        {":", Pattern(R"((?i)(?:authorization|private-token|job-token|x-api-key|x-auth-token))"
                      R"(["']?:(?!:)[ \t]{0,8}+["']?([^\r\n"']{1,16384}))")},
        {" ", Pattern(R"((?i)bearer ([\w.~+/=-]{8,16384}))")},
        {"=",
         Pattern(R"((?i)[?&](?:[\w-]{0,20}(?:token|password|secret|signature)|api_?key|sig)=([^\s&"']{1,16384}))")},
        {"=", Pattern(R"((?i)(?:passw(?:or)?d|passphrase|secret|token|(?:_|-(?:with|db|admin|user)-)pass|_pwd|)"
                      R"((?:api|access|private|secret|licen[cs]e)[_-]?key)(?::STRING)?=)" +
                      value)},
        {"--", Pattern(R"((?i)--(?:[a-z]{1,16}-){0,3}(?:passw(?:or)?d|passphrase|token|api-key) (?!-))" + value)},
    };
    return shapes;
}

struct Span {
    std::size_t context;  ///< where the text starts that marks it as a secret
    std::size_t begin;
    std::size_t end;
};

bool is_inside_word(std::string_view text, std::size_t at, std::size_t size) {
    const auto is_letter = [&](std::size_t index) {
        return index < text.size() && std::isalnum(static_cast<unsigned char>(text[index])) != 0;
    };
    // Only its end counts where that is enough, since `mysql -pSECRET` has no start.
    return size < shortest_anywhere &&
           (is_letter(at + size) || (size < shortest_guessed && at > 0 && is_letter(at - 1)));
}

bool is_inside_any(std::string_view text, std::size_t at, const std::string& secret, const Strings& names) {
    for (const std::string& name : names) {
        for (std::size_t offset = name.find(secret); offset <= at; offset = name.find(secret, offset + 1)) {
            if (text.substr(at - offset, name.size()) == name) return true;
        }
    }
    return false;
}

/// In order, with those that overlap joined.
std::vector<Span> find_secrets(std::string_view text, const Strings& secrets, const Strings& public_texts) {
    std::vector<Span> spans;
    for (const std::string& secret : secrets) {
        for (std::size_t at = 0; at < text.size(); ++at) {
            const void* found = memmem(text.data() + at, text.size() - at, secret.data(), secret.size());
            if (!found) break;
            at = static_cast<const char*>(found) - text.data();
            if (!is_inside_word(text, at, secret.size()) && !is_inside_any(text, at, secret, public_texts))
                spans.push_back({at, at, at + secret.size()});
        }
    }
    // Every shape has one of these, and a name or a path has none.
    const auto has = [&](char sign) { return text.find(sign) != std::string_view::npos; };
    const bool may_have_shape = text.size() >= shortest_anywhere && (has(' ') || has(':') || has('='));
    for (const Shape& shape : secret_shapes()) {
        if (!may_have_shape) break;
        if (text.find(shape.sign) == std::string_view::npos) continue;
        for (const Match& match : shape.pattern.search_all(text)) {
            spans.push_back({match.begin, match.end - match[1].size(), match.end});
        }
    }
    if (spans.empty()) return spans;
    std::ranges::sort(spans, [](const Span& left, const Span& right) { return left.begin < right.begin; });
    std::vector<Span> joined;
    for (const Span& span : spans) {
        if (joined.empty() || span.begin >= joined.back().end) joined.push_back(span);
        joined.back().context = std::min(joined.back().context, span.context);
        joined.back().end = std::max(joined.back().end, span.end);
    }
    return joined;
}

std::string blank_out(std::string_view text, const std::vector<Span>& spans) {
    std::string result;
    std::size_t copied = 0;
    for (const Span& span : spans) {
        if (span.begin >= text.size()) break;
        result.append(text.substr(copied, span.begin - copied)).append(blank);
        copied = std::min(span.end, text.size());
    }
    return result.append(text.substr(copied));
}

/// The last place up to `wanted` that parts no secret from its context.
std::size_t safe_cut(const std::vector<Span>& spans, std::size_t wanted) {
    std::size_t cut = wanted;
    std::for_each(spans.rbegin(), spans.rend(), [&](const Span& span) {
        if (span.context < cut && cut < span.end) cut = span.context;
    });
    return cut > 0 ? cut : wanted;  // nothing but secrets: memory stays bounded all the same
}

std::string percent_decoded(std::string_view text) {
    static const Pattern escape("%([0-9A-Fa-f]{2})");
    return escape.replace_each(
        text, [](const Match& match) { return std::string(1, static_cast<char>(std::stoi(match[1], nullptr, 16))); });
}

/// Of `[scheme://]user:password@host`; empty if there is none.
std::string_view password_in(std::string_view url) {
    if (const std::size_t scheme = url.find("://"); scheme != std::string_view::npos) url.remove_prefix(scheme + 3);
    url = url.substr(0, url.find('/'));
    const std::size_t colon = url.find(':');
    const std::size_t at = url.rfind('@');
    return at != std::string_view::npos && colon < at ? url.substr(colon + 1, at - colon - 1) : "";
}

bool is_field_name(std::string_view key) {
    return key == "sha256" || std::ranges::all_of(key, [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; });
}

/// Programs act on these fields, and a password may well be "success" or the name of a package.
bool is_identifying(std::string_view field) {
    static const Strings fields = split_words(
        "kind status event severity id role runner outcome lifetime needs origin did name version toolchain module "
        "modules moduleclass dependencies builddependencies sha256 installed blocksmith modulefiles file path any "
        "folder folders directory work_dir build_dir data_dir log plugin easyblock");
    return contains(fields, field);
}

}  // namespace

bool is_secret_name(std::string_view variable) {
    static const Pattern secret(
        "TOKEN(?!I[SZ])|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY|"
        "(^|_)(PASS|JWT|PAT|AUTH|COOKIE)(_|$)|_(PWD|PW|KEY)$|SSHPASS");
    // These tell where a secret is, come from a module whose name happens to fit, or choose a method.
    static const Pattern harmless(
        "_(FILE|PATH|DIR|SOCK|URL)$|^EB(ROOT|VERSION|DEVEL|EXTSLIST)|^__LMOD|"
        "(^D?|_)(USE|ENABLE|HAVE|WITH)_(.*_)?AUTH$|AUTH_(TYPE|METHOD|MODE|BACKEND)$");
    const std::string name = to_upper(variable);
    return secret.found_in(name) && !harmless.found_in(name);
}

Redactor::Redactor(const Environment& environment) {
    for (const auto& [name, value] : environment) {
        if (value.size() >= shortest_guessed && is_secret_name(name)) add_secret(value);
        if (!contains(value, "://") && !ends_with(to_lower(name), "_proxy")) continue;
        const std::string_view password = password_in(value);
        if (password.size() >= shortest_guessed) {
            add_secret(password);
            add_secret(percent_decoded(password));
        } else if (!password.empty() && !contains(value, "://")) {
            add_secret(value);  // without a scheme, nothing else marks it
        }
    }
}

void Redactor::add_secret(std::string_view secret) {
    for (const std::string& line : split(secret, '\n')) {
        const std::string_view text = trim(line);
        static const Pattern is_switch(R"((?i)\A(?:)" + std::string(switch_words) + R"()?\z)");
        if (!is_switch.found_in(text) && !contains(secrets_, text)) secrets_.emplace_back(text);
    }
}

void Redactor::add_secrets_in(std::string_view text) {
    for (const Span& span : find_secrets(text, {}, {})) add_secret(text.substr(span.begin, span.end - span.begin));
}

void Redactor::add_public(const std::string& text) {
    const auto is_in_text = [&](const std::string& secret) { return contains(text, secret); };
    if (std::ranges::any_of(secrets_, is_in_text) && !contains(public_, text)) public_.push_back(text);
}

std::string Redactor::redact(std::string_view text) const {
    return blank_out(text, find_secrets(text, secrets_, public_));
}

Value Redactor::redact(const Value& value) const {
    Value copy = value;
    redact_in_place(copy);
    return copy;
}

void Redactor::redact_in_place(Value& value) const {
    if (value.is_text()) {
        const std::vector<Span> spans = find_secrets(value.as_text(), secrets_, public_);
        if (!spans.empty()) value = blank_out(value.as_text(), spans);
    } else if (value.is_list()) {
        for (Value& item : value.as_list()) redact_in_place(item);
    }
    if (!value.is_dict()) return;
    bool has_blanked_key = false;
    for (auto& [key, item] : value.as_dict()) {
        if (!secrets_.empty() && !item.is_dict() && is_identifying(key)) {
            Redactor().redact_in_place(item);
        } else {
            redact_in_place(item);
        }
        if (is_field_name(key)) continue;
        const std::vector<Span> spans = find_secrets(key, secrets_, public_);
        if (!spans.empty()) key = blank_out(key, spans);
        has_blanked_key = has_blanked_key || !spans.empty();
    }
    if (!has_blanked_key) return;
    Dict merged;  // two keys may have become one
    merged.update(value.as_dict());
    value = std::move(merged);
}

RedactingStream::RedactingStream(Redactor redactor, std::function<void(std::string_view)> sink)
    : redactor_(std::move(redactor)), sink_(std::move(sink)) {}

void RedactingStream::write(std::string_view chunk) {
    if (const std::size_t line_end = chunk.rfind('\n'); line_end != std::string_view::npos) {
        held_ += chunk.substr(0, line_end + 1);
        chunk.remove_prefix(line_end + 1);
        flush();
    }
    held_ += chunk;
    if (held_.size() < longest_held_line) return;

    std::size_t margin = longest_shape;
    for (const std::string& secret : redactor_.secrets_) margin = std::max(margin, secret.size());
    if (held_.size() < 2 * margin) return;
    const std::vector<Span> spans = find_secrets(held_, redactor_.secrets_, redactor_.public_);
    const std::size_t cut = safe_cut(spans, held_.size() - margin);
    sink_(blank_out(std::string_view(held_).substr(0, cut), spans));
    held_.erase(0, cut);
}

void RedactingStream::flush() {
    if (held_.empty()) return;
    const std::string text = redactor_.redact(held_);
    held_.clear();
    sink_(text);
}

}  // namespace blocksmith
