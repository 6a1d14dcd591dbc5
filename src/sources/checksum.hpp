#pragma once

#include <blocksmith/value.hpp>

// The checksum of one file is one of:
//   none
//   "digest"                 sha256 or md5, told by its length
//   ["algorithm", digest]    md5, sha1, sha256, sha512, crc32, adler32 or size
//   {"any": [checksum...]}   one must hold
//   [checksum...]            all must hold
//   {"file name": checksum}

namespace blocksmith::sources {

/// One digest, or a choice or set of expectations.
struct Expectation {
    std::string algorithm;
    std::string digest;
    std::vector<Expectation> parts;
    bool is_choice = false;
};

/// Throws Error::input if the checksum is malformed, or is a table without the file.
Expectation parse_checksum(const Value& checksum, const std::string& file);

enum class Verdict {
    verified,
    no_checksum,
    ignored,  ///< it is wrong, and checksums are ignored
};

struct Verification {
    Verdict verdict = Verdict::no_checksum;
    std::string sha256;
    std::string warning;  ///< for the caller to show; empty if verified
};

struct ChecksumOptions {
    std::string file_name;  ///< for tables and messages; empty: the last part of the path
    bool ignore_checksums = false;
};

/// Reads the file once. A mismatch throws Error::failure with what was expected and found.
Verification verify_checksum(const std::string& path, const Value& checksum, const ChecksumOptions& options = {});

/// Whether it expects anything of the file. Throws as parse_checksum does.
bool has_digest(const Value& checksum, const std::string& file_name);

}  // namespace blocksmith::sources
