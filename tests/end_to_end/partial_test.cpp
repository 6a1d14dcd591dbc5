#include "end_to_end/marked_site.hpp"
#include "system/pattern.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// As EasyBuild leaves one with --read-only-installdir: no record, and a module in Lua or Tcl with a link in its class.
void install_as_easybuild(const Site& site, bool in_tcl) {
    const std::string root = site.installed("app/1.0"), name = in_tcl ? "app/1.0" : "app/1.0.lua";
    write_file(root + "/bin/app", "theirs\n");
    write_file(root + "/easybuild/app-1.0.eb", "");
    write_file(site.prefix() + "/modules/all/" + name,
               in_tcl ? "#%Module\nsetenv EBROOTAPP " + root + "\n" : "setenv(\"EBROOTAPP\", \"" + root + "\")\n");
    REQUIRE(site.shell("cd prefix/modules && mkdir -p devel/app && ln -s $PWD/all/" + name +
                       " devel/app && chmod -R a-w " + root)
                .status == 0);
}

std::string content(const Site& site) {
    return site.shell("module load app/1.0 && cat $EBROOTAPP/bin/app").all();
}

Value first_build(const Ran& ran) {
    return ran.json()["builds"].items().at(0);
}

}  // namespace

TEST_CASE("a stopped build is not installed and can be resumed") {
    MarkedSite site;
    CHECK_THAT(site.succeed({"install", site.app(), "--stop=source"}).output,
               has("stopped app/1.0 (after the step extract"));
    CHECK(is_file(site.prefix() + "/build/app/1.0/system-system/app-1.0/Makefile"));
    site.succeed({"install", site.app("stop = 'configure'"), "--resume"});
    CHECK(site.ran() == "configure-app");
    const Value build = first_build(site.succeed({"install", site.app(), "--resume", "--stop", "install", "--json"}));
    CHECK(build["status"] == "skipped");
    CHECK(build["outcome"] == "stopped");
    CHECK(site.ran() == "build-app test-app install-app");
    CHECK_FALSE(path_exists(site.installed("app")));
    CHECK_FALSE(path_exists(site.module_file("app/1.0")));
    // An earlier stop loses nothing.
    site.succeed({"install", site.app(), "--resume", "--stop=patch"});
    site.succeed({"install", site.app(), "--resume", "--stop=module"});
    CHECK(site.ran().empty());
    CHECK(content(site) == "one\n");

    const Ran wrong = site.blocksmith({"install", site.app(), "--rebuild", "--stop=biuld"});
    CHECK(wrong.status == 2);
    CHECK_THAT(wrong.errors, has("did you mean 'build'?"));
    CHECK_THAT(site.blocksmith({"check", site.app("stop = 'x'")}).all(), has(":1: error: there is no step 'x'"));
}

TEST_CASE("stop holds for the named recipes and satisfies no dependent") {
    MarkedSite site;
    site.recipe("lib/1.0", site.c_package("lib", "1.0"));
    const std::string app = site.app("dependencies = ['lib/1.0']");
    CHECK_THAT(site.fails({"install", app, "lib-1.0.toml", "--stop=build"}).output,
               has("it needs lib/1.0, which was stopped"));
    CHECK(site.ran().empty());
    site.succeed({"install", app, "--robot=.", "--stop=build"});
    CHECK(is_file(site.module_file("lib/1.0")));
    CHECK(site.ran() == "configure-app build-app");
}

TEST_CASE("skip adds the missing extensions or leaves the install whole") {
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        MarkedSite site;
        site.succeed({"install", "--skip", site.with_extensions({"a"})});
        site.ran();
        const std::string recipe = site.with_extensions({"a", "b", "c"});
        remove_tree(site.path("a-1.0.tar.gz"));
        remove_tree(site.path("app-1.0.tar.gz"));
        site.fail("build-c");
        site.fails({"install", "--skip", mode, recipe});
        CHECK(site.ran() == "configure-b build-b test-b install-b configure-c build-c");
        CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"a", "app"});
        site.succeed({"verify"});
        site.mend("build-c");
        CHECK_THAT(site.succeed({"install", "--skip", "--resume", mode, recipe}).output, has("extended app/1.0"));
        CHECK(site.ran() == "build-c test-c install-c");
        CHECK(site.shell("module load app/1.0 && echo $EBEXTSLISTAPP").output == "a-1.0,b-1.0,c-1.0\n");
        CHECK(site.record()["tests"]["suites"].items().size() == 4);
        CHECK(site.record()["sources"].items().size() == 4);
        CHECK(site.succeed({"plan", "--json", recipe}).json()["modules"].items().at(0)["state"] == "installed");
        site.succeed({"verify"});
    }
}

