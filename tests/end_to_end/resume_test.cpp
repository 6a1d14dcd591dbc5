#include "end_to_end/marked_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("resume goes on at the step that failed") {
    MarkedSite site;
    site.fail("build-app");
    CHECK_THAT(site.fails({"install", site.app(), "--parallel=4"}).errors, has("--resume"));
    CHECK(site.ran() == "configure-app build-app");
    site.mend("build-app");
    site.fail("install-app");
    CHECK_THAT(site.fails({"install", site.app(), "--resume", "--parallel=3"}).errors,
               has("resuming at the step build"));
    CHECK(site.ran() == "build-app test-app install-app");
    CHECK_FALSE(path_exists(site.installed("app")));
    site.mend("install-app");
    site.succeed({"install", site.app(), "--resume", "--parallel=1"});
    CHECK(site.ran() == "install-app");
    CHECK(site.record()["tests"]["suites"].items().size() == 1);
    CHECK(list_directory(site.prefix() + "/software") == Strings{"app"});
    CHECK_THAT(site.shell("zcat " + site.installed("app/1.0/.blocksmith/build.log.gz")).output, has("./configure"));
}

TEST_CASE("mending a sanity path or adding a command repeats nothing") {
    MarkedSite site;
    site.fails({"install", site.app("", "ap")});
    CHECK(site.ran() == whole);
    CHECK_FALSE(path_exists(site.installed("app")));
    site.fails({"install", "--resume", site.app("", "alias")});
    site.succeed(
        {"install", "--resume", site.app("postinstallcmds = ['ln -s app %(installdir)s/bin/alias']", "alias")});
    CHECK(site.ran().empty());
    site.succeed({"verify"});
}

TEST_CASE("resume says what changed and starts where that is safe") {
    MarkedSite site;
    site.fails({"install", site.app("", "nothing")});
    site.ran();
    const auto resume = [&](const std::string& more) {
        return site.fails({"install", "--resume", site.app(more, "nothing")}).errors;
    };
    CHECK_THAT(resume("testopts = 'X=1'"), has("the step test runs again"));
    CHECK(site.ran() == "test-app");
    CHECK_THAT(resume("testopts = 'X=1'\ninstallopts = 'V=2'"), has("the step install changed"));
    CHECK(site.ran() == "configure-app build-app test-app install-app2");
    CHECK_THAT(resume("buildopts = 'V=3'"), has("V=3"));
    CHECK(site.ran() == "configure-app build-app3 test-app install-app");
    site.write("p.patch", "--- a/data\n+++ b/data\n@@ -1 +1 @@\n-one\n+two\n");
    resume("patches = ['p.patch']");
    site.write("p.patch", "--- a/data\n+++ b/data\n@@ -1 +1 @@\n-one\n+three\n");
    site.ran();
    CHECK_THAT(site.succeed({"install", "--resume", site.app("patches = ['p.patch']")}).errors,
               has("the step patch changed"));
    CHECK(site.ran() == whole);
    CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"app"});
    CHECK(read_file(site.installed("app/1.0/bin/app")) == "three\n");
}

TEST_CASE("resume notices a dependency that was built again and a directory that is gone") {
    MarkedSite site;
    const std::string library = site.recipe("lib/1.0", site.c_package("lib", "1.0"));
    site.succeed({"install", library});
    const std::string app = site.app("dependencies = ['lib/1.0']");
    site.fail("test-app");
    site.fails({"install", app});
    CHECK_THAT(site.fails({"install", app, "--resume"}).errors, has("resuming at the step test"));
    site.succeed({"install", "--rebuild", library});
    site.ran();
    CHECK_THAT(site.fails({"install", app, "--resume"}).errors, has("lib/1.0 was replaced"));
    CHECK(site.ran() == "configure-app build-app test-app");
    remove_tree(site.prefix() + "/build/app/1.0/system-system");
    site.mend("test-app");
    CHECK_THAT(site.succeed({"install", app, "--resume"}).errors, has("is gone"));
    CHECK(site.ran() == whole);
}

