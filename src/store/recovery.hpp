#pragma once

#include "store/place.hpp"

// A change to an install is completed or undone by reading its journal. So the next command does after a kill what the
// dead process would have done.

namespace blocksmith::store {

/// Finishes or undoes what the journal tells of, if there is one. The caller holds the place's lock.
void recover(const Place& place);
/// The same for every install of the tree whose lock is free. Returns a line for the user about each. A change that
/// cannot be finished stops only work on that install.
Strings recover_all(const std::string& software_path, const std::string& locks_dir = {});
Strings recover_all(const Settings& settings);
/// For the commands that only read: a line about each journal of the tree.
Strings describe_unfinished_changes(const std::string& software_path);

/// Removes the module, its links and then the install, but not the files in `spared` (paths under the install) nor the
/// folders above them. Once it has begun, the next command completes it, unless the disk was too full for a
/// journal. The caller holds the place's lock.
void remove_install(const Place& place, const Strings& spared = {});

}  // namespace blocksmith::store
