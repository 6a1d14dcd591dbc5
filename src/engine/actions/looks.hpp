#pragma once

// Questions about files and programs, whose answers change nothing. A plan cannot answer all of them.

#include "engine/actions/kinds.hpp"
#include "system/environment.hpp"

namespace blocksmith::engine {
namespace look {

enum class PathType { none, file, directory };
BLOCKSMITH_ENUM(PathType, "", file, directory)

struct FileType : action::OnPath {
    static constexpr std::string_view tag = "file_type";
    using Answer = PathType;
};

struct ReadFile : action::OnPath {
    static constexpr std::string_view tag = "read_file";
    using Answer = std::string;
};

struct Glob {
    static constexpr std::string_view tag = "glob";
    using Answer = Strings;
    std::string path, pattern;
    BLOCKSMITH_FIELDS(required(path), required(pattern))
};

/// What matches under a prefix and is worth a place in a search path.
struct SearchPaths : Glob {
    static constexpr std::string_view tag = "search_paths";
    std::optional<action::Contents> needs;
};

struct Which {
    static constexpr std::string_view tag = "which";
    using Answer = std::string;
    std::string name;
    BLOCKSMITH_FIELDS(required(name))
};

struct Output {
    static constexpr std::string_view tag = "output";
    using Answer = std::string;
    std::string command;
    BLOCKSMITH_FIELDS(required(command))
};

struct OsPackage {
    static constexpr std::string_view tag = "os_package";
    using Answer = bool;
    Strings any;
    BLOCKSMITH_FIELDS(any)
};

}  // namespace look

struct Look {
    std::variant<look::FileType, look::ReadFile, look::Glob, look::SearchPaths, look::Which, look::Output,
                 look::OsPackage>
        question;
    std::string directory;  ///< of the unit, if an easyblock or hook asks
};

/// The question's Answer, encoded as plugins and traces get it.
Value look_at_system(const Look& look, const Environment& environment);

}  // namespace blocksmith::engine
