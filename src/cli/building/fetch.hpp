#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

/// `install --fetch`. It leaves the install tree alone, and needs no Lmod.
ExitStatus fetch_sources(const Invocation& invocation);

}  // namespace blocksmith::cli
