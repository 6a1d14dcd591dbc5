#pragma once

#include "store/place.hpp"

// Each change to an install is written to a journal first. Its states:
//   fresh       what is at the install's path is new and unfinished
//   staged      the old install is untouched; the new one may be in the staging folder
//   aside       the old install and module may have been moved away
//   committed   the new install is whole: finish putting it in place
//   removing    finish removing the install

namespace blocksmith::store {

std::string journal_of(const Place& place);

/// The caller holds the place's lock.
void write_journal(const Place& place, const char* state, const Dict& more = {});
/// Nothing if there is none. Throws if it cannot be read, is damaged or is too new.
std::optional<Value> read_journal(const std::string& path);

/// What a journal that was found in this tree is about. In a copy of a tree that is never a module of the original.
Place place_in(const Value& journal, const std::string& software_path);

/// Whether someone, such as EasyBuild, has written the module since the journal was.
bool has_new_module(const Value& journal, const Place& place);

}  // namespace blocksmith::store
