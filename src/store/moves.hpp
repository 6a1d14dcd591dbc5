#pragma once

#include "store/place.hpp"

// The hidden names that an install and its module take while they change, and the moves between them.

namespace blocksmith::store {

/// Beside the original, since a rename cannot cross file systems. Lmod passes over names that end in a tilde.
std::string hidden_sibling(const std::string& path, const std::string& suffix);
/// Where the old install or module waits until the new one is whole.
std::string previous(const std::string& path);
/// Stands in for the folder above the install.
std::string staging_of(const Place& place);
std::string staged_install(const Place& place);

/// Also a read-only one, which the kernel would not move to another parent.
void move_folder(const std::string& from, const std::string& to);
/// Gives it a hidden name first, so that a kill leaves no half of it at its path. What cannot be removed keeps that
/// name: NFS does not let go of a file while a process has it open.
void discard_tree(const std::string& path);
constexpr const char* discarded_ending = ".discarded~";
/// A line for the user about each such remainder of this install.
Strings warnings_of_remains(const Place& place);
/// Empty if there is no such file.
std::string inode_of(const std::string& path);

/// The module file, and the one in Tcl that EasyBuild may have written for the same install.
Strings module_files(const Place& place);
/// The module file and its class link, as far as the place has them.
Strings module_and_link(const Place& place);
/// Removes the folder's link named `default`, if its module is gone.
void remove_lost_default(const std::string& folder);
/// Removes the links to the module from the folders of all classes, but not `kept`. A place without a class has none.
void remove_class_links(const Place& place, const std::string& kept = {});
/// In one rename, so that no load falls between the old link and the new.
void put_link(const std::string& path, const std::string& target);
/// Writes the module and its link, each in one rename, in place of what was there.
void put_module(const Place& place, const std::string& text);
/// Removes what write_file_atomically() leaves of `path` when it is killed.
void remove_drafts(const std::string& path);

}  // namespace blocksmith::store
