#pragma once

#include "store/place.hpp"

#include <blocksmith/fields.hpp>

namespace blocksmith::tree {

/// How an install differs from its manifest. Paths are relative to it, and sorted.
struct FileComparison {
    std::size_t checked = 0;
    Strings missing;
    Strings changed;
    Strings added;
    Strings present;  ///< the regular files of the manifest that are still regular files
    BLOCKSMITH_FIELDS(checked, missing, changed, added)
};

/// Reads the files on `threads` threads; with none, their content is not compared.
FileComparison compare_files(const store::Place& place, int threads);

}  // namespace blocksmith::tree
