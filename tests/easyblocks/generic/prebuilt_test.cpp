#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("BinariesTarball makes programs of the files at the top and JAR fills CLASSPATH") {
    const Site site;
    site.write("tool.jar", "jar");
    site.succeed({"install",
                  site.recipe("king/1", "easyblock = 'BinariesTarball'\nsanity_check_paths.files = ['bin/king']\n" +
                                            site.archive("king", {{"king", "echo 42"}, {"doc/manual", "text"}})),
                  site.recipe("tool/1",
                              "easyblock = 'JAR'\nsources = ['tool.jar']\n"
                              "sanity_check_paths.files = ['tool.jar']")});
    CHECK(list_directory(site.installed("king/1/bin")) == Strings{"king"});
    CHECK(site.shell("module load king tool; king; echo $CLASSPATH").output ==
          "42\n" + site.installed("tool/1/tool.jar\n"));
}
