#pragma once

#include "forge/repository.hpp"

// A job has no token and perhaps no network, so it gets the files of a pull request from the submitting command.

namespace blocksmith::cluster {

/// The revision with its trees in the state folder. Where they come from is one node's, and soon gone.
forge::Revision kept_for_jobs(forge::Revision revision, const std::string& state_folder);
/// Removes the trees that no submission has used for a day, and that no job needs that is yet to end.
void clear_trees(const std::string& state_folder);

}  // namespace blocksmith::cluster
