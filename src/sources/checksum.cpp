#include "sources/checksum.hpp"

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/signals.hpp"

#include <zlib.h>

#include <algorithm>
#include <map>

namespace blocksmith::sources {
namespace {

using Digests = std::map<std::string, std::string>;

void collect_algorithms(const Expectation& expected, Digests& digests) {
    if (!expected.algorithm.empty()) digests.emplace(expected.algorithm, "");
    for (const Expectation& part : expected.parts) collect_algorithms(part, digests);
}

void compute(const std::string& path, Digests& digests) {
    std::map<std::string, Hasher> hashers;
    for (const auto& [algorithm, digest] : digests) {
        if (!contains(Strings{"size", "crc32", "adler32"}, algorithm)) hashers.emplace(algorithm, algorithm);
    }
    std::uint64_t size = 0;
    uLong crc = 0;
    uLong adler = 1;
    read_chunks(path, [&](std::string_view chunk) {
        throw_if_interrupted();
        for (auto& [algorithm, hasher] : hashers) hasher.add(chunk);
        size += chunk.size();
        const auto* bytes = reinterpret_cast<const Bytef*>(chunk.data());
        if (digests.contains("crc32")) crc = crc32_z(crc, bytes, chunk.size());
        if (digests.contains("adler32")) adler = adler32_z(adler, bytes, chunk.size());
    });
    digests = {{"size", std::to_string(size)}, {"crc32", std::to_string(crc)}, {"adler32", std::to_string(adler)}};
    for (auto& [algorithm, hasher] : hashers) digests[algorithm] = hasher.finish();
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
    append(mismatches, own);
    return Outcome::wrong;
}

}  // namespace

bool has_digest(const Value& checksum, const std::string& file_name) {
    Digests digests;
    collect_algorithms(parse_checksum(checksum, file_name), digests);
    return !digests.empty();
}

Verification verify_checksum(const std::string& path, const Value& checksum, const ChecksumOptions& options) {
    const std::string file = options.file_name.empty() ? base_name(path) : options.file_name;
    Expectation expected;
    const auto unusable = catch_error([&] { expected = parse_checksum(checksum, file); });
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
