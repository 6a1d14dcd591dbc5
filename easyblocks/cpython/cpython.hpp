#pragma once

#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith::cpython {

struct State {
    bool runs_itself = false;  ///< the build profiles the new interpreter
    BLOCKSMITH_FIELDS(runs_itself)
};

/// Whether modules leave LD_LIBRARY_PATH alone, on which ctypes relies, but set LIBRARY_PATH.
bool needs_ctypes_patch(Context& context);

void configure(Step& step);
void sanitycheck(Step& step);

}  // namespace blocksmith::cpython
