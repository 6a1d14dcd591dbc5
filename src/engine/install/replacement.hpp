#pragma once

#include "engine/job/job.hpp"
#include "system/finding.hpp"

// What an install would do to the files and modules that are there already.

namespace blocksmith::engine {

/// Whether the prefix has the package's module and the software that it loads.
bool is_present(const Job& job);

/// The caller holds the install's lock. Waivers are applied.
Findings check_replacement(const Job& job);
/// The same without the lock, before a run builds anything. Nothing while someone is at work on that install.
Findings check_replacement_ahead(const Job& job);
/// For a rebuild that cannot be private, because of `cause`.
Findings check_outage(const Job& job, const std::string& cause);
/// Throws the first error.
void refuse_on(const Findings& findings);

/// The install that the module loads now, if that is not where the package goes.
std::string install_elsewhere(const Job& job);
/// In words, the old install and modules that a success leaves.
Strings what_stays(const Job& job);

}  // namespace blocksmith::engine
