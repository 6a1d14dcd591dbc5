#pragma once

#include "engine/install/explain.hpp"

// Sources and patches apart from a build. They are read off the package's plan, so no dependency has to be installed.

namespace blocksmith::engine {

struct Fetched {
    std::size_t files = 0;
    std::size_t downloaded = 0;
    BLOCKSMITH_FIELDS(files, downloaded)
};

std::vector<action::Fetch> fetches_in(const std::vector<PlannedStep>& steps);
/// Whether a file that they fetch is not here yet.
bool lacks_files(const Job& job, const std::vector<PlannedStep>& steps);

/// The steps `fetch` of its plan. Throws unless they name every file.
std::vector<PlannedStep> fetch_steps(const Job& job, const Resources& resources, const Notify& notify);

/// Obtains and verifies all of them, or only those that are missing. Throws for those that it
/// cannot get, after trying the others. Unless `only_missing`, the easyblocks' step `download` follows.
Fetched fetch_files(const Job& job, const Resources& resources, const Notify& notify, bool only_missing);

}  // namespace blocksmith::engine
