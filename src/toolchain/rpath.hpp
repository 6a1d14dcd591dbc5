#pragma once

#include "toolchain/environment.hpp"

namespace blocksmith::toolchain {

struct RpathOptions {
    std::string folder;        ///< where the wrappers will be
    std::string install_path;  ///< its lib and lib64 are always in the RPATH
    Strings temporary_paths;   ///< the build folder and $TMPDIR: never in the RPATH
    Strings filters;           ///< --rpath-filter: regular expressions for other folders to leave out
    Strings overrides;         ///< --rpath-override-dirs: folders that come first
    /// Where a command is on the build's PATH, before the wrappers are; nothing if it is not there.
    std::function<std::optional<std::string>(const std::string& command)> find_program;
    /// The file to which each compilation adds a line with its sources and processor flags; may be empty.
    std::string notes;
};

struct Wrapper {
    std::string path;
    std::string text;
};

struct RpathWrappers {
    std::vector<Wrapper> files;  ///< to be written as executables
    std::string path_entry;      ///< to go first on PATH
};

/// Bash scripts that stand in for the compilers and linkers, and give each library folder of a link an RPATH entry.
/// They start no process but the real command. None if `environment.rpath` is false.
RpathWrappers rpath_wrappers(const BuildEnvironment& environment, const RpathOptions& options);

}  // namespace blocksmith::toolchain
