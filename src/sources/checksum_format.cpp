#include "sources/checksum.hpp"

#include "system/error.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <charconv>
#include <map>

namespace blocksmith::sources {
namespace {

/// How many hexadecimal digits; 0 for those that are numbers.
const std::map<std::string, std::size_t> digest_lengths{{"md5", 32}, {"sha1", 40}, {"sha256", 64}, {"sha512", 128},
                                                        {"size", 0}, {"crc32", 0}, {"adler32", 0}};

Error malformed(const Value& checksum, const std::string& file, const std::string& cause) {
    return Error::input("bad checksum " + to_json(checksum) + " for " + file + ": " + cause);
}

// EasyBuild writes crc32 and adler32 as "0x" and then decimal digits; other tools mean hexadecimal by that.
Expectation parse_number(const std::string& algorithm, const Value& value, const std::string& file) {
    if (value.is_integer()) return {algorithm, std::to_string(value.as_integer())};
    const std::string text = value.is_text() ? value.as_text() : "";
    const std::string digits = text.starts_with("0x") ? text.substr(2) : text;
    Expectation readings{.is_choice = true};
    for (const int base : {10, 16}) {
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
        const bool is_possible = algorithm == "size" ? base == 10 : number <= UINT32_MAX;
        if (error == std::errc() && *end == '\0' && is_possible) {
            readings.parts.push_back({algorithm, std::to_string(number)});
        }
    }
    if (readings.parts.empty()) throw malformed(value, file, algorithm + " is a number");
    return readings;
}

Expectation parse_digest(const std::string& algorithm, const Value& value, const std::string& file) {
    const std::size_t length = digest_lengths.at(algorithm);
    if (length == 0) return parse_number(algorithm, value, file);
    const std::string digest = value.is_text() ? to_lower(value.as_text()) : "";
    if (digest.size() != length || digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
        throw malformed(value, file, algorithm + " has " + std::to_string(length) + " hexadecimal digits");
    }
    return {algorithm, digest};
}

Expectation parse_list(const List& items, bool is_choice, const std::string& file) {
    if (items.size() == 2 && items[0].is_text() && digest_lengths.contains(items[0].as_text())) {
        return parse_digest(items[0].as_text(), items[1], file);
    }
    Expectation whole{.is_choice = is_choice};
    for (const Value& item : items) whole.parts.push_back(parse_checksum(item, file));
    return whole;
}

}  // namespace

Expectation parse_checksum(const Value& checksum, const std::string& file) {
    if (checksum.is_none()) return {};
    if (checksum.is_list()) return parse_list(checksum.as_list(), false, file);
    if (checksum.is_dict()) {
        if (const Value* own = checksum.as_dict().find(file)) return parse_checksum(*own, file);
        if (checksum["any"].is_list()) return parse_list(checksum["any"].as_list(), true, file);
        throw Error::input("the checksums have no entry for " + file)
            .with_context("they name: " + join(checksum.as_dict().keys(), ", "));
    }
    const std::size_t length = checksum.is_text() ? checksum.as_text().size() : 0;
    if (length != 64 && length != 32) {
        throw malformed(checksum, file,
                        "it is neither a sha256 (64 digits), an md5 (32) nor an algorithm and a digest");
    }
    return parse_digest(length == 64 ? "sha256" : "md5", checksum, file);
}

}  // namespace blocksmith::sources
