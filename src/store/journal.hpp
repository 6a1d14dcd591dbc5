#pragma once

#include "store/place.hpp"

#include <blocksmith/fields.hpp>

namespace blocksmith::store {

/// Each change to an install is written down first.
struct Journal {
    enum class State {
        fresh,      ///< what is at the install's path is new and unfinished
        staged,     ///< the old install is untouched; the new one may be in the staging folder
        aside,      ///< the old install and module may have been moved away
        committed,  ///< the new install is whole: finish putting it in place
        removing,   ///< finish removing the install
    };

    State state = State::fresh;
    std::string build;  ///< under whose name an unfinished prefix is kept
    // To commit. `aside` and `backup` are names beside the install.
    std::string module_text;
    Strings added;
    Strings doubtful;
    std::string aside;
    std::string staged_inode;
    std::string backup;
    // To remove.
    Strings spared;
    // write_journal() fills in the rest.
    int format = 0;
    std::string software_path;
    std::string install;
    std::string module_file;
    std::string class_link;
    Strings module_times;
    BLOCKSMITH_FIELDS(format, required(state), software_path, install, module_file, class_link, module_times,
                      sparse(build), module_text, sparse(added), sparse(doubtful), sparse(aside), sparse(staged_inode),
                      sparse(backup), sparse(spared))
};
BLOCKSMITH_ENUM(Journal::State, fresh, staged, aside, committed, removing)

std::string journal_of(const Place& place);

/// The caller holds the place's lock.
void write_journal(const Place& place, Journal journal);
/// Nothing if there is none. Throws if it cannot be read, is damaged or is too new.
std::optional<Journal> read_journal(const std::string& path);

/// What a journal that was found in this tree is about. In a copy of a tree that is never a module of the original.
Place place_in(const Journal& journal, const std::string& software_path);

/// Whether someone, such as EasyBuild, has written the module since the journal was.
bool has_new_module(const Journal& journal, const Place& place);

}  // namespace blocksmith::store
