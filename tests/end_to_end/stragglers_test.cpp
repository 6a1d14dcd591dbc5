#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a build in a copy of a tree does not end the commands of a build in the original") {
    const Site site;
    const std::string recipe =
        site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['if mkdir " + site.path("begun") +
                               "; then until [ -e " + site.path("go") + " ]; do sleep 0.05; done; fi']");
    const Ran ran = site.shell(site.command_line({"install", recipe}) +
                               " & main=$!\nwhile [ ! -e begun ] && kill -0 $main; do sleep 0.05; done\n"
                               "cp -a prefix copy\n" +
                               shell_quote(build_path("bin/blocksmith")) + " install --prefix=copy " + recipe +
                               "\ntouch go; wait $main");
    INFO(ran.all());
    CHECK(ran.status == 0);
    CHECK(is_file(site.module_file("a/1")));
}

TEST_CASE("the shell of a reopened build is not marked as one of its commands") {
    const Site site;
    site.blocksmith({"install", site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['false']")});
    CHECK(site.shell("prefix/build/a/1/*.work/reopen.sh -c 'echo ${BLOCKSMITH_WORKER-none}'").output == "none\n");
}
