#pragma once

#include "store/record.hpp"

// One install in a build cache; docs/details/formats.md describes the files.

namespace blocksmith::cache {

constexpr int entry_format = 1;

/// All that decides a build, by name: "processor", "patch fix.patch".
using Facts = std::map<std::string, std::string>;
using Tree = store::Record::Tree;

/// For a fact that is too long to show, or nobody's business.
std::string digest_fact(std::string_view text);
std::string key_of(const Facts& facts);
/// In words, the causes before their consequences.
Strings differences(const Facts& cached, const Facts& wanted);

/// What is signed. It vouches for the archive.
struct Entry {
    int format = entry_format;
    std::string module;
    std::string folder;  ///< under the software's folder
    std::string key;
    Facts facts;
    Tree tree;
    std::string tied;   ///< why it serves no other tree; empty if it does
    Strings rewritten;  ///< the text files and links that get the new prefix then
    Strings features;   ///< of the processor that built it, as far as its code may use them
    Strings options;    ///< those that left a test or check out, or let it pass
    std::string built_on;
    std::string manifest;  ///< its digest
    std::string sha256;
    std::int64_t size = 0;
    BLOCKSMITH_FIELDS(required(format), module, folder, key, facts, tree, tied, rewritten, features, options, built_on,
                      manifest, sha256, size)

    // Under the cache's top.
    std::string archive() const { return folder + "/" + sha256 + ".tar.zst"; }
    std::string file() const;
};

/// Where an entry is that serves only `tree`, or else any.
std::string entry_file(const std::string& folder, const std::string& key, const std::optional<Tree>& tree);
/// Names a folder's entries, one a line, since a web server lists no directory.
inline std::string index_file(const std::string& folder) {
    return folder + "/index";
}

/// Of a text whose signature holds. Throws with the cause alone.
Entry parse_entry(const std::string& text);

}  // namespace blocksmith::cache
