#include "support/http_server.hpp"
#include "support/site.hpp"
#include "system/digest.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a recipe becomes a module that Lmod loads") {
    const Site site;
    const std::string recipe = site.recipe("hello/1.0", site.c_package("hello", "1.0") + R"(
runtest = "check"
moduleclass = "tools"
preinstallopts = "mkdir %(installdir)s/lib && touch %(installdir)s/lib/libhello.a &&"
sanity_check_commands = ["hello | grep hello", 'test "$EBVERSIONHELLO" = 1.0']
)");
    const Ran ran = site.succeed({"install", recipe});
    CHECK_THAT(ran.output, has("installed hello/1.0"));
    CHECK_THAT(ran.errors, has("[1/1] hello/1.0: configure\n"));
    CHECK(site.shell("module load hello/1.0 && hello && echo $EBROOTHELLO $LIBRARY_PATH").output ==
          "hello\n" + site.installed("hello/1.0 ") + site.installed("hello/1.0/lib\n"));
    CHECK(is_symlink(site.installed("hello/1.0/lib64")));
    CHECK(real_path(site.prefix() + "/modules/tools/hello/1.0.lua") == real_path(site.module_file("hello/1.0")));
    CHECK(list_directory(site.prefix() + "/build").empty());

    const Value record = parse_json(read_file(site.installed("hello/1.0/.blocksmith/record.json")));
    CHECK(record["format"] == 1);
    CHECK(record["sources"].items().at(0)["sha256"] == digest_of_file(site.path("hello-1.0.tar.gz")));
    CHECK(record["easyblocks"].items().at(0)["name"] == "ConfigureMake");
    CHECK(decision_on(record, "prefix_option")["why"].truthy());
    CHECK(record["host"]["cores"].as_integer() > 0);
    CHECK_THAT(read_file(site.installed("hello/1.0/.blocksmith/manifest.jsonl")),
               has(digest_of_file(site.installed("hello/1.0/bin/hello"))));
    CHECK_THAT(site.shell("zcat prefix/software/hello/1.0/.blocksmith/build.log.gz").output, has("$ make check\n"));

    CHECK_THAT(site.succeed({"install", recipe}).output, has("already installed"));
}

TEST_CASE("the demo installs GoogleTest and an example on top of it") {
    Site site;
    site.environment["BLOCKSMITH"] = build_path("bin/blocksmith");
    const Ran ran = site.shell(shell_quote(source_path("configs/demo/run")) + " stack \"$PWD/demo\"");
    INFO(ran.all());
    CHECK(ran.status == 0);
    CHECK_THAT(ran.output, has("tests: 3 passed"));
    CHECK_THAT(ran.output, has("primes up to 50: 2 3 5 7 11"));
    CHECK_THAT(ran.output, has("module use " + site.path("demo/modules/all") + "\nmodule load primes/1.0\n"));
    CHECK_THAT(ran.errors, !has("selftest.cpp"));  // the shipped checksums are right
}

TEST_CASE("dependencies are built first and loaded into a clean environment") {
    Site site;
    site.recipe("tool/2", site.c_package("tool", "2", "from tool"));
    site.recipe("lib/1", "easyblock = 'Bundle'\nmodextravars = { FROM_LIB = 'yes' }");
    site.succeed(
        {"install",
         site.recipe(
             "stray/1",
             "easyblock = 'Bundle'\nmodextravars = { FROM_STRAY = 'yes' }\nmodextrapaths = { PATH = '/usr/share' }")});
    const std::string recipe = site.recipe("app/1", R"(easyblock = "Bundle"
dependencies = ["lib/1"]
builddependencies = ["tool/2"]
postinstallcmds = ["{ tool; env; } > %(installdir)s/seen"]
)");
    const Ran refused = site.blocksmith({"install", recipe});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, has("--robot"));

    site.environment.insert({{"CFLAGS", "-leaked"}, {"LD_LIBRARY_PATH", "/leaked"}, {"WANTED", "kept"}});
    REQUIRE(
        site.shell("module load stray/1 && " + site.command_line({"install", recipe, "--robot", "--keep-env=WANT*"}))
            .status == 0);
    const std::string seen = read_file(site.installed("app/1/seen"));
    CHECK_THAT(seen, has("from tool\n") && has("FROM_LIB=yes") && has("WANTED=kept"));
    CHECK_THAT(seen, !has("leaked") && !has("FROM_STRAY") && !has("/usr/share:"));
    CHECK(site.shell("module load app/1 && echo $LOADEDMODULES").output == "lib/1:app/1\n");
}

