#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::python {

bool uses_pip(Context& context);
bool unpacks_sources(Context& context);
/// Whether what the package depends on may come from a package index.
bool may_download(Context& context);

/// Adds a command that builds or installs, cut off from package indexes unless the recipe wants them.
Action& run_offline(Step& step, const std::string& command);
/// Installs into `prefix` in the standard layout, with its folders on the search paths for the rest of the step.
/// The command gets the id `id`.
void install_into(Step& step, const std::string& prefix, std::string_view id);
/// An error if the command with that id, of an earlier round, fetched a package.
void refuse_downloads(Step& step, std::string_view id);
/// Whether only its output can show that a command fetched nothing.
bool must_watch_downloads(Context& context);

}  // namespace blocksmith::python
