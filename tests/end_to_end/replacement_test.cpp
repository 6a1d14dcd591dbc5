#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string writing_bundle(const Site& site, const std::string& module, const std::string& command = "echo ours > file",
                           const std::string& more = "") {
    return site.recipe(module, "easyblock = 'Bundle'\npostinstallcmds = [" +
                                   to_json("cd %(installdir)s && " + command) + "]\n" + more);
}

std::string refusal_to_replace(const Site& site, const Strings& arguments) {
    const Ran ran = site.blocksmith(arguments);
    INFO(ran.all());
    CHECK(ran.status != 0);
    return ran.errors;
}

Value planned(const Site& site, Strings arguments) {
    arguments.insert(arguments.begin(), {"plan", "--json"});
    return site.succeed(arguments).json()["modules"].items().at(0);
}

}  // namespace

TEST_CASE("an install that lacks only its module is not replaced unasked") {
    const Site site;
    const std::string gen = writing_bundle(site, "gen/1", "echo $RANDOM$RANDOM > file");
    site.succeed({"install", gen});
    const std::string first = read_file(site.installed("gen/1/file"));
    const std::string top = writing_bundle(site, "top/1", "touch file", "dependencies = ['gen/1']");
    // --rebuild is for the named recipe.
    for (const char* option : {"--disable-rebuild", "--rebuild"}) {
        CHECK_THAT(refusal_to_replace(site, {"install", top, "--robot", "--hide-deps=gen", option}),
                   has("[occupied-prefix]") && has(site.module_file("gen/1")));
    }
    site.succeed({"install", gen, "--hidden", "--module-only"});
    site.succeed({"install", top, "--robot", "--hide-deps=gen"});
    CHECK(read_file(site.installed("gen/1/file")) == first);

    site.write("prefix/software/p/1/by-hand", "mine");
    const std::string recipe = writing_bundle(site, "p/1");
    for (const char* option : {"--disable-skip", "--skip"})
        CHECK_THAT(refusal_to_replace(site, {"install", writing_bundle(site, "other/1"), recipe, option}),
                   has("[occupied-prefix]"));
    CHECK_FALSE(path_exists(site.installed("other")));
    CHECK_THAT(site.succeed({"install", recipe, "--waive=occupied-prefix"}).output, has("p/1.kept-"));
    CHECK(site.shell("cat prefix/software/p/1.kept-*/by-hand").all() == "mine");
}

TEST_CASE("a rebuild keeps what the manifest does not own") {
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        INFO(mode);
        const Site site;
        const std::string made = "mkdir -p etc && echo shipped > etc/conf && touch ";
        site.succeed({"install", writing_bundle(site, "a/1", made + "stale")});
        REQUIRE(site.shell("cd prefix/software/a/1 && mkdir -m 700 keys && echo key | tee keys/k etc/key clash && "
                           "echo changed > etc/conf")
                    .status == 0);
        const std::string recipe = writing_bundle(site, "a/1", made + "clash");
        CHECK_THAT(site.succeed({"install", recipe, "--rebuild", mode}).output, has("a/1.kept-"));
        CHECK(site.shell("cd prefix/software/a && cat 1.kept-*/{clash,etc/conf} 1/etc/conf").all() ==
              "key\nchanged\nshipped\n");
        CHECK_FALSE(path_exists(site.installed("a/1/stale")));
        // A build on a copy does not make them its own.
        site.succeed({"install", recipe, "--skip", mode});
        site.succeed({"install", recipe, "--rebuild", mode});
        CHECK(site.shell("cd prefix/software/a/1 && cat keys/k etc/key && stat -c %a keys").all() == "key\nkey\n700\n");
        CHECK(list_directory(site.installed("a")).size() == 2);
        site.write("prefix/software/a/1/.blocksmith/manifest.jsonl", "damaged");
        site.succeed({"install", recipe, "--rebuild", mode});
        CHECK(site.shell("cat prefix/software/a/1*/keys/k").all() == "key\n");
    }
}

TEST_CASE("a rebuild keeps what was added to an install of EasyBuild's") {
    const Site site;
    site.write("prefix/software/a/1/easybuild/easybuild-a-1.log", "");
    site.write("prefix/software/a/1/stale", "");
    site.write("prefix/modules/all/a/1.lua", "local root = \"" + site.installed("a/1") + "\"\n");
    REQUIRE(site.shell("find prefix/software -exec touch -d 2020-01-01 {} +").status == 0);
    site.write("prefix/software/a/1/key", "key");
    site.succeed({"install", writing_bundle(site, "a/1"), "--rebuild"});
    CHECK(list_directory(site.installed("a/1")) == Strings{".blocksmith", "file", "key"});
}

