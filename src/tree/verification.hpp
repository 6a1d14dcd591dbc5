#pragma once

#include "host/host.hpp"
#include "tree/file_comparison.hpp"
#include "tree/host_fit.hpp"
#include "tree/inventory.hpp"
#include "tree/replay.hpp"

// Is an install still what was built, and does it work on this node?

namespace blocksmith::tree {

struct MissingLibrary {
    std::string library;
    Strings files;  ///< that need it
    BLOCKSMITH_FIELDS(library, files)
};

struct Verification {
    std::string module;
    suites::ProbeStatus status = suites::ProbeStatus::not_run;  ///< not run without a record, unless something fails
    Strings problems;
    Strings not_run;
    std::optional<FileComparison> files;
    std::vector<MissingLibrary> missing_libraries;
    std::optional<SanityResult> sanity_check;
    std::vector<suites::Probe> probes;
    // Only for a profile.
    std::optional<needs::Needs> needs;
    Strings notes;
    BLOCKSMITH_FIELDS(module, status, problems, not_run, files, missing_libraries, sanity_check, probes, sparse(needs),
                      sparse(notes))
};

struct Verifier {
    const Inventory& inventory;
    const Settings& settings;
    const Environment& user;
    host::Host node;
    std::string data_dir;
    bool files_only = false;  ///< run nothing: no module is loaded

    /// Whatever is wrong with the install is in the result.
    Verification verify(const Install& install) const;
    /// In place of that: whether it can run on another node. What keeps it from running is among the problems.
    Verification verify_for(HostFit& profile, const Install& install) const;
};

}  // namespace blocksmith::tree
