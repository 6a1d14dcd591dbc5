#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a port that cannot write a patch leaves the old one, and no recipe") {
    const Site site;
    site.recipe("GCCcore/1", "easyblock = 'Bundle'");
    site.recipe("GCCcore/2", "easyblock = 'Bundle'");
    site.write("fix.sh", "#!/bin/sh\n" + std::string(100'000, '#'));
    site.write("out/fix.sh", "old");
    const std::string recipe =
        site.recipe("app/1", "easyblock = 'ConfigureMake'\ntoolchain = 'GCCcore/1'\npatches = [['fix.sh', '.']]");
    const Strings port{"port", recipe, "--to=GCCcore/2", "--output=out", "--overwrite"};
    CHECK_THAT(site.shell("trap '' XFSZ; ulimit -f 20; " + site.command_line(port)).errors, has("File too large"));
    CHECK(list_directory(site.path("out")) == Strings{"fix.sh"});
    CHECK(read_file(site.path("out/fix.sh")) == "old");
    site.succeed(port);
    CHECK(list_directory(site.path("out")) == Strings{"app-1-GCCcore-2.toml", "fix.sh"});
    CHECK(is_executable(site.path("out/fix.sh")));
}
