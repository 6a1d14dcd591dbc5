#pragma once

#include <blocksmith/plugin.hpp>

namespace compilers {

/// Whether the recipe's configopts hold --disable-FEATURE. They follow the easyblock's own options, so they win.
inline bool disables(blocksmith::Context& context, const std::string& feature) {
    return blocksmith::contains(blocksmith::split_words(context.text("configopts")), "--disable-" + feature);
}

/// "x86_64"
inline std::string architecture(blocksmith::Context& context) {
    return context.host().cpu.arch;
}

// configs/compatibility/compilers.toml
struct Architecture {
    std::string llvm, java, multilib;
    bool gold = true, nvptx = true;
    BLOCKSMITH_FIELDS(llvm, java, multilib, gold, nvptx)
};
struct NvptxTargets {
    std::string versions, source;
    blocksmith::Strings capabilities;
    BLOCKSMITH_FIELDS(versions, source, required(capabilities))
};
struct Facts {
    std::map<std::string, Architecture> architectures;
    std::vector<NvptxTargets> nvptx;
    BLOCKSMITH_FIELDS(required(architectures), required(nvptx))
};

inline Facts facts(blocksmith::Context& context) {
    return context.data<Facts>("compatibility/compilers.toml");
}

inline Architecture architecture_facts(blocksmith::Context& context) {
    return facts(context).architectures[architecture(context)];
}

/// Whether that release of binutils has ld.gold on this host.
inline blocksmith::Decision has_gold(blocksmith::Context& context, const std::string& binutils_version) {
    if (!architecture_facts(context).gold) return {false, "gold has no port to " + architecture(context)};
    return blocksmith::by_version(binutils_version, {{">=2.44", false, "binutils 2.44 and later come without gold"},
                                                     {"*", true, "binutils before 2.44 comes with gold"}});
}

}  // namespace compilers