TEST_CASE("adding an exclusion does not compile again") {
    const MarkedSite site;
    const std::string sources = site.archive(
        "app-1.0",
        {{"CMakeLists.txt", "project(app NONE)\nenable_testing()\nadd_custom_target(x ALL " + site.mark("compile") +
                                ")\nadd_test(good true)\nadd_test(bad false)\n"
                                "install(FILES CMakeLists.txt DESTINATION bin)\n"}});
    const auto app = [&](const std::string& more) {
        return site.recipe("app/1.0", "easyblock = 'CMakeMake'\nruntest = true\ninstall_cmd = 'cmake --install .'\n" +
                                          sources + "sanity_check_paths = { files = [], dirs = ['bin'] }\n" + more);
    };
    CHECK_THAT(site.fails({"install", app("")}).output, has("failed: bad"));
    CHECK(site.ran() == "compile");
    site.fails({"install", "--resume", app("exclude_tests = ['bad']\npostinstallcmds = ['false']")});
    const Value tests = site.succeed({"install", "--resume", "--json", app("exclude_tests = ['bad']")})
                            .json()["builds"]
                            .items()
                            .at(0)["tests"];
    CHECK(site.ran().empty());
    CHECK(tests["passed"] == 1);
    CHECK(tests["excluded"].items().at(0)["test"] == "bad");
    CHECK(site.record()["tests"] == tests);
}

TEST_CASE("resume goes on inside an extension while the old install stays") {
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        MarkedSite site;
        site.succeed({"install", site.app()});
        site.fail("build-b");
        site.fails({"install", "--rebuild", mode, site.with_extensions({"a", "b"})});
        CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"app"});
        site.ran();
        site.fails({"install", "--rebuild", "--resume", mode, site.with_extensions({"a", "b"})});
        CHECK(site.ran() == "build-b");
        // What it lacked comes before it.
        site.mend("build-b");
        site.succeed({"install", "--rebuild", "--resume", mode, site.with_extensions({"a", "c", "b"})});
        CHECK(site.ran() == "configure-c build-c test-c install-c configure-b build-b test-b install-b");
        CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"a", "app", "b", "c"});
    }
}

TEST_CASE("nothing of an extension that was taken out stays in a resumed install") {
    MarkedSite site;
    site.fail("build-c");
    site.fails({"install", site.with_extensions({"a", "b", "c"})});
    site.mend("build-c");
    site.ran();
    site.succeed({"install", "--resume", site.with_extensions({"a", "c"})});
    CHECK(site.ran() == "install-app install-a configure-c build-c test-c install-c");
    CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"a", "app", "c"});
}

TEST_CASE("resume goes on inside an iteration") {
    MarkedSite site;
    const std::string both = "buildopts = ['V=1', 'V=2']\ninstallopts = ['V=1', 'V=2']\n";
    site.fail("build-app2");
    site.fails({"install", site.app(both, "app2")});
    site.ran();
    CHECK_THAT(site.fails({"install", "--resume", site.app(both, "app2")}).errors, has("build (iteration 2)"));
    CHECK(site.ran() == "build-app2");
    site.mend("build-app2");
    site.succeed({"install", "--resume", site.app(both + "configopts = ['', '--other']", "app2")});
    CHECK(site.ran() == "configure-app build-app2 test-app install-app2");
    CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"app1", "app2"});
}

TEST_CASE("a killed build is resumed without the commands that it had finished") {
    MarkedSite site;
    const std::string app = site.app("postinstallcmds = ['mkdir %(installdir)s/once', '" + site.mark("last") +
                                     " || kill -KILL $(cat " + site.path("main") + ") $PPID']");
    site.fail("last");
    site.shell("echo $$ > main; exec " + site.command_line({"install", app}));
    CHECK(site.ran() == std::string(whole) + " last");
    site.mend("last");
    site.succeed({"install", "--resume", app});
    CHECK(site.ran() == "last");
    CHECK(is_directory(site.installed("app/1.0/once")));
}