TEST_CASE("sources come from the first mirror that has them and are patched") {
    const Site site;
    const std::string package = site.c_package("hello", "1.0");
    const std::string archive = read_file(site.path("hello-1.0.tar.gz"));
    remove_tree(site.path("hello-1.0.tar.gz"));
    const HttpServer server([&](const HttpRequest& request) {
        return HttpResponse{.body = request.target.starts_with("/good/") ? archive : "<html>moved</html>"};
    });
    site.write("greeting.patch",
               "--- a/main.c\n+++ b/main.c\n@@ -2,3 +2,3 @@\n int main(void) {\n-    puts(\"hello\");\n+    "
               "puts(\"patched\");\n }\n");
    const std::string recipe = site.recipe("hello/1.0", package + "patches = ['greeting.patch']\nsource_urls = ['" +
                                                            server.url("/page") + "', '" + server.url("/good") + "']");
    CHECK_THAT(site.succeed({"install", recipe}).errors, has("greeting.patch has no checksum"));
    CHECK(site.shell("module load hello && hello").output == "patched\n");
    CHECK(read_file(site.prefix() + "/sources/h/hello/hello-1.0.tar.gz") == archive);

    const auto state = [&] { return site.succeed({"plan", "--json", recipe}).json()["modules"].items().at(0); };
    CHECK(state()["state"] == "installed");
    site.write("greeting.patch", "A remark\n" + read_file(site.path("greeting.patch")));
    site.write(recipe, read_file(site.path(recipe)) + "buildopts = 'V=1'\n");
    CHECK(state()["state"] == "changed");
    CHECK(state()["changes"].texts() ==
          Strings{"the parameter buildopts was added", "the patch greeting.patch changed"});
}

TEST_CASE("a failure shows the step and the lines that matter and can be reopened") {
    const Site site;
    const std::string recipe =
        site.recipe("hello/1.0", site.c_package("hello", "1.0", "a\" b") +
                                     "prebuildopts = 'seq 500; '\nbuildopts = '|| { seq 1000 1500; false; }'");
    const Ran ran = site.blocksmith({"install", recipe, "--parallel=3", "--json"});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.errors, has("hello/1.0 failed in the step build") && has("command: seq 500; make -j 3") &&
                               has("| main.c:3:") && has("| 1500"));
    CHECK_THAT(ran.errors, !has("| 1200"));
    CHECK(ran.json()["builds"].items().at(0)["status"] == "failed");
    CHECK(list_directory(site.prefix() + "/software").empty());
    CHECK_FALSE(path_exists(site.prefix() + "/modules"));

    const std::string script = site.prefix() + "/build/hello/1.0/system-system.work/reopen.sh";
    CHECK_THAT(ran.errors, has("reopen:  " + script));
    CHECK(site.shell(script + " -c 'echo $CC $(basename $PWD)'").output == "gcc hello-1.0\n");
}

TEST_CASE("no module appears if the sanity check fails") {
    const Site site;
    const std::string package = site.c_package("hello", "1.0");
    const Ran missing =
        site.blocksmith({"install", site.recipe("hello/1.0", replace_all(package, "bin/hello", "bin/helo"))});
    CHECK(missing.status == 1);
    CHECK_THAT(missing.errors, has("there is no file bin/helo") && has("bin/ has hello"));
    CHECK(
        site.blocksmith({"install", site.recipe("hello/1.0", package + "sanity_check_commands = ['hello | grep bye']")})
            .status == 1);
    CHECK_THAT(
        site.blocksmith({"install", site.recipe("hello/1.0", package + "modluafooter = 'this is no Lua'")}).errors,
        has("Lmod cannot load hello/1.0"));
    CHECK_FALSE(path_exists(site.module_file("hello/1.0")));
    CHECK_FALSE(path_exists(site.installed("hello")));
}

