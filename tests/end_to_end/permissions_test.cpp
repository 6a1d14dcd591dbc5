#include "support/site.hpp"
#include "support/skipping.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("everyone whom the umask admits can read an install and nobody else can write to it") {
    const Site site;
    const std::string recipe = site.recipe("a/1", R"(easyblock = "Bundle"
postinstallcmds = ["cd %(installdir)s && mkdir d && touch private open hidden && chmod 600 private && chmod 777 open && chmod 111 hidden && chmod 500 d ."])");
    const auto modes = [&](const std::string& mask) {
        return site
            .shell(
                "rm -rf prefix; umask " + mask + "; " + site.command_line({"install", recipe}) +
                " >log 2>&1 || cat log; module load a/1 && cd $EBROOTA && stat -c %a . d private open hidden | xargs")
            .all();
    };
    CHECK(modes("027") == "750 550 640 755 551\n");
    CHECK(modes("022") == "755 555 644 755 555\n");
}

TEST_CASE("a rebuild keeps what lies beside the install and drops the link of an old class") {
    const Site site;
    const auto install = [&](const std::string& module_class, const std::string& command) {
        site.succeed({"install", "--rebuild",
                      site.recipe("a/1", "easyblock = 'Bundle'\nmoduleclass = '" + module_class +
                                             "'\npostinstallcmds = ['cd %(installdir)s/.. && " + command + "']")});
    };
    install("math", "echo key > licence && ln -s 1 current");
    install("tools", "cp licence copy && ln -sfn ./1 current");
    CHECK(list_directory(site.installed("a")) == Strings{"1", "copy", "current", "licence"});
    CHECK(site.shell("cd prefix/software/a && cat copy licence && readlink current").output == "key\nkey\n./1\n");
    CHECK_FALSE(path_exists(site.prefix() + "/modules/math/a/1.lua"));
    CHECK(is_symlink(site.prefix() + "/modules/tools/a/1.lua"));
}

TEST_CASE("a full disk is named and costs nothing") {
    const Site site;
    if (site.shell("unshare -rm true").status != 0) {
        skip("this needs a mount namespace for its small file system");
        return;
    }
    const std::string recipe = site.recipe(
        "a/1", "easyblock = 'Bundle'\npostinstallcmds = ['head -c 600000 /dev/zero > %(installdir)s/data']");
    const std::string install = site.command_line({"install", recipe, "--buildpath=build"});
    site.write("story",
               "mkdir prefix && mount -t tmpfs -o size=1m none prefix && head -c 600000 /dev/zero > prefix/other\n" +
                   install + "; echo status $?; find prefix -name '*.lua'; rm prefix/other\n" + install);
    const Ran ran = site.shell("unshare -rm bash story");
    CHECK(ran.output == "failed a/1 (in the step postproc)\n  the command exited with status 1\n  log: " +
                            site.path("build/a/1/system-system.work/build.log") + "\nstatus 1\ninstalled a/1\n");
    CHECK_THAT(ran.errors, has("the disk or the quota is full"));
}