TEST_CASE("a key outlives the later logs of EasyBuild, and one rebuild by it after another") {
    const Site site;
    // A stand-in for EasyBuild, whose log is the last file that it writes.
    site.write("eb", "#!/bin/sh\nmkdir -p " + site.installed("a/1/easybuild") + " " + site.prefix() +
                         "/modules/all/a\necho > " + site.module_file("a/1") + "\ntouch " +
                         site.installed("a/1/easybuild/easybuild-a-1-1.log"));
    site.write("a-1.eb", "name = 'a'\nversion = '1'\nhomepage = 'x'\ndescription = 'x'\ntoolchain = SYSTEM\n");
    const Strings rebuild{"install", "a-1.eb", "--rebuild", "--fallback-to-easybuild", "--easybuild-command=./eb"};
    site.succeed(rebuild);
    REQUIRE(site.shell("cd prefix/software/a/1 && touch -d 2020-01-01 easybuild/* && touch -d 2021-01-01 early && "
                       "touch -d 2022-01-01 easybuild/easybuild-a-1-2.log easybuild && touch -d 2023-01-01 key")
                .status == 0);
    for (int round = 0; round < 3; ++round) site.succeed(rebuild);
    CHECK(site.shell("cd prefix/software/a && ls 1/key && ls 1.kept-*").all() == "1/key\nearly\n");
}

TEST_CASE("skip does not make the site's edits and scripts the build's own") {
    const Site site;
    const std::string recipe =
        writing_bundle(site, "a/1", "mkdir bin && echo sample > licence", "fix_perl_shebang_for = ['bin/*']");
    site.succeed({"install", recipe});
    site.write("prefix/software/a/1/licence", "bought\n");
    site.write("prefix/software/a/1/bin/wrapper", "#!/bin/sh\n");
    for (const char* option : {"--skip", "--skip"}) site.succeed({"install", recipe, option});
    CHECK(read_file(site.installed("a/1/licence")) == "bought\n");
    site.succeed({"install", recipe, "--rebuild"});
    CHECK(site.shell("cd prefix/software/a && cat 1/licence 1.kept-*/licence 1/bin/wrapper").all() ==
          "sample\nbought\n#!/bin/sh\n");
}

TEST_CASE("a place that a weaker setting overrides is an error") {
    Site site;
    const std::string recipe = writing_bundle(site, "a/1");
    site.environment["EASYBUILD_INSTALLPATH"] = site.path("production");
    CHECK_THAT(refusal_to_replace(site, {"install", recipe}),
               has("EASYBUILD_INSTALLPATH") && has(site.prefix()) && has("[overridden-prefix]"));
    site.environment["EASYBUILD_INSTALLPATH_SOFTWARE"] = site.path("production/software");
    CHECK_THAT(refusal_to_replace(site, {"install", recipe, "--installpath=trial"}),
               has("EASYBUILD_INSTALLPATH_SOFTWARE") && has(site.path("trial")));
    site.succeed({"install", recipe, "--installpath=trial", "--installpath-software=trial/software"});
    CHECK_FALSE(path_exists(site.path("production")));
    site.succeed({"install", recipe, "--waive=overridden-prefix"});
    CHECK(is_file(site.path("production/software/a/1/file")));
}

TEST_CASE("what a rebuild leaves of the old install is named") {
    const Site site;
    const std::string recipe = writing_bundle(site, "a/1", "test -f " + site.module_file("a/1") + " || touch first");
    site.succeed({"install", recipe, "--subdir-software=old"});
    CHECK_THAT(site.succeed({"install", recipe, "--rebuild"}).output,
               has("the old install stays in " + site.prefix() + "/old/a/1"));
    CHECK_FALSE(path_exists(site.installed("a/1/first")));
    CHECK_THAT(site.succeed({"install", recipe, "--rebuild", "--hidden"}).output,
               has("the module " + site.module_file("a/1") + " stays"));
}

TEST_CASE("a module whose software is gone is missing") {
    const Site site;
    const std::string base = writing_bundle(site, "base/1"),
                      top = writing_bundle(site, "top/1", "true", "dependencies = ['base/1']");
    site.succeed({"install", base});
    remove_tree(site.installed("base"));
    CHECK(planned(site, {base})["state"] == "missing");
    CHECK_THAT(refusal_to_replace(site, {"install", top}), has("1 dependency is not installed"));
    site.succeed({"install", top, "--robot"});
    CHECK(is_file(site.installed("base/1/file")));

    // This one never had any, and no recipe tells so.
    const std::string wrapper = site.recipe("wrapper/1", "easyblock = 'Bundle'\nmodule_only = true");
    site.succeed({"install", wrapper});
    remove_tree(site.path(wrapper));
    site.succeed({"install", writing_bundle(site, "user/1", "true", "dependencies = ['wrapper/1']")});
}

