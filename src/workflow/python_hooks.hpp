#pragma once

#include "plan/plan.hpp"
#include "workflow/invocation.hpp"

// The hooks of a site's hooks.py that belong to a whole run: docs/python-hooks.md.

namespace blocksmith::workflow {

enum class HookMode { dry, real };

/// Does the work between start_hook and end_hook, with the settings and variables that start_hook has changed. If the
/// work fails, fail_hook or cancel_hook is called in place of end_hook.
ExitStatus with_python_hooks(Invocation invocation, HookMode mode,
                             const std::function<ExitStatus(const Invocation&)>& work);

/// Adds parse_hook after the edit that the options have.
void add_parse_hook(const Invocation& invocation, resolve::Options& options);
/// Adds the toolchains and the naming scheme that the site has in Python.
void add_site_classes(const Invocation& invocation, resolve::Options& options);
/// Those of a naming scheme in Python; otherwise none.
Strings entry_levels(const Invocation& invocation);
/// pre_build_and_install_loop_hook without `builds`, and the one after the loop with them.
void call_loop_hook(const Invocation& invocation, const plan::Plan& plan,
                    const std::vector<report::BuildResult>* builds = nullptr);
/// Where the processes of this run share what the hooks remember; empty without hooks.
std::string hook_memory_file(const Invocation& invocation);

}  // namespace blocksmith::workflow