TEST_CASE("a failure stops what depends on it and --keep-going builds the rest") {
    const Site site;
    const Strings recipes = {site.recipe("bad/1", "easyblock = 'Bundle'\npostinstallcmds = ['false']"),
                             site.recipe("above/1", "easyblock = 'Bundle'\ndependencies = ['bad/1']"),
                             site.recipe("apart/1", "easyblock = 'Bundle'")};
    const Ran ran = site.blocksmith({"install", recipes[0], recipes[1], recipes[2], "--keep-going"});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("failed bad/1") && has("skipped above/1 (it needs bad/1, which failed)") &&
                               has("installed apart/1"));
}

TEST_CASE("bad input is refused with its place and leaves nothing behind") {
    const Site site;
    const auto refusal = [&](const std::string& rest) {
        const Ran ran = site.blocksmith({"install", site.recipe("a/1", rest)});
        INFO(rest << "\n" << ran.all());
        CHECK(ran.status == 2);
        CHECK_FALSE(path_exists(site.prefix()));
        return ran.errors;
    };
    const std::string bundle = "easyblock = 'Bundle'\n";
    CHECK_THAT(refusal(bundle + "dependancies = []"),
               has("a-1.toml:7:1: error: 'dependancies' is not a parameter of Bundle; did you mean 'dependencies'?"));
    CHECK_THAT(refusal("easyblock = 'ConfigurMake'"),
               has("a-1.toml:6:1: error: there is no easyblock ConfigurMake; did you mean 'ConfigureMake'?"));
    CHECK_THAT(refusal(""), has("there is no easyblock for a"));
    CHECK_THAT(refusal("easyblock = 'CMakeMake'\nbuild_shared_libs = 'yes'"),
               has(":7:1: error: 'build_shared_libs' must be true or false"));
    CHECK_THAT(refusal("easyblock = 'MakeCp'"), has("MakeCp needs 'files_to_copy'"));
    CHECK_THAT(refusal(bundle + "postinstallcmds = ['ls %(instaldir)s']"),
               has(":7:1: error: the template %(instaldir)s does not exist; did you mean 'installdir'?"));
    CHECK_THAT(refusal(bundle + "block = 'x'"), has("does not act on 'block'"));
    CHECK_THAT(refusal(bundle + "skipsteps = ['tset']"), has("did you mean 'test'?"));
    CHECK_THAT(refusal(bundle + R"(modextravars = { A = "one\ntwo" })"),
               has(":7:1: error: the value of A contains a line break"));
    CHECK_THAT(refusal(bundle + R"(modextrapaths = { A = "one\ntwo" })"), has("line break"));
    CHECK_THAT(refusal(bundle + R"(modextravars = { "A;id" = "x" })"), has("not a name that a shell can set"));

    const std::string waivable =
        site.recipe("a/1", bundle + "dependancies = []\nmodtclfooter = 'x'\nconfigopts = '--x'");
    const Ran checked = site.blocksmith({"check", "--json", waivable});
    CHECK(checked.status == 1);
    CHECK(findings_in(checked.json()) ==
          Strings{"error unknown-parameter", "note ignored-parameter", "warning unused-parameter"});
    site.succeed({"install", waivable, "--waive=unknown-parameter"});
}

TEST_CASE("explain needs neither sources nor dependencies and changes nothing") {
    const Site site;
    const std::string recipe =
        site.recipe("app/1",
                    "easyblock = 'ConfigureMake'\nsources = ['app-1.tar.gz']\ndependencies = ['absent/3']\n"
                    "configopts = ['--one', '--two']\nmodextravars = { A = '%(version)s' }");
    const Value plan = site.explain(recipe, {"--host=zen2", "--parallel=5"});
    const std::string configure = "./configure --prefix=" + site.installed("app/1");
    CHECK(commands_in(plan, "configure") == configure + " --one\n" + configure + " --two");
    CHECK(first_command(plan, "build")["command"] == "make -j 5");
    CHECK_THAT(first_command(plan, "build")["directory"].as_text(), has("<unpacked app-1.tar.gz>"));
    CHECK(plan["host"]["name"] == "zen2");
    CHECK_THAT(plan["modulefile"].as_text(), has("depends_on(\"absent/3\")") && has("setenv(\"A\", \"1\")"));
    CHECK_THAT(site.succeed({"explain", recipe}).output,
               has("configure (iteration 2)\n") && has("  $ " + configure + " --two\n"));
    CHECK_FALSE(path_exists(site.prefix()));
}

