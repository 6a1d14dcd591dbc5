#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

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
    CHECK_THAT(read_file(site.installed("app/1/done")), has("--jobserver-auth=fifo:"));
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
