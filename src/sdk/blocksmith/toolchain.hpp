#pragma once

#include <blocksmith/context.hpp>

namespace blocksmith {

/// What --optarch says: its one value for all compilers, or else that of the first of `compilers` that it names, as in
/// "GCC:-march=znver3;Go:v3". Empty if it says nothing.
std::string optarch_for(Context& context, const Strings& compilers);
/// Whether --optarch asks the toolchain's compilers for code that runs on every processor of the architecture.
bool is_generic_build(Context& context);

/// The build's GCCcore, or else its GCC.
std::optional<Dependency> gcc_of(Context& context);

}  // namespace blocksmith
