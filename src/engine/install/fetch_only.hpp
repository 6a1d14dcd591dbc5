#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"

// Sources and patches apart from a build. They are read off the package's plan, so no dependency has to be installed.

namespace blocksmith::engine {

/// Whether a file that `plan` fetches is not here yet.
bool lacks_files(const Job& job, const Value& plan);

/// The steps `fetch` of its plan. Throws unless they name every file.
List fetch_steps(const Job& job, const Resources& resources, const Notify& notify);

/// Obtains and verifies all of them, or only those that are missing: {files, downloaded}. Throws for those that it
/// cannot get, after trying the others. Unless `only_missing`, the easyblocks' step `download` follows.
Value fetch_files(const Job& job, const Resources& resources, const Notify& notify, bool only_missing);

}  // namespace blocksmith::engine
