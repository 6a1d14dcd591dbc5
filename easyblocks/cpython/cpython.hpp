#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::cpython {

/// "3.11"
inline std::string short_version(std::string_view version) {
    Strings parts = split(version, '.');
    parts.resize(2);
    return join(parts, ".");
}

/// Whether modules leave LD_LIBRARY_PATH alone, on which ctypes relies, but set LIBRARY_PATH.
bool needs_ctypes_patch(Context& context);
/// Keeps the user's own packages and pip's cache out of reach, for the extensions too.
void isolate(Step& step);

void configure(Step& step);
void sanitycheck(Step& step);

}  // namespace blocksmith::cpython
