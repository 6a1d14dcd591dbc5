#include "cli/resolving.hpp"

#include "host/host.hpp"

namespace blocksmith::cli {

resolve::Options resolve_options(const Invocation& invocation) {
    const std::string profile = invocation.settings.text("host");
    const std::string arch =
        profile.empty() ? "" : host::load_profile(profile, invocation.installation.data("configs")).cpu.arch;
    return resolve::options_from(invocation.settings, invocation.installation, invocation.environment,
                                 invocation.operands, arch);
}

}  // namespace blocksmith::cli