TEST_CASE("an easyblock has its state again after a resume") {
    MarkedSite site;
    site.write("site/memory.cpp", R"(#include <blocksmith/plugin.hpp>
using namespace blocksmith;
BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Memory", "Remembers what configure printed")
        .step("configure", [](Step& step) {
            if (step.round() > 0) {
                step.state() = step.result("ask").value.output + step.read_file("note").value;
                step.remove("note");
                return;
            }
            step.run(step.text("configopts") + "; echo seen > note; echo printed").id("ask");
            step.again();
        })
        .step("install", [](Step& step) {
            step.run(step.text("installopts"));
            step.write(step.install_dir() + "/state", step.state().as_text());
        });
})");
    const std::string recipe =
        site.recipe("app/1.0", "easyblock = 'Memory'\nconfigopts = '" + site.mark("configure") + "'\ninstallopts = '" +
                                   site.mark("install") + "'\nsanity_check_paths = { files = ['state'], dirs = [] }");
    site.fail("install");
    site.fails({"install", recipe, "--include-easyblocks=site"});
    site.mend("install");
    site.succeed({"install", recipe, "--include-easyblocks=site", "--resume"});
    CHECK(site.ran() == "configure install install");
    CHECK(read_file(site.installed("app/1.0/state")) == "printed\nseen\n");
}

TEST_CASE("resuming a rebuild leaves what it had finished") {
    MarkedSite site;
    const auto bundle = [&](const std::string& name, const std::string& more = "") {
        return site.recipe(name + "/1", "easyblock = 'Bundle'\npostinstallcmds = ['" + site.mark(name) + "']\n" + more);
    };
    const Strings rebuild{"install", "--rebuild", bundle("lib"), site.app("dependencies = ['lib/1']"),
                          bundle("top", "dependencies = ['app/1.0']")};
    Strings resume = rebuild;
    resume.emplace_back("--resume");
    site.succeed(rebuild);
    site.fail("test-app");
    site.fails(rebuild);
    site.ran();
    CHECK_THAT(site.fails(resume).errors, has("lib/1 is left as it is"));
    CHECK(site.ran() == "test-app");

    bundle("lib", "modextravars = { NEW = '1' }");
    site.fails(resume);
    CHECK(site.ran() == "lib configure-app build-app test-app");
    site.mend("test-app");
    site.succeed(resume);
    CHECK(site.ran() == "test-app install-app top");
    // Nothing is left to resume.
    site.succeed(resume);
    CHECK(site.ran() == "lib " + std::string(whole) + " top");
}

TEST_CASE("resuming a rebuild with other options builds again what it had finished") {
    MarkedSite site;
    const std::string lib =
        site.recipe("lib/1", "easyblock = 'Bundle'\npostinstallcmds = ['" + site.mark("lib") + "']");
    const std::string app = site.app("dependencies = ['lib/1']");
    site.fail("configure-app");
    site.fails({"install", "--rebuild", lib, app});
    site.ran();
    const auto resume = [&](Strings arguments) {
        arguments.insert(arguments.begin(), {"install", "--rebuild", "--resume", lib, app});
        return site.fails(arguments).errors;
    };
    CHECK_THAT(resume({"--optarch=GENERIC", "--skip-test-step"}),
               has("lib/1 is built again") && has("another --optarch ["));
    CHECK(site.ran() == "lib configure-app");
    CHECK_THAT(resume({"--optarch=GENERIC", "--skip-test-step", "--parallel=1", "--ignore-checksums"}),
               has("lib/1 is left as it is"));
    CHECK(site.ran() == "configure-app");
    CHECK_THAT(resume({"--optarch=GENERIC"}), has("another --skip-test-step ["));
    CHECK(site.ran() == "lib configure-app");
}

TEST_CASE("explain says that it does not resume") {
    const Site site;
    const std::string recipe = site.recipe("lib/1", "easyblock = 'Bundle'");
    CHECK(findings_in(site.explain(recipe)).empty());
    CHECK(findings_in(site.explain(recipe, {"--resume"})) == Strings{"note ignored-setting"});
}

