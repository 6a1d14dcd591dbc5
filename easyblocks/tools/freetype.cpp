#include <blocksmith/modules.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void module(Step& step) {
    step.parent();
    step.actions().remove_if([](const Action& action) { return action.pattern() == "include"; });
    add_header_folder(step, "include/freetype2", "programs include <ft2build.h>, and include has no other header");
}

void sanity_check(Step& step) {
    for (const char* file : {"lib/libfreetype.a", "lib/libfreetype.so", "lib/pkgconfig/freetype2.pc"})
        step.expect_file({file});
    step.expect_directory({"include/freetype2"});
    // From 2.9.1 on, that script is installed only on request.
    if (version_in(step.version(), "<2.9.1") || contains(step.text("configopts"), "--enable-freetype-config"))
        step.expect_file({"bin/freetype-config"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("freetype", "The font engine, with its headers on the search path")
        .versions(">=2.6,<3")
        .extends("ConfigureMake")
        .step("module", module)
        .step("sanitycheck", sanity_check);
}