TEST_CASE("an edited site easyblock makes its installs changed") {
    const Site site;
    site.write("site/word.hpp", "#define WORD \"one\"\n");
    site.write("site/mine.cpp", R"(#include "word.hpp"
        #include <blocksmith/plugin.hpp>
        BLOCKSMITH_PLUGIN(plugin) { plugin.easyblock("mine", WORD).extends("Bundle"); })");
    const std::string option = "--include-easyblocks=site", own = site.recipe("mine/1", ""),
                      other = writing_bundle(site, "other/1");
    site.succeed({"install", own, other, option});
    CHECK(planned(site, {own, option})["state"] == "installed");
    site.write("site/word.hpp", "#define WORD \"two\"\n");
    CHECK(planned(site, {own, option})["changes"] == Strings{"the plugin mine.cpp changed"});
    CHECK(planned(site, {other, option})["state"] == "installed");
}

TEST_CASE("a new site easyblock and an edited hook make the installs changed that they concern") {
    const Site site;
    const auto hook = [&](const std::string& word) {
        site.write("hooks/mark.cpp", R"(#include <blocksmith/plugin.hpp>
            BLOCKSMITH_PLUGIN(plugin) {
                plugin.hook("mark", [](blocksmith::Step& step) {
                    if (step.name() == "hooked") step.run("echo )" +
                                         word + R"(");
                }, {"postproc"});
            })");
    };
    hook("one");
    const std::string hooks = "--hooks=hooks", blocks = "--include-easyblocks=site",
                      hooked = writing_bundle(site, "hooked/1"), other = writing_bundle(site, "other/1"),
                      made = site.recipe("made/1", site.c_package("made", "1"));
    site.succeed({"install", hooked, other, made, hooks});
    CHECK(planned(site, {hooked, hooks})["state"] == "installed");
    hook("two");
    CHECK(planned(site, {hooked, hooks})["changes"] == Strings{"the plugin mark.cpp changed"});
    CHECK(planned(site, {other, hooks})["state"] == "installed");

    site.write("site/ours.cpp", R"(#include <blocksmith/plugin.hpp>
        BLOCKSMITH_PLUGIN(plugin) { plugin.generic_easyblock("ConfigureMake", "ours").extends("ConfigureMake"); })");
    CHECK(planned(site, {made, blocks})["changes"] ==
          Strings{"the easyblock ConfigureMake now comes from the plugin ours.cpp"});
    CHECK(planned(site, {other, blocks})["state"] == "installed");
    site.succeed({"install", made, blocks, "--rebuild"});
    CHECK(planned(site, {made, blocks})["state"] == "installed");
}

TEST_CASE("uninstall keeps a build dependency that files need") {
    const Site site;
    site.succeed(
        {"install",
         writing_bundle(site, "lib/1", "mkdir lib && echo 'int f() { return 0; }' | gcc -shared -xc - -o lib/libf.so"),
         writing_bundle(site, "idle/1", "mkdir lib && touch lib/libidle.so"),
         writing_bundle(site, "shell/1", "cp /bin/sh sh"),
         writing_bundle(site, "app/1",
                        "echo 'int f(); int main() { return f(); }' | gcc -xc - -o app -lf -Wl,-rpath,$EBROOTLIB/lib "
                        "-Wl,-rpath,$EBROOTIDLE/lib && echo '#!'$EBROOTSHELL/sh > script && chmod +x script",
                        "builddependencies = ['lib/1', 'idle/1', 'shell/1']")});
    const std::string record = site.installed("app/1/.blocksmith/record.json");
    for (const bool is_recorded : {true, false}) {
        if (!is_recorded) write_file(record, replace_all(read_file(record), "linked_installs", "unknown"));
        for (const std::string module : {"lib/1", "shell/1"})
            CHECK_THAT(refusal_to_replace(site, {"uninstall", module}),
                       has(module + " is needed by app/1") && has("[still-needed]"));
        site.succeed({"uninstall", "idle/1", "--preview"});
    }
    CHECK(site.shell("prefix/software/app/1/app").status == 0);
    site.succeed({"uninstall", "lib/1", "--waive=still-needed"});
}

TEST_CASE("uninstall keeps the dependencies of a running build") {
    const Site site;
    const std::string uninstall = site.command_line({"uninstall", "tool/1"});
    site.succeed({"install", writing_bundle(site, "tool/1"),
                  writing_bundle(site, "app/1", uninstall + " 2> said; true", "builddependencies = ['tool/1']")});
    CHECK_THAT(read_file(site.installed("app/1/said")), has("tool/1 is needed by the build of app/1"));
    site.succeed({"uninstall", "tool/1"});
}
