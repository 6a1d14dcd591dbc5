#include "end_to_end/marked_site.hpp"
#include "system/pattern.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("the log of an install has the environment and the time of each command") {
    MarkedSite site;
    site.environment.insert({{"FLAVOUR", "it's mild"}, {"SITE_TOKEN", "o'k"}, {"UNRELATED", "1"}});
    site.succeed({"install", site.app(), "--keep-env=FLAVOUR,SITE_TOKEN"});
    const std::string log = site.shell("zcat " + site.installed("app/1.0/.blocksmith/build.log.gz")).output;
    CHECK_THAT(log, has("+ export CC=gcc\n") && has("+ export FLAVOUR=" + shell_quote("it's mild") + "\n"));
    CHECK_THAT(log, has("+ export SITE_TOKEN='***'\n") && !has("UNRELATED"));
    CHECK(Pattern(R"(^\+ export FLAVOUR=)").search_all(log.substr(0, log.find("== sanitycheck"))).size() == 1);
    const std::size_t commands = Pattern(R"(^\$ cd )").search_all(log).size();
    CHECK(commands >= 4);
    CHECK(Pattern(R"(^# \d{4}-\d\d-\d\dT[\d:]{8}Z\n\$ cd )").search_all(log).size() == commands);
}

TEST_CASE("redirected output names a long step and its log while it runs") {
    MarkedSite site;
    site.write("await", "#!/bin/sh\nuntil grep -q 'build for' " + site.path("out") + "; do sleep 0.2; done\n");
    const std::string recipe = site.app("prebuildopts = '" + site.path("await") + " && '");
    REQUIRE(site.shell(site.command_line({"install", recipe, "--step-time-limit=2m"}) + " 2>out").status == 0);
    CHECK_THAT(read_file(site.path("out")),
               has("[1/1] app/1.0: build for ") &&
                   has("; log: " + site.prefix() + "/build/app/1.0/system-system.work/build.log\n"));
}
