#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void install(Step& step) {
    step.parent();
    for (const char* name : {"/bin/lex", "/bin/lex++"}) step.symlink("flex", step.install_dir() + name).if_needed();
}

void sanity_check(Step& step) {
    for (const char* file : {"bin/flex", "bin/lex", "bin/lex++", "include/FlexLexer.h", "lib/libfl.a"})
        step.expect_file({file});
    step.run("echo %% | lex -t > scanner.c").because("flex needs m4 at run time");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("flex", "The scanner generator, also as lex")
        .extends("ConfigureMake")
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
