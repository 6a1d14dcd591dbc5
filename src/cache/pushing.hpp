#pragma once

#include "cache/entry.hpp"
#include "cache/signature.hpp"

namespace blocksmith::cache {

struct Pushed {
    Entry entry;
    bool was_there = false;  ///< the cache has this very install, or one that was tested more strictly
};

/// Puts an install into the cache in `directory`, as its manifest has it: without what was added since. Readers see the
/// whole entry or none. Throws if the install has no key, or is no longer what was built.
Pushed push(const store::Place& place, const std::string& directory, const SigningKey& key);

/// Of a record's options, those with which a build is good only for those who give them too.
Strings lenient_options(const Strings& options);

}  // namespace blocksmith::cache