TEST_CASE("module-only rewrites the module and the record stays true") {
    MarkedSite site;
    CHECK_THAT(site.fails({"install", "--module-only", site.app()}).errors,
               has("there is no install") && !has("--skip-sanity-check"));
    site.succeed({"install", site.app()});
    site.ran();
    const std::string more = "modextravars = { STYLE = 'new' }\n", style = "module load app/1.0 && echo $STYLE";
    site.fails({"install", "--module-only", site.app(more, "nothing")});
    CHECK(site.shell(style).output == "\n");
    CHECK_THAT(site.succeed({"install", "--module-only", site.app(more + "buildopts = 'V=2'")}).output,
               has("module written app/1.0"));
    CHECK(site.shell(style).output == "new\n");
    CHECK(site.ran().empty());
    const std::string plan = site.succeed({"plan", "app-1.0.toml"}).output;
    CHECK_THAT(plan, has("buildopts") && !has("modextravars"));
    site.succeed({"verify"});
}

TEST_CASE("module-only takes up the files of a build that failed its sanity check") {
    MarkedSite site;
    const std::string errors = site.fails({"install", site.app("", "other")}).errors;
    const std::string kept = Pattern("files:   (.*)").search_all(errors).at(0)[1];
    CHECK(is_file(kept + "/bin/app"));
    CHECK_THAT(errors, has("--module-only") && !has(site.installed("app/1.0")));
    CHECK(site.ran() == whole);
    remove_tree(site.prefix() + "/build");

    CHECK_THAT(site.fails({"install", "--module-only", site.app("", "other")}).errors, has("files:   " + kept));
    CHECK_FALSE(path_exists(site.module_file("app/1.0")));
    write_file(kept + "/bin/other", "mended\n");
    site.write("tried", "#!/bin/sh\n" + site.mark("tried") + "\n");
    site.succeed({"install", "--module-only", site.app("tests = ['" + site.path("tried") + "']", "other")});
    CHECK(site.ran() == "tried");
    CHECK(site.shell("module load app/1.0 && cat $EBROOTAPP/bin/{app,other}").all() == "one\nmended\n");
    CHECK(site.record()["sources"].items().size() == 1);
    CHECK(site.record()["tests"]["suites"].items().size() == 2);  // make check, and the script
    CHECK_FALSE(path_exists(kept));
    site.succeed({"verify"});
}

TEST_CASE("module-only does not take up files that lack a later change of the recipe") {
    MarkedSite site;
    site.fails({"install", site.app("", "other")});
    site.write("fix.patch", "");
    for (const char* more : {"patches = ['fix.patch']", "configopts = '--safe'", "postinstallcmds = ['true']"})
        CHECK_THAT(site.fails({"install", "--module-only", site.app(more)}).errors, has("[built-otherwise]"));
    CHECK_FALSE(path_exists(site.module_file("app/1.0")));
    site.succeed({"install", "--module-only", site.app("modextravars = { MODE = 'fast' }")});
}

TEST_CASE("module-only publishes nothing of a build that failed while it installed") {
    MarkedSite site;
    site.succeed({"install", site.app(), "--stop=sanitycheck"});
    site.fail("install-first");
    const std::string recipe = site.with_extensions({"first"});
    CHECK_THAT(site.fails({"install", recipe, "--resume"}).errors, has("files: ") && !has("--module-only"));
    CHECK_THAT(site.fails({"install", recipe, "--module-only", "--skip-sanity-check"}).errors,
               has("did not end in its sanity check") && has("--resume"));
    CHECK_FALSE(path_exists(site.module_file("app/1.0")));
}

TEST_CASE("module-only serves an install that EasyBuild made") {
    MarkedSite site;
    install_as_easybuild(site, true);
    site.succeed({"install", site.app("module_only = true\nmodextravars = { STYLE = 'new' }"), "--rebuild"});
    CHECK(site.shell("module load app/1.0 && echo $STYLE").all() == "new\n");
    CHECK(content(site) == "theirs\n");
    CHECK(list_directory(site.installed("app/1.0")) == Strings{"bin", "easybuild"});
    CHECK(site.ran().empty());
    site.succeed({"verify", "app/1.0"});
}

TEST_CASE("an install that EasyBuild made is replaced only by a success") {
    for (const bool is_private : {true, false}) {
        MarkedSite site;
        install_as_easybuild(site, !is_private);
        const char* mode = is_private ? "--private-rebuild" : "--disable-private-rebuild";
        CHECK_THAT(site.succeed({"install", site.app()}).output, has("already installed"));
        site.fails({"install", "--rebuild", mode,
                    site.app("postinstallcmds = ['ls " + site.prefix() + "/modules/all/app > " + site.path("seen") +
                             "; false']")});
        if (!is_private) CHECK(read_file(site.path("seen")).empty());
        CHECK(content(site) == "theirs\n");
        site.succeed({"install", "--rebuild", mode, site.app()});
        CHECK(content(site) == "one\n");
        CHECK(list_directory(site.installed("app/1.0")) == Strings{".blocksmith", "bin"});
        CHECK(list_directory(site.prefix() + "/modules/all/app") == Strings{"1.0.lua"});
        CHECK(list_directory(site.prefix() + "/modules/devel").empty());
    }
}

