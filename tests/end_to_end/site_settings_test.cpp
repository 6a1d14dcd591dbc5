#include "support/site.hpp"

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

const std::string with_files = R"(easyblock = "Bundle"
postinstallcmds = ["cd %(installdir)s && mkdir bin lib && touch lib/liba.so && /usr/bin/env > bin/env && chmod 700 bin/env"]
)";

}  // namespace

TEST_CASE("a site's config.cfg decides the layout and the permissions") {
    Site site;
    site.environment["EASYBUILD_TMPDIR"] = site.path("scratch");
    site.write("etc/easybuild.d/site.cfg",
               "[config]\nsubdir-software = sw\nsubdir-modules = mf\nsuffix-modules-path = every\n"
               "[override]\numask = 007\nset-gid-bit = 1\nsticky-bit = 1\ngroup-writable-installdir = 1\n");
    site.succeed({"install", site.recipe("a/1", with_files)});
    CHECK(site.shell("cd prefix; stat -c %a sw sw/a sw/a/1 sw/a/1/lib sw/a/1/lib/* sw/a/1/bin/env mf/every | xargs")
              .all() == "3770 3770 3770 2770 660 770 3770\n");
    CHECK(is_file(site.prefix() + "/mf/base/a/1.lua"));
    CHECK_THAT(read_file(site.prefix() + "/sw/a/1/bin/env"),
               has("TMPDIR=" + site.path("scratch")) && !has("EASYBUILD_"));
    site.succeed({"verify"});

    site.succeed({"install", site.recipe("b/1", with_files), "--suffix-modules-path=", "--installpath-modules=flat"});
    CHECK(is_file(site.path("flat/b/1.lua")));
}

TEST_CASE("a read-only install can be rebuilt and removed by its owner") {
    const Site site;
    const std::string recipe = site.recipe("a/1", with_files);
    // Root writes anywhere, unless it gives that right up.
    const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override " : "";
    for (const char* option : {"--rebuild", "--rebuild", "--disable-private-rebuild", "--module-only"}) {
        const Ran ran =
            site.shell(as_user + site.command_line({"install", recipe, "--rebuild", "--read-only-installdir", option}));
        INFO(option << ran.all());
        REQUIRE(ran.status == 0);
        CHECK(site.shell("find prefix/software/a/1 ! -type l -perm /222; ls -A prefix/software/a").all() == "1\n");
    }
    site.succeed({"verify"});
    CHECK(site.shell(as_user + site.command_line({"uninstall", "a/1", "--yes"})).status == 0);
    CHECK_FALSE(path_exists(site.installed("a/1")));
}

TEST_CASE("a group owns its install and its module turns others away") {
    const Site site;
    const std::string group = geteuid() == 0 ? "daemon" : std::string(trim(site.shell("id -gn").output));
    const std::string recipe = site.recipe("a/1", with_files + "group = ['" + group + "', 'Ask \"Ada\"']");
    site.succeed({"install", recipe, "--group=overruled", "--umask=022"});
    CHECK(site.shell("find prefix/software/a/1 ! -group " + group + " -o ! -type l -perm /007").all().empty());
    CHECK(site.shell("module load a/1 && stat -c %a $EBROOTA/bin/env").all() == "750\n");
    // A stand-in for the answer that Lmod would get for a stranger.
    site.write("other/b/1.lua",
               replace_all(read_file(site.module_file("a/1")), "userInGroup(\"" + group + "\")", "false"));
    CHECK_THAT(site.shell("module use other; module load b/1").errors, has("Ask \"Ada\""));
    const Ran unknown = site.blocksmith({"install", site.recipe("c/1", with_files), "--group=no-such-group"});
    CHECK(unknown.status != 0);
    CHECK_THAT(unknown.errors, has("there is no group 'no-such-group'"));
}

TEST_CASE("settings shape the module") {
    const Site site;
    site.recipe("a/1", with_files);
    const std::string recipe = site.recipe("b/1", with_files + "dependencies = ['a/1']\nmodextravars = { X = '1' }");
    site.succeed({"install", recipe, "-r", "--filter-env-vars=LD_LIBRARY_PATH,X", "--disable-module-depends-on"});
    CHECK(site.shell("module load b/1; echo ${LD_LIBRARY_PATH-none} ${X-none} ${LIBRARY_PATH:+set}; module unload b; "
                     "echo $LOADEDMODULES")
              .all() == "none none set\na/1\n");
    CHECK_THAT(
        site.explain(recipe, {"--disable-module-depends-on", "--recursive-module-unload"})["modulefile"].as_text(),
        has("depends_on(\"a/1\")"));
    const std::string bundle = site.recipe(
        "c/1", "easyblock = 'Bundle'\nexts_defaultclass = 'Binary'\nexts_list = [{ name = 'e', version = '1' }]");
    CHECK_THAT(site.explain(bundle)["modulefile"].as_text(), has("extensions(\"e/1\")"));
    CHECK_THAT(site.explain(bundle, {"--disable-module-extensions"})["modulefile"].as_text(), !has("extensions(\""));
}

TEST_CASE("enforced checksums stop an install before it starts") {
    const Site site;
    site.write("data", "x");
    const Ran ran = site.blocksmith(
        {"install", site.recipe("a/1", "easyblock = 'Binary'\nsources = ['data']"), "--enforce-checksums"});
    CHECK(ran.status != 0);
    CHECK_THAT(ran.errors, has("error: data has no checksum"));
    CHECK_FALSE(path_exists(site.installed("a")));
}

TEST_CASE("only an allowed loaded module reaches a build") {
    const Site site;
    site.succeed({"install", site.recipe("a/1", with_files)});
    const std::string install =
        "module load a/1; " + site.command_line({"install", "--rebuild", site.recipe("b/1", with_files)});
    CHECK(site.shell(install + " --detect-loaded-modules=error").status == 2);
    CHECK_THAT(site.shell(install).errors, has("without these loaded modules: a/1"));
    CHECK_THAT(read_file(site.installed("b/1/bin/env")), !has("/a/1/bin"));
    CHECK_THAT(site.shell(install + " --allow-loaded-modules=a").errors, !has("loaded modules"));
    CHECK_THAT(read_file(site.installed("b/1/bin/env")), has("/a/1/bin"));
}
