#include "support/site.hpp"

#include <fmt/core.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Its first build writes the file `begun`, and then waits for the file `go`.
std::string slow_easyconfig(const Site& site) {
    site.write("a-1.eb",
               fmt::format("name = 'a'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'A test'\n"
                           "toolchain = SYSTEM\neasyblock = 'Bundle'\npostinstallcmds = ['''cd %(installdir)s && "
                           "touch early && if [ ! -e {0} ]; then echo $PPID > {0}; until [ -e {1} ]; do "
                           "sleep 0.05; done; fi; touch %(installdir)s/late''']\n",
                           site.path("begun"), site.path("go")));
    return "a-1.eb";
}

Ran meanwhile(const Site& site, const std::string& build, const std::string& then) {
    return site.shell(build +
                      " >log 2>&1 & main=$!\nwhile [ ! -s begun ] && kill -0 $main; do sleep 0.05; done\n[ -s begun ] "
                      "|| { cat log; exit 1; }\n" +
                      then + "\ntouch go; wait $main || { cat log; false; }");
}

std::string easybuild_lock(const Site& site) {
    return site.installed(".locks/" + replace_all(site.installed("a/1"), "/", "_") + ".lock");
}

/// Stands in for a node whose locks are its own: the file names another node's process, and no lock is seen on it.
constexpr const char* as_seen_from_another_node =
    "lock=prefix/software/.blocksmith/a@1.lock; printf 'process 7 on other-node\\n7-1-2-3\\n' > new; mv new $lock\n";

}  // namespace

TEST_CASE("EasyBuild's lock is honoured and taken") {
    const Site site;
    const std::string recipe = slow_easyconfig(site), install = site.command_line({"install", recipe});
    const std::string lock = easybuild_lock(site);
    CHECK(meanwhile(site, install, "test -e " + lock + " && echo locked").all() == "locked\n");
    CHECK_FALSE(path_exists(lock));

    make_directories(lock);
    for (const Strings& arguments : {Strings{"install", recipe, "--rebuild"}, {"uninstall", "a/1"}})
        CHECK_THAT(site.blocksmith(arguments).errors, has("EasyBuild holds the lock " + lock) && has("[locked]"));
    site.succeed({"install", recipe, "--rebuild", "--waive=locked"});
    site.succeed({"install", recipe, "--rebuild", "--locks-dir=elsewhere"});
    CHECK(site.shell(install + " --rebuild --wait-on-lock-limit=-1 2>log & main=$!\n" +
                     "until grep -qs 'waiting for EasyBuild' log || ! kill -0 $main; do sleep 0.05; done\n[ -s begun ] "
                     "|| { cat log; exit 1; }\n" +
                     "kill -0 $main && rmdir " + lock + " && wait $main")
              .status == 0);
}

TEST_CASE("the real EasyBuild and Blocksmith keep out of each other's builds", "[.easybuild]") {
    const std::string program = value_of(current_environment(), "BLOCKSMITH_TEST_EB");
    if (program.empty()) FAIL("set BLOCKSMITH_TEST_EB to EasyBuild's eb");
    for (const bool easybuild_is_first : {true, false}) {
        const Site site;
        const std::string recipe = slow_easyconfig(site), ours = site.command_line({"install", recipe});
        const std::string theirs = join_words({shell_quote(program), recipe, "--prefix", site.prefix()});
        const Ran ran = meanwhile(site, easybuild_is_first ? theirs : ours, easybuild_is_first ? ours : theirs);
        INFO(ran.all());
        CHECK(ran.status == 0);
        CHECK_THAT(ran.all(), has(easybuild_is_first ? "EasyBuild holds the lock" : "already exists, aborting"));
        CHECK(is_file(site.installed("a/1/early")));
        CHECK(is_directory(site.installed("a/1/easybuild")) == easybuild_is_first);
        CHECK_FALSE(path_exists(easybuild_lock(site)));
        // Its install has no manifest, and a rebuild must still tell its files from the site's.
        site.write("prefix/software/a/1/key", "");
        REQUIRE(site.shell("touch -d '1 minute' prefix/software/a/1/key").status == 0);
        site.succeed({"install", recipe, "--rebuild"});
        CHECK(list_directory(site.installed("a/1")) == Strings{".blocksmith", "early", "key", "late"});
        CHECK(list_directory(site.installed("a")) == Strings{"1"});
    }
}

TEST_CASE("a build on a node with local locks is left alone") {
    const Site site;
    const std::string recipe = slow_easyconfig(site);
    std::string others = as_seen_from_another_node;
    for (const Strings& arguments :
         {Strings{"list"}, {"plan", recipe}, {"clean"}, {"install", recipe, "--buildpath=other"}})
        others += site.command_line(arguments) + "\n";
    const Ran ran = meanwhile(site, site.command_line({"install", recipe}), others);
    INFO(ran.all());
    CHECK(ran.status == 0);
    CHECK_THAT(ran.errors, has("process 7 on other-node holds the lock") && has("[locked]"));
    CHECK(list_directory(site.installed("a/1")) == Strings{".blocksmith", "early", "late"});
}

TEST_CASE("a command that reads leaves even a dead build's changes") {
    const Site site;
    const std::string recipe = slow_easyconfig(site), files = "find prefix -printf '%p %T@\\n' | sort";
    meanwhile(site, site.command_line({"install", recipe}),
              "worker=$(cat begun); kill -STOP $main $worker; kill -KILL $main $worker\n"
              "while grep -qs '^State:.[^Z]' /proc/$worker/status; do sleep 0.05; done\n"
              "touch go; until [ -e prefix/software/a/1/late ] || ((++looks > 20)); do sleep 0.05; done");
    const std::string before = site.shell(files).output;
    for (const Strings& arguments : {Strings{"list"}, {"plan", recipe}, {"verify"}, {"clean", "--preview"}})
        CHECK_THAT(site.blocksmith(arguments).errors, has("was cut short"));
    CHECK(site.shell(files).output == before);
    CHECK(path_exists(easybuild_lock(site)));
    site.succeed({"clean"});
    CHECK_FALSE(path_exists(site.installed("a/1")));
    CHECK_FALSE(path_exists(easybuild_lock(site)));
}
