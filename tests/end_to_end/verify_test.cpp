#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Installs hello/1 with a probe that exits with what the file `mood` holds.
void install_hello(const Site& site) {
    site.write("mood", "77");
    site.write("hello", "#!/bin/sh\necho \"$GREETING from $BLOCKSMITH_NVIDIA_GPUS GPUs\"\nexit $(cat " +
                            site.path("mood") + ")\n");
    site.write("probe.sh", R"(#!/bin/sh
        echo '{"edits": [{"add": {"kind": "probe", "name": "greets", "command": "hello", "env": {"GREETING": "hi"}}}]}')");
    site.write("rules.toml", R"([[script]]
        id = "probe"
        why = "It must greet"
        command = "./probe.sh"
        steps = ["probes"])");
    const std::string recipe = site.recipe("hello/1", R"(easyblock = "Binary"
        sources = ["hello"]
        postinstallcmds = ["cd %(installdir)s && touch a b c && ln -s a link"]
        sanity_check_paths = { files = ["hello"], dirs = [] })");
    site.succeed({"install", recipe, "--hooks=rules.toml"});
}

Value result_of(const Site& site, int status, const Strings& modules = {}) {
    Strings arguments{"verify", "--json"};
    arguments.insert(arguments.end(), modules.begin(), modules.end());
    const Ran ran = site.blocksmith(arguments);
    INFO(ran.all());
    REQUIRE(ran.status == status);
    return ran.json()["modules"].items().at(0);
}

}  // namespace

TEST_CASE("verify repeats a probe that could not run during the install") {
    const Site site;
    install_hello(site);
    CHECK(result_of(site, 0)["probes"].items().at(0)["status"] == "not run");
    site.write("mood", "0");
    const Value passed = result_of(site, 0, {"hello"})["probes"].items().at(0);
    CHECK(passed["status"] == "passed");
    CHECK_THAT(passed["detail"].as_text(), has("hi from ") && !has("from  GPUs"));
    site.write("mood", "3");
    CHECK(result_of(site, 1, {"hello/1"})["probes"].items().at(0)["status"] == "failed");
}

TEST_CASE("verify names each file that differs from the manifest") {
    const Site site;
    install_hello(site);
    write_file(site.installed("hello/1/__pycache__/a.pyc"), "");
    CHECK(result_of(site, 0)["status"] == "passed");
    REQUIRE(
        site.shell("cd prefix/software/hello/1 && rm a && echo >b && chmod +x c && ln -sf b link && touch d").status ==
        0);
    const Value files = result_of(site, 1)["files"];
    CHECK(files["missing"] == Strings{"a"});
    CHECK(files["changed"] == Strings{"b", "c", "link"});
    CHECK(files["added"] == Strings{"d"});
    CHECK_THAT(site.blocksmith({"verify"}).output, has("hello/1: failed") && has("missing a"));
}

TEST_CASE("verify fails for an install that has lost a part") {
    for (const std::string damage :
         {"rm modules/all/hello/1.lua", "rm -r software/hello/1", "rm -r software/hello/1/.blocksmith",
          "echo { >software/hello/1/.blocksmith/record.json", "echo x >software/hello/1/.blocksmith/manifest.jsonl",
          "echo 'depends_on(\"gone\")' >>modules/all/hello/1.lua"}) {
        INFO(damage);
        const Site site;
        install_hello(site);
        REQUIRE(site.shell("cd prefix && " + damage).status == 0);
        CHECK(result_of(site, 1)["problems"].truthy());
    }
}

TEST_CASE("verify says what it cannot verify") {
    const Site site;
    site.write("prefix/modules/all/other/1.lua", "setenv('A', '1')\n");
    site.write("prefix/software/other/1/file", "");
    CHECK(result_of(site, 0, {"other/1"})["status"] == "not run");
    const Ran unknown = site.blocksmith({"verify", "absent/1"});
    CHECK(unknown.status == 2);
    CHECK_THAT(unknown.errors, has("there is no module absent/1"));
}

TEST_CASE("verify finds a change that keeps the size and the time") {
    const Site site;
    install_hello(site);
    REQUIRE(
        site.shell("cd prefix/software/hello/1 && touch -r hello a && sed -i s/from/FROM/ hello && touch -r a hello")
            .status == 0);
    const Value result = result_of(site, 1, {"--files-only"});
    CHECK(result["files"]["changed"] == Strings{"hello"});
    CHECK(result["probes"] == List());
}

TEST_CASE("verify finds a library that the system has lost and repeats the sanity check") {
    const Site site;
    site.write("system/gone.c", "int gone(void) { return 0; }\n");
    site.write("main.c", "int gone(void);\nint main(void) { return gone(); }\n");
    REQUIRE(site.shell("gcc -shared -o system/libgone.so system/gone.c && gcc -o user main.c -Lsystem -lgone "
                       "-Wl,-rpath,$PWD/system,--disable-new-dtags")
                .status == 0);
    site.succeed({"install", site.recipe("user/1", R"(easyblock = "Binary"
        sources = ["user"]
        sanity_check_paths = { files = ["user"], dirs = [] }
        sanity_check_commands = ["user && touch here", "ls %(builddir)s"])")});
    remove_tree(site.path("user-1.toml"));
    const Value before = result_of(site, 0)["sanity_check"];
    CHECK(before["passed"] == 3);
    CHECK_THAT(before["not_run"].texts().at(0), has("it needs the build directory"));

    remove_tree(site.path("system"));
    const Value after = result_of(site, 1);
    CHECK(after["missing_libraries"] == List{Dict{{"library", "libgone.so"}, {"files", Strings{"user"}}}});
    CHECK_THAT(after["sanity_check"]["failed"].texts().at(0), has("'user && touch here' exited with status 127"));
    CHECK(result_of(site, 1, {"--filter-rpath-sanity-libs=libgone.so"})["missing_libraries"] == List());
}
