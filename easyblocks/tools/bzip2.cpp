#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

std::string make_options(Context& context) {
    const char* why = "bzip2's makefiles do not read the environment";
    Options options(context, "buildopts");
    options.add(R"(CC="$CC")", why);
    options.add(R"x(CFLAGS="-Wall -Winline $CFLAGS -g \$(BIGFILES)")x", why);
    return options.text();
}

void install(Step& step) {
    step.parent({{"installopts", join_words({step.text("installopts"), "PREFIX=" + shell_quote(step.install_dir())})}});
    if (!step.flag("with_shared_libs")) return;
    step.run(join_words({step.text("prebuildopts"), "make -f Makefile-libbz2_so", make_options(step)})).id("shared");
    const std::string library = "libbz2.so." + step.version(), folder = step.install_dir() + "/lib/";
    step.copy(library, folder + library).because("that makefile installs nothing");
    // Distributions disagree on the soname: libbz2.so.1.0 or libbz2.so.1.
    for (std::string link = library; link != "libbz2.so";) {
        link.erase(link.rfind('.'));
        step.symlink(library, folder + link);
    }
}

void sanity_check(Step& step) {
    for (const char* program : {"bunzip2", "bzcat", "bzdiff", "bzgrep", "bzip2", "bzip2recover", "bzmore"})
        step.expect_file({join_path("bin", program)});
    for (const char* file : {"include/bzlib.h", "lib/libbz2.a"}) step.expect_file({file});
    if (step.flag("with_shared_libs")) step.expect_file({"lib/libbz2.so"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("bzip2", "The compressor, with static and shared libraries")
        .extends("ConfigureMake")
        .parameter("with_shared_libs", "bool", true, "Build libbz2.so too")
        .skip("configure")
        .step("build",
              [](Step& step) {
                  step.parent({{"buildopts", make_options(step)}});
              })
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
