#pragma once

#include <blocksmith/host.hpp>

namespace blocksmith::host {

/// What a node's operating system offers to programs. Only `verify --host` needs it, so it is no part of a Host, which
/// goes into every job, record and report. Empty means "not known".
struct Runtime {
    std::string glibc;
    std::string glibcxx;  ///< the newest symbol version of its libstdc++
    Strings libraries;    ///< sorted; those that the loader finds by itself
    BLOCKSMITH_FIELDS(glibc, glibcxx, libraries)
};

Runtime detect_runtime();
/// The table `runtime` of a profile. Throws an input error with the place.
Runtime load_runtime(const std::string& name_or_file, const std::string& configs);
void save_profile(const Host& host, const Runtime& runtime, const std::string& path);

}  // namespace blocksmith::host
