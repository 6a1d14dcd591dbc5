#pragma once

#include <blocksmith/plugin.hpp>

namespace compilers {

/// Whether the recipe's configopts hold --disable-FEATURE. They follow the easyblock's own options, so they win.
inline bool disables(blocksmith::Context& context, const std::string& feature) {
    return blocksmith::contains(blocksmith::split_words(context.text("configopts")), "--disable-" + feature);
}

/// "x86_64"
inline std::string architecture(blocksmith::Context& context) {
    return context.host()["cpu"]["arch"].as_text();
}

/// What configs/compatibility/compilers.toml says about the host's architecture.
inline blocksmith::Value architecture_fact(blocksmith::Context& context, const char* fact) {
    return context.data("compatibility/compilers.toml")["architectures"][architecture(context)][fact];
}

/// Whether that release of binutils has ld.gold on this host.
inline blocksmith::Decision has_gold(blocksmith::Context& context, const std::string& binutils_version) {
    if (architecture_fact(context, "gold") == false) return {false, "gold has no port to " + architecture(context)};
    return blocksmith::by_version(binutils_version, {{">=2.44", false, "binutils 2.44 and later come without gold"},
                                                     {"*", true, "binutils before 2.44 comes with gold"}});
}

}  // namespace compilers
