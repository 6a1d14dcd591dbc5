#pragma once

#include <blocksmith/bazel.hpp>
#include <blocksmith/plugin.hpp>

namespace blocksmith::bazel {

/// A folder that only this unit's Bazel uses.
inline std::string private_dir(Context& context, const std::string& name) {
    return join({context.unit().work_dir, "bazel", context.name(), name}, "/");
}

// bazel_build.cpp
/// Shell text: the program, its startup options and that command.
std::string bazel(Context& context, const char* command);
/// The options as shell text. `explain` shows each with its reason.
std::string spell(Context& context, const std::string& kind, const Value& options);
/// As shell text, after "--" if one has a minus.
std::string spell_targets(const Strings& targets);
Strings patterns(Context& context, const char* parameter);
Strings test_patterns(Context& context);

// downloads.cpp
Decision is_downloaded(Context& context);
void download(Step& step);
void add_download_options(Context& context, List& options);

// options.cpp
Decision version(Context& context);
/// False if the version is not known.
bool version_is(Context& context, const char* range);
Decision jobs(Context& context);
Decision startup_options(Context& context);
Decision build_options(Context& context);
Decision test_options(Context& context);

// repositories.cpp
void check_repositories(Step& step);
void fetch_repositories(Step& step);
void lay_out_repositories(Step& step);
void add_repository_options(Context& context, List& options);

}  // namespace blocksmith::bazel
