#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::lmod {

/// Lmod's program: $LMOD_CMD, else on PATH, else where distributions put it. Throws Error if there is none.
std::string find_lmod(const Environment& environment);

/// The environment after `module load`, as bash would have it. Throws Error with Lmod's message.
/// With `bytecode`, a private directory, Lmod need not compile its own files each time.
Environment load(const std::string& lmod, const Strings& modules, const Environment& environment,
                 const std::string& bytecode = {});

/// `environment` with `module` and `ml` as exported functions of bash, if Lmod can be found from `user`.
Environment with_module_command(Environment environment, const Environment& user);

/// The environment after `module purge`, which leaves sticky modules.
Environment purge(const std::string& lmod, const Environment& environment);
/// The environment after `module --force purge`.
Environment unload_all(const std::string& lmod, const Environment& environment);
/// An item for load(), and not its last, that unloads whichever version of this software is loaded by then.
std::string unloading(const std::string& family);

}  // namespace blocksmith::lmod
