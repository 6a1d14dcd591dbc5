#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::nvidia {

/// Sets the template by which a recipe names NVIDIA's download for the host. `spellings` is by architecture.
inline void set_architecture_template(Step& step, const char* name, const Dict& spellings) {
    const std::string architecture = step.host().cpu.arch;
    if (!spellings.contains(architecture))
        step.error("unsupported-architecture", "NVIDIA has no " + step.name() + " for " + architecture);
    step.set_template(name, spellings[architecture].text_or(architecture)).because("the host is " + architecture);
}

/// CUDA's `postproc` step.
void arrange_toolkit(Step& step);

}  // namespace blocksmith::nvidia
