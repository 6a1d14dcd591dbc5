#pragma once

#include "store/place.hpp"

// Each change to an install is written to a journal first, and completed or undone by reading that journal. So the
// next command does after a kill what the dead process would have done.
//
// The states of a journal:
//   fresh       what is at the install's path is new and unfinished
//   staged      the old install is untouched; the new one may be in the staging folder
//   aside       the old install and module may have been moved away
//   committed   the new install is whole: finish putting it in place
//   removing    finish removing the install

namespace blocksmith::store {

/// The caller holds the place's lock.
void write_journal(const Place& place, const char* state, const Dict& more = {});

/// Finishes or undoes what the journal tells of, if there is one. The caller holds the place's lock.
void recover(const Place& place);
/// The same for every install of the tree whose lock is free. Returns their folders. A colleague's change that this
/// user cannot finish is left to them, and stops only work on that install.
Strings recover_all(const std::string& software_path);

/// Removes the module, its links and then the install, but not the files in `spared` (paths under the install) nor the
/// folders above them. Once it has begun, the next command completes it. The caller holds the place's lock.
void remove_install(const Place& place, const Strings& spared = {});

/// Empty if there is no such file.
std::string inode_of(const std::string& path);

}  // namespace blocksmith::store