TEST_CASE("sanity-check-only uses the installed module and changes nothing") {
    MarkedSite site;
    CHECK_THAT(site.fails({"install", "--sanity-check-only", site.app()}).errors, has("nothing to check"));
    site.succeed({"install", site.app()});
    site.fail("install-app");
    site.fails({"install", "--rebuild", site.app()});
    site.ran();
    const std::string module = read_file(site.module_file("app/1.0"));
    CHECK_THAT(site.succeed({"install", "--sanity-check-only", site.app()}).output, has("checked app/1.0"));
    CHECK_THAT(site.fails({"install", "--sanity-check-only", site.app("", "other")}).errors, has("bin/other"));
    site.fails({"install", "--sanity-check-only",
                site.app("modextravars = { NEW = '1' }\nsanity_check_commands = ['test -n \"$NEW\"']")});
    CHECK(read_file(site.module_file("app/1.0")) == module);
    CHECK(site.blocksmith({"install", "--sanity-check-only", "--skip-sanity-check", site.app()}).status == 2);
    // The rebuild that failed is still there.
    site.mend("install-app");
    site.succeed({"install", "--rebuild", "--resume", site.app()});
    CHECK(site.ran() == "install-app");
}

TEST_CASE("what is skipped or ignored is said and recorded") {
    MarkedSite site;
    site.write("case.sh", "#!/bin/sh\nexit 1\n");
    site.fail("test-app");
    const std::string recipe = site.with_extensions({"a"});
    site.write(recipe,
               replace_all(read_file(site.path(recipe)), "'bin/app'", "'bin/nothing'") + "tests = ['case.sh']\n");
    const Ran ran =
        site.succeed({"install", recipe, "--skip-sanity-check", "--skip-extensions", "--skip-test-cases",
                      "--ignore-test-failure", "--report=report.json", "--report=report.md", "--report=report.xml"});
    CHECK(site.ran() == whole);
    CHECK_THAT(ran.errors, has("test-failure-ignored") && has("sanity-check-skipped"));
    const Value tests = parse_json(read_file(site.path("report.json")))["builds"].items().at(0)["tests"];
    const std::string problem = tests["problems"].texts().at(0);
    CHECK_THAT(ran.output, has(problem));
    CHECK_THAT(read_file(site.path("report.md")), has("ignore-test-failure"));
    CHECK(tests["not_run"].items().at(0)["why"] == "--skip-test-cases was given");
    CHECK(site.record()["tests"] == tests);
    CHECK(site.record()["options"].texts().size() == 4);
}

TEST_CASE("a recipe can build over its old install or keep it beside the new one") {
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        MarkedSite site;
        site.succeed({"install", site.app()});
        site.succeed({"install", "--rebuild", mode, site.app("keeppreviousinstall = true\ninstallopts = 'V=2'")});
        CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"app", "app2"});
        site.succeed({"install", "--rebuild", mode, site.app("cleanupoldinstall = false")});
        CHECK(list_directory(site.installed("app/1.0/bin")) == Strings{"app"});
        CHECK(glob_paths(site.installed("app"), "1.0.*-*/bin/app2").size() == 1);
    }
}

TEST_CASE("explain shows which steps the options leave") {
    MarkedSite site;
    const std::string recipe = site.with_extensions({"a"});
    const Value stopped = site.explain(recipe, {"--stop=configure"});
    CHECK(stopped["steps"].items().back()["name"] == "configure");
    CHECK(decision_on(stopped, "last step")["why"] == "--stop was given");
    const Value module = site.explain(recipe, {"--module-only"});
    CHECK(commands_in(module, "build").empty());
    CHECK_THAT(commands_in(module, "sanitycheck"), has("bin/a"));
    CHECK(commands_in(site.explain(recipe, {"--skip-sanity-check"}), "sanitycheck").empty());
    CHECK_THAT(decision_on(site.explain(recipe, {"--skip"}), "steps")["why"].as_text(), has("no install to add to"));
    site.succeed({"install", recipe});
    const Value adding = site.explain(recipe, {"--skip"});
    CHECK_THAT(commands_in(adding, "extensions"), has("test -e"));
    CHECK(split(commands_in(adding, "configure"), '\n').size() == 1);
}
