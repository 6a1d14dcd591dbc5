#pragma once

#include "cache/entry.hpp"
#include "cache/location.hpp"

namespace blocksmith::cache {

/// What an entry has to be to stand in for a build.
struct Wanted {
    std::string folder;
    std::string key;
    Facts facts;
    Tree tree;
    std::optional<Strings> features;  ///< of the node; nothing if they are not known
    Strings options;                  ///< as in Entry
};

/// An entry whose signature holds.
struct Found {
    Entry entry;
    std::string signer;
    Location location;
};

struct Lookup {
    std::vector<Found> hits;  ///< in the order of the caches
    Strings refusals;         ///< each names a file, and says why it cannot be used
    Strings near_miss;        ///< without a hit: what sets the nearest entry apart
};

/// A cache that fails is among the refusals. With `explains`, further entries are read to find the near miss.
Lookup look_up(const Wanted& wanted, const Settings& settings, const Environment& environment, bool explains);

/// Copies the archive to `file`, where nobody else can change it. Throws unless it is the one that was signed.
void fetch_archive(const Found& found, const std::string& file);
/// Unpacks that copy into the empty install, with the modes that it was built with, within the umask.
void unpack_archive(const Entry& entry, const std::string& file, const store::Place& place);

}  // namespace blocksmith::cache
