#include "sources/checksum.hpp"

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace blocksmith::sources {
namespace {

using Digests = std::map<std::string, std::string>;

/// One digest, or a choice or set of expectations.
struct Expectation {
    std::string algorithm;
    std::string digest;
    std::vector<Expectation> parts;
    bool is_choice = false;
};

/// How many hexadecimal digits; 0 for those that are numbers.
std::optional<std::size_t> digest_length(std::string_view algorithm) {
    static constexpr std::pair<std::string_view, std::size_t> lengths[] = {
        {"md5", 32}, {"sha1", 40}, {"sha256", 64}, {"sha512", 128}, {"size", 0}, {"crc32", 0}, {"adler32", 0}};
    for (const auto& [name, length] : lengths) {
        if (name == algorithm) return length;
    }
    return std::nullopt;
}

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
    const std::size_t length = digest_length(algorithm).value_or(0);
    if (length == 0) return parse_number(algorithm, value, file);
    const std::string digest = value.is_text() ? to_lower(value.as_text()) : "";
    if (digest.size() != length || digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
        throw malformed(value, file, algorithm + " has " + std::to_string(length) + " hexadecimal digits");
    }
    return {algorithm, digest};
}

Expectation parse(const Value& checksum, const std::string& file);

Expectation parse_list(const List& items, bool is_choice, const std::string& file) {
    if (items.size() == 2 && items[0].is_text() && digest_length(items[0].as_text())) {
        return parse_digest(items[0].as_text(), items[1], file);
    }
    Expectation whole{.is_choice = is_choice};
    for (const Value& item : items) whole.parts.push_back(parse(item, file));
    return whole;
}

Expectation parse(const Value& checksum, const std::string& file) {
    if (checksum.is_none()) return {};
    if (checksum.is_list()) return parse_list(checksum.as_list(), false, file);
    if (checksum.is_dict()) {
        if (const Value* own = checksum.as_dict().find(file)) return parse(*own, file);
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

void collect_algorithms(const Expectation& expected, Digests& digests) {
    if (!expected.algorithm.empty()) digests.emplace(expected.algorithm, "");
    for (const Expectation& part : expected.parts) collect_algorithms(part, digests);
}

void compute(const std::string& path, Digests& digests) {
    std::map<std::string, std::unique_ptr<Hasher>> hashers;
    for (const auto& [algorithm, digest] : digests) {
        if (digest_length(algorithm) != 0) hashers[algorithm] = Hasher::create(algorithm);
    }
    std::uint64_t size = 0;
    uLong crc = 0;
    uLong adler = 1;
    read_chunks(path, [&](std::string_view chunk) {
        throw_if_interrupted();
        for (const auto& [algorithm, hasher] : hashers) hasher->add(chunk);
        size += chunk.size();
        const auto* bytes = reinterpret_cast<const Bytef*>(chunk.data());
        if (digests.contains("crc32")) crc = crc32_z(crc, bytes, chunk.size());
        if (digests.contains("adler32")) adler = adler32_z(adler, bytes, chunk.size());
    });
    digests = {{"size", std::to_string(size)}, {"crc32", std::to_string(crc)}, {"adler32", std::to_string(adler)}};
    for (const auto& [algorithm, hasher] : hashers) digests[algorithm] = hasher->finish();
}

/// In the order of their worth.
enum class Outcome { wrong, unchecked, right };

Outcome compare(const Expectation& expected, const Digests& found, Strings& mismatches) {
    if (!expected.algorithm.empty()) {
        const std::string& digest = found.at(expected.algorithm);
        if (digest == expected.digest) return Outcome::right;
        mismatches.push_back("expected " + expected.algorithm + " " + expected.digest + ", found " + digest);
        return Outcome::wrong;
    }
    if (expected.parts.empty()) return Outcome::unchecked;
    Strings own;
    std::vector<Outcome> outcomes;
    outcomes.reserve(expected.parts.size());
    for (const Expectation& part : expected.parts) outcomes.push_back(compare(part, found, own));
    const auto [worst, best] = std::minmax_element(outcomes.begin(), outcomes.end());
    if (*(expected.is_choice ? best : worst) != Outcome::wrong) return *best;
    mismatches.insert(mismatches.end(), own.begin(), own.end());
    return Outcome::wrong;
}

}  // namespace

void validate_checksum(const Value& checksum, const std::string& file_name) {
    parse(checksum, file_name);
}

bool has_digest(const Value& checksum, const std::string& file_name) {
    Digests digests;
    collect_algorithms(parse(checksum, file_name), digests);
    return !digests.empty();
}

Verification verify_checksum(const std::string& path, const Value& checksum, const ChecksumOptions& options) {
    const std::string file = options.file_name.empty() ? base_name(path) : options.file_name;
    Expectation expected;
    const auto unusable = catch_error([&] { expected = parse(checksum, file); });
    if (unusable && !options.ignore_checksums) throw Error(*unusable);

    Digests digests{{"sha256", ""}};
    collect_algorithms(expected, digests);
    compute(path, digests);
    const std::string& sha256 = digests.at("sha256");
    if (unusable) return {Verdict::ignored, sha256, unusable->message + " (ignored)"};

    Strings mismatches;
    const Outcome outcome = compare(expected, digests, mismatches);
    if (outcome == Outcome::right) return {Verdict::verified, sha256};
    if (outcome == Outcome::unchecked) {
        return {Verdict::no_checksum, sha256, file + " has no checksum; its sha256 is " + sha256};
    }
    const std::string problem = "wrong checksum for " + file + ": " + join(mismatches, "; ");
    if (!options.ignore_checksums) throw Error::failure(problem);
    return {Verdict::ignored, sha256, problem + " (ignored)"};
}

}  // namespace blocksmith::sources
