#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// A site that has modules of its own in vendor/.
struct VendorSite : Site {
    /// Installs and verifies app/1 on that module, in a shell that `setup` has prepared. Returns the build's variables.
    std::string build_on(const std::string& module, const std::string& setup) const {
        recipe("app/1",
               "easyblock = 'Bundle'\npostinstallcmds = ['env > %(installdir)s/env']\n"
               "dependencies = [{ external = '" +
                   module + "' }]");
        const Ran ran =
            shell("set -e; module use $PWD/vendor; " + setup + "; " +
                  command_line({"install", "app-1.toml", "--rebuild"}) + "; " + command_line({"verify", "app/1"}));
        INFO(ran.all());
        REQUIRE(ran.status == 0);
        return "\n" + read_file(installed("app/1/env"));
    }
};

}  // namespace

TEST_CASE("a dependency may need a sticky module") {
    const VendorSite site;
    site.write("vendor/StdEnv/1.lua", "add_property('lmod', 'sticky')\nsetenv('SITE_ROOT', '/site')");
    site.write("vendor/mine/1.lua", "setenv('MINE', '1')");
    site.write("vendor/needy/1.lua", "prereq('StdEnv')\nsetenv('NEEDY', os.getenv('SITE_ROOT'))");
    site.write("vendor/plain/1.lua", "setenv('PLAIN', os.getenv('SITE_ROOT') or os.getenv('MINE') or 'neither')");
    CHECK_THAT(site.build_on("needy/1", "module load StdEnv mine"), has("\nNEEDY=/site\n") && !has("\nMINE="));
    CHECK_THAT(site.build_on("plain/1", "module load StdEnv"), has("\nPLAIN=/site\n") && !has("StdEnv"));
    CHECK_THAT(site.build_on("plain/1", "module load mine"), has("\nPLAIN=neither\n"));
}

TEST_CASE("a modulefile sees the variables that it reads and the build does not") {
    const VendorSite site;
    site.write("vendor/strict/1.lua",
               "setenv('STRICT', os.getenv('SITE_ARCH') .. '/lib')\n"
               "prepend_path('CPATH', '/strict')\nlocal before = os.getenv('CPATH')");
    site.write("vendor/tcl/1", "#%Module\nsetenv TCL $::env(SITE_ARCH)\n");
    site.write("vendor/lenient/1.lua",
               "load('inner/' .. (os.getenv('SITE_ARCH') or 'generic'))\n"
               "if not os.getenv('THREADS') then setenv('THREADS', '1') end");
    site.write("vendor/inner/generic.lua", "setenv('INNER', 'generic')");
    site.write("vendor/inner/zen.lua", "setenv('INNER', os.getenv('SITE_NAME') or os.getenv('DB_PASSWORD') or 'none')");
    const std::string variables = "export SITE_ARCH=zen CPATH=/mine THREADS=9 DB_PASSWORD=hunter2hunter2";
    CHECK_THAT(site.build_on("strict/1", variables), has("\nSTRICT=zen/lib\n") && !has("SITE_ARCH") && !has("/mine"));
    CHECK_THAT(site.build_on("tcl/1", variables), has("\nTCL=zen\n"));
    CHECK_THAT(site.build_on("lenient/1", variables + " SITE_NAME=here"),
               has("\nINNER=here\n") && has("\nTHREADS=1\n"));
    CHECK_THAT(site.build_on("lenient/1", variables), has("\nINNER=none\n"));
}

TEST_CASE("a dependency may be an alias from a modulerc file outside the tree") {
    const VendorSite site;
    site.write("vendor/fftw/3.3.lua", "setenv('FFTW', '3.3')");
    site.write("rc.lua", "module_alias('fft', 'fftw/3.3')\nmodule_version('fftw/3.3', 'stable')\n");
    site.write("rc", "#%Module\nmodule-alias tcl/fft fftw\n");
    CHECK_THAT(site.build_on("fft", "export MODULERCFILE=$PWD/rc.lua"), has("\nFFTW=3.3\n"));
    CHECK_THAT(site.build_on("fftw/stable", "export LMOD_MODULERCFILE=$PWD/rc:$PWD/rc.lua"), has("\nFFTW=3.3\n"));
    CHECK_THAT(site.build_on("tcl/fft", "export MODULERCFILE=$PWD/rc"), has("\nFFTW=3.3\n"));
    CHECK_THAT(site.build_on("fft", "cp rc.lua ~/.modulerc.lua"), has("\nFFTW=3.3\n"));

    site.write("home/.modulerc.lua", "module_version('lib/1', 'stable')\n");
    site.succeed({"install", site.recipe("lib/1", "easyblock = 'Bundle'")});
    site.succeed({"install", site.recipe("top/1", "easyblock = 'Bundle'\ndependencies = ['lib/stable']")});
    CHECK_THAT(site.blocksmith({"uninstall", "lib/1"}).errors, has("top/1"));
    CHECK(is_file(site.module_file("lib/1")));
}

TEST_CASE("a makefile may put MAKEFLAGS on a command line") {
    const Site site;
    const std::string sources = site.archive("app-1", {{"configure", "#!/bin/sh\necho ${1#--prefix=} > prefix\n"},
                                                       {"Makefile",
                                                        "all:\n\t$(MAKE) $(MAKEFLAGS) -C part done\n"
                                                        "install:\n\tcp part/done $$(cat prefix)\n"},
                                                       {"part/Makefile", "done:\n\techo \"$$MAKEFLAGS\" > done\n"}});
    site.succeed({"install", "--parallel=2",
                  site.recipe("app/1",
                              "easyblock = 'ConfigureMake'\n"
                              "sanity_check_paths = { files = ['done'], dirs = [] }\n" +
                                  sources)});
    // A make that starts a jobserver of its own passes on its -j.
    CHECK_THAT(read_file(site.installed("app/1/done")), has("--jobserver-auth=fifo:") && !has("-j2"));
}

TEST_CASE("a plugin is compiled again when a header from the include path changes") {
    Site site;
    site.environment["XDG_CACHE_HOME"] = site.path("cache");
    site.environment["CPLUS_INCLUDE_PATH"] = site.path("in clude#$");
    site.write("blocks/mine.cpp", R"(#include <blocksmith/plugin.hpp>
#include <site_facts.h>
BLOCKSMITH_PLUGIN(plugin) { plugin.easyblock(BLOCK_NAME, "A test").extends("Bundle"); }
)");
    const Strings listing{"easyblocks", "--include-easyblocks=blocks"};
    site.write("in clude#$/site_facts.h", "#define BLOCK_NAME \"FirstName\"\n");
    CHECK_THAT(site.succeed(listing).all(), has("FirstName") && has("compiling"));
    CHECK_THAT(site.succeed(listing).all(), has("FirstName") && !has("compiling"));
    site.write("in clude#$/site_facts.h", "#define BLOCK_NAME \"OtherName\"\n");
    CHECK_THAT(site.succeed(listing).output, has("OtherName"));
}