TEST_CASE("resume goes on inside a component and inside a build in the prefix") {
    MarkedSite site;
    std::string components =
        "easyblock = 'Bundle'\ndefault_easyblock = 'ConfigureMake'\n"
        "sanity_check_paths = { files = ['bin/a', 'bin/b'], dirs = [] }\n";
    for (const std::string name : {"a", "b"})
        components +=
            "[[components]]\nname = '" + name + "'\nversion = '1.0'\nstart_dir = '%(name)s-1.0'\n" + site.sources(name);
    const std::string bundle = site.recipe("both/1", components);
    site.fail("build-b");
    site.fails({"install", bundle, "--parallel=4"});
    site.ran();
    site.mend("build-b");
    site.succeed({"install", bundle, "--resume", "--parallel=1"});
    CHECK(site.ran() == "build-b install-b");

    site.fail("test-app");
    site.fails({"install", site.app("buildininstalldir = true"), "--parallel=1"});
    site.ran();
    site.mend("test-app");
    site.succeed({"install", site.app("buildininstalldir = true"), "--resume", "--parallel=4"});
    CHECK(site.ran() == "test-app install-app");
    CHECK(is_file(site.installed("app/1.0/app-1.0/config.mk")));
}

TEST_CASE("a resumed build gives what a fresh one does") {
    MarkedSite site;
    const std::string sources = site.archive(
        "app-1.0", {{"configure", "#!/bin/sh\necho prefix=${1#--prefix=} > config.mk\necho $2 $FLAVOUR > found\n"},
                    {"Makefile", "include config.mk\nall: object\n\t" + site.mark("link") +
                                     "\nobject:\n\techo $(CFLAGS) | cat - found > object\n"
                                     "install:\n\tmkdir -p $(prefix)/bin\n\tcp object $(prefix)/bin/app\n"}});
    const auto app = [&](const std::string& options) {
        return site.recipe("app/1.0", "easyblock = 'ConfigureMake'\n" + sources + options +
                                          "\nsanity_check_paths = { files = ['bin/app'], dirs = [] }");
    };
    const auto resumed = [&](const std::string& before, const std::string& after, const std::string& flavour = "") {
        site.environment["FLAVOUR"] = "";
        site.fail("link");
        site.fails({"install", "--keep-env=FLAVOUR", app(before)});
        site.mend("link");
        site.environment["FLAVOUR"] = flavour;
        site.succeed({"install", "--keep-env=FLAVOUR", "--resume", "--waive=secret-in-install", app(after)});
        return join(split_words(read_file(site.installed("app/1.0/bin/app"))), " ");
    };
    SECTION("after other flags") {
        CHECK(resumed("buildopts = 'CFLAGS=-O3'", "buildopts = 'CFLAGS=-O1'") == "-O1");
    }
    SECTION("after an option that looks like a secret") {
        CHECK(resumed("configopts = '-DUSE_AUTH=openssl'", "configopts = '-DUSE_AUTH=gnutls'") == "-DUSE_AUTH=gnutls");
    }
    SECTION("after another secret") {
        CHECK(resumed("configopts = 'DB_PASS=hunter2'", "configopts = 'DB_PASS=hunter3'") == "DB_PASS=hunter3");
    }
    SECTION("after another kept variable") {
        CHECK(resumed("", "", "mint") == "mint");
    }
}

TEST_CASE("an object file that a kill left empty is made again") {
    MarkedSite site;
    const std::string sources = site.archive(
        "app-1.0",
        {{"README", ""},
         {"Makefile", "app: a.o\n\tcp a.o app\na.o:\n\t: > a.o\n\t" + site.mark("compile") + " || kill -KILL $$(cat " +
                          site.path("main") + ") $$WORKER $$PPID\n\techo code > a.o\n"}});
    const std::string app =
        site.recipe("app/1.0", sources +
                                   "easyblock = 'MakeCp'\nprebuildopts = 'WORKER=$PPID '\n"
                                   "files_to_copy = ['app']\nsanity_check_paths = { files = ['app'], dirs = [] }");
    site.fail("compile");
    site.shell("echo $$ > main; exec " + site.command_line({"install", app}));
    site.mend("compile");
    CHECK_THAT(site.succeed({"install", "--resume", app}).errors, has("resuming at the step build"));
    CHECK(read_file(site.installed("app/1.0/app")) == "code\n");
}
