#pragma once

#include <blocksmith/value.hpp>

// What a site has put into an install, such as a licence key, outlives a rebuild. Paths are relative to the install.

namespace blocksmith::store {

struct Additions {
    Strings added;     ///< they go into the new install; a folder stands for all that it holds
    Strings doubtful;  ///< edited, or of unknown origin: they are set aside unless the new install has the same
    bool is_by_manifest = false;  ///< so the doubtful ones are known to be edited
};

/// By the manifest; or else by the time of EasyBuild's logs; or else everything is doubtful.
Additions additions_in(const std::string& install_dir);

/// What programs write beside their files as they run.
bool is_cache(const std::string& path);

/// A file or folder as it was when the install was copied.
struct FileStamp {
    std::string path;
    std::string stamp;
};

std::vector<FileStamp> stamps_of(const std::string& install_dir, const Strings& paths);
/// Removes from a copy of an install those files that nothing has changed, and the folders that are then empty.
void remove_unchanged(const std::string& copy, const std::vector<FileStamp>& stamps);

/// Moves the additions out of the old install. What cannot go into the new one goes to `aside`, or stays if that is
/// empty. After a kill it can be called again.
void carry_over(const Additions& additions, const std::string& old_dir, const std::string& new_dir,
                const std::string& aside);

}  // namespace blocksmith::store