TEST_CASE("a terminal gets live lines") {
    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['sleep 0.5']");
    const Ran ran =
        site.shell("TERM=xterm script -qec " + shell_quote(site.command_line({"install", recipe})) + " /dev/null");
    CHECK_THAT(ran.output,
               has("0 of 1 done, 1 running") && has("  a/1  postproc  ") && has("\x1b[K") && !has("a/1: postproc"));
}

TEST_CASE("check finds cycles and conflicts without --robot") {
    const Site site;
    const auto bundle = [&](const std::string& module, const std::string& dependencies) {
        return site.recipe(module, "easyblock = 'Bundle'\ndependencies = [" + dependencies + "]");
    };
    bundle("b/1", "'a/1'");
    const Ran cycle = site.blocksmith({"check", bundle("a/1", "'b/1'")});
    CHECK(cycle.status == 1);
    CHECK_THAT(cycle.output, has("dependency cycle: a/1 -> b/1 -> a/1"));

    bundle("v/1", "");
    bundle("v/2", "");
    bundle("x/1", "'v/2'");
    const Value conflict = site.blocksmith({"check", "--json", bundle("top/1", "'v/1', 'x/1'")}).json();
    CHECK(findings_in(conflict) == Strings{"error version-conflict"});
    CHECK(conflict["buildable"] == 0);

    const std::string lonely = bundle("lonely/1", "'absent/1'");
    CHECK(site.blocksmith({"check", lonely}).status == 0);
    CHECK(site.blocksmith({"check", lonely, "--robot"}).status == 1);
}

TEST_CASE("a check that stops the run is in the report") {
    const Site site;
    site.write("rules.toml",
               "[[rule]]\nid = 'no'\nwhy = 'policy'\nwhen.name = 'b'\nthen.refuse = 'not here'\n"
               "[[rule]]\nid = 'early'\nwhy = 'a test'\nthen.before.fetch = ['true']\n");
    const std::string allowed = site.recipe("a/1", "easyblock = 'Bundle'");
    CHECK(site.blocksmith({"install", "--hooks=rules.toml", "--report=r.json", allowed,
                           site.recipe("b/1", "easyblock = 'Bundle'")})
              .status == 1);
    const List builds = parse_json(read_file(site.path("r.json")))["builds"].as_list();
    CHECK(builds.at(0)["status"] == "skipped");
    CHECK(builds.at(1)["status"] == "failed");
    CHECK_FALSE(path_exists(site.prefix()));
    site.succeed({"install", "--hooks=rules.toml", allowed});
}

TEST_CASE("a package is built once for each of its multi_deps") {
    Site site;
    for (const char* version : {"1", "2"})
        site.write(std::string("tcl/tool/") + version, std::string("#%Module\nsetenv TOOL ") + version + "\n");
    site.environment["MODULEPATH"] = "tcl";
    site.succeed({"install", site.recipe("a/1",
                                         "easyblock = 'Binary'\nmulti_deps = { tool = ['1', '2'] }\n"
                                         "install_cmd = 'touch %(installdir)s/for-$TOOL'\nsanity_check_paths = { files "
                                         "= ['for-1', 'for-2'], dirs = [] }")});
    CHECK(
        site.shell("module use $PWD/tcl; module load a/1; echo $TOOL; module purge; module load tool/2 a/1; echo $TOOL")
            .all() == "1\n2\n");
}

TEST_CASE("each build has a private temporary directory that goes with it") {
    const Site site;
    site.succeed({"install", site.recipe("a/1", R"(easyblock = 'Bundle'
        postinstallcmds = ['touch $TMPDIR/note', 'stat -c "%a %n" $TMPDIR $TMPDIR/note >%(installdir)s/seen'])")});
    const Strings seen = split_words(read_file(site.installed("a/1/seen")));
    CHECK(seen.at(0) == "700");
    CHECK(seen.at(3) == seen.at(1) + "/note");
    CHECK_FALSE(path_exists(seen.at(1)));
}

TEST_CASE("a source without a configure script gets a hint at other easyblocks") {
    const Site site;
    const std::string source = site.archive("a-1", {{"CMakeLists.txt", ""}});
    const Ran ran = site.blocksmith({"install", site.recipe("a/1", "easyblock = 'ConfigureMake'\n" + source)});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.errors, has("has no configure script") && has("CMakeMake"));
}
