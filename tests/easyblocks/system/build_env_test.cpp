#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("BuildEnv gives users the toolchain's variables and RPATH wrappers until it is unloaded") {
    const Site site("pre fix");
    const std::string version(trim(site.shell("gcc -dumpfullversion").output));
    site.recipe("GCCcore/" + version, "easyblock = 'SystemCompiler'");
    site.succeed({"install", "--robot=.", "--optarch=GENERIC",
                  site.recipe("buildenv/1", "easyblock = 'BuildEnv'\ntoolchain = 'GCCcore/" + version + "'")});
    site.write("main.c", "int main(void) { return 0; }\n");
    const Ran ran = site.shell(
        "export CC=mine; module load buildenv && echo $CC $CFLAGS && $CC $CFLAGS -L$PWD/home main.c && "
        "readelf -d a.out | grep RPATH; module unload buildenv; echo $CC");
    CHECK(starts_with(ran.output, "gcc -O2 "));
    CHECK_THAT(ran.output, has(":" + site.path("home")));
    CHECK(ends_with(ran.output, "\nmine\n"));
    CHECK_THAT(read_file(site.installed("buildenv/1-GCCcore-" + version + "/bin/rpath_wrappers/compilers/gcc")),
               has("\nbs_folder=${BASH_SOURCE[0]%/*}\n"));
}
