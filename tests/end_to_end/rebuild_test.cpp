#include "support/site.hpp"
#include "support/skipping.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string greeting(const Site& site) {
    return site.shell("module load hello/1.0 && hello").all();
}

std::string hello_saying(const Site& site, const std::string& text, const std::string& after_install = "true") {
    return site.recipe("hello/1.0",
                       site.c_package("hello", "1.0", text) + "postinstallcmds = [" + to_json(after_install) + "]");
}

/// Starts an install that stops in its last command, and runs `then` with its process in $main.
Ran while_installing(const Site& site, const Strings& options, const std::string& then) {
    Strings arguments{"install", "--rebuild",
                      hello_saying(site, "new",
                                   "setsid sleep 300 & echo $PPID $$ $! > " + site.path("pids.new") + "; mv " +
                                       site.path("pids.new") + " " + site.path("pids") + "; wait")};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return site.shell(
        "rm -f pids; " + site.command_line(arguments) +
        " >log 2>&1 & main=$!\n"
        "while [ ! -e pids ] && kill -0 $main; do sleep 0.05; done; read -r worker command daemon < pids\n"
        "gone() { for _ in $(seq 400); do grep -qs '^State:.[^Z]' /proc/$1/status || return 0; sleep 0.05; done; echo "
        "survived; }\n" +
        then);
}

}  // namespace

TEST_CASE("a rebuild replaces the install only if it succeeds") {
    const Site site;
    site.succeed({"install", hello_saying(site, "old", "touch %(installdir)s/leftover")});
    site.succeed({"install", site.recipe("hello/0.9", site.c_package("hello", "0.9"))});
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        CHECK(site.blocksmith({"install", "--rebuild", mode, hello_saying(site, "new", "rm -r %(installdir)s; false")})
                  .status == 1);
        CHECK(greeting(site) == "old\n");
    }
    for (const std::string mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        site.succeed({"install", "--rebuild", mode, hello_saying(site, mode, "%(installdir)s/../0.9/bin/hello")});
        CHECK(greeting(site) == mode + "\n");
        CHECK_FALSE(path_exists(site.installed("hello/1.0/leftover")));
        CHECK(list_directory(site.installed("hello")) == Strings{"0.9", "1.0"});
        CHECK(list_directory(site.prefix() + "/modules/all/hello") == Strings{"0.9.lua", "1.0.lua"});
    }
    CHECK(is_file(site.installed("hello/0.9/bin/hello")));
}

TEST_CASE("the old install is usable during a rebuild or we say that it is not") {
    const Site site;
    site.succeed({"install", hello_saying(site, "old")});
    const Ran ran = while_installing(site, {}, "module load hello/1.0 && hello; kill $main; wait $main");
    CHECK((ran.output == "old\n") != contains(read_file(site.path("log")), "will be unavailable"));
    CHECK(greeting(site) == "old\n");
}

TEST_CASE("no child survives the end of the program") {
    const Site site;
    site.succeed({"install", hello_saying(site, "old")});
    for (const std::string signal : {"TERM", "HUP", "KILL"}) {
        const Ran ran =
            while_installing(site, {"--disable-private-rebuild"},
                             "kill -" + signal + " $main; gone $main; gone $worker; gone $command; gone $daemon");
        INFO(signal << ran.errors);
        CHECK(ran.output.empty());
        CHECK(greeting(site) == "old\n");
    }
}

TEST_CASE("no child survives a SIGKILL to the worker alone") {
    const Site site;
    site.succeed({"install", hello_saying(site, "old")});
    const Ran ran = while_installing(site, {"--disable-private-rebuild"},
                                     "kill -KILL $worker; wait $main; echo $?; gone $command; gone $daemon");
    CHECK(ran.output == "1\n");
    CHECK(greeting(site) == "old\n");
}

// As `bazel shutdown` does with its server.
TEST_CASE("a command can wait until a daemon of the build is gone") {
    const Site site;
    site.succeed({"install", hello_saying(site, "new",
                                          "daemon=$(setsid sleep 0.1 >/dev/null & echo $!); for _ in $(seq 600); do "
                                          "kill -0 $daemon || exit 0; sleep 0.05; done; exit 1")});
}

TEST_CASE("after every process was killed the next command restores the old install") {
    const Site site;
    site.succeed({"install", hello_saying(site, "old")});
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        while_installing(site, {mode},
                         "kill -STOP $main $worker; kill -KILL $worker $main $command $daemon; gone $worker");
        CHECK_THAT(site.shell("module load hello/1.0 && hello").output, !has("new"));
        CHECK_THAT(site.succeed({"install", "hello-1.0.toml"}).errors, has("cleared up after an unfinished change"));
        CHECK(greeting(site) == "old\n");
        CHECK(list_directory(site.installed("hello")) == Strings{"1.0"});
    }
}

TEST_CASE("of two installs at once one builds and the other waits") {
    const Site site;
    const std::string install =
        site.command_line({"install", hello_saying(site, "hi",
                                                   "echo built >> " + site.path("count") + "; until [ -e " +
                                                       site.path("go") + " ]; do sleep 0.05; done")});
    const Ran ran = site.shell(install + " >first 2>&1 & one=$!; until [ -e count ]; do sleep 0.05; done\n" + install +
                               " >second 2>&1 & two=$!; until grep -q 'waiting for process' second; do sleep 0.05; "
                               "done; touch go; wait $one && wait $two");
    CHECK(ran.status == 0);
    CHECK(read_file(site.path("count")) == "built\n");
    CHECK_THAT(read_file(site.path("second")), has("another process installed it meanwhile"));
}

TEST_CASE("a rebuild changes beside its install only what the build did") {
    const Site site;
    site.succeed({"install", hello_saying(site, "old")});
    const std::string beside = site.installed("hello");
    REQUIRE(
        site.shell("cd " + beside + " && mkdir .cache && touch .cache/a gone && ln -s 1.0 latest && ln -s 0 current")
            .status == 0);
    const std::string rebuild = site.command_line(
        {"install", "--rebuild",
         hello_saying(site, "new",
                      "cd " + beside + " && ln -sfn 1.0 current && mkdir -p .cache && touch .cache/b " +
                          site.path("begun") + " && until [ -e " + site.path("go") + " ]; do sleep 0.05; done")});
    const Ran ran = site.shell(
        rebuild + " >&2 & main=$!; while [ ! -e begun ] && kill -0 $main; do sleep 0.05; done\n(cd " + beside +
        " && rm gone && ln -sfn 2.0 latest); touch go; wait $main && cd " + beside + " && readlink latest current");
    INFO(ran.errors);
    CHECK(ran.output == "2.0\n1.0\n");
    CHECK(list_directory(beside) == Strings{".cache", "1.0", "current", "latest"});
    CHECK(list_directory(beside + "/.cache") == Strings{"a", "b"});
}

// A mount point stands in for a file that NFS keeps while a job has it open.
TEST_CASE("old files that cannot be removed or moved block nothing") {
    const Site site;
    if (site.shell("unshare -rm mount -t tmpfs tmpfs home").status != 0) {
        skip("no mount namespaces here");
        return;
    }
    const std::string recipe = hello_saying(site, "hi", "mkdir %(installdir)s/busy"),
                      folder = site.installed("hello/1.0");
    const std::string rebuild = site.command_line({"install", "--rebuild", recipe});
    const auto with_mount = [&](const std::string& point, const std::string& commands) {
        site.write("script", join({"mount --bind", point, point, "&&", commands}, " "));
        return site.shell("unshare -rm bash script");
    };
    site.succeed({"install", recipe});
    CHECK(with_mount(folder, rebuild + "; test $? = 1").status == 0);
    CHECK_FALSE(path_exists(site.installed(".blocksmith/hello@1.0.journal")));
    CHECK(greeting(site) == "hi\n");

    const Ran ran = with_mount(folder + "/busy", join({rebuild, rebuild, site.command_line({"verify"})}, " && "));
    CHECK(ran.status == 0);
    CHECK_THAT(ran.errors, has("could not be removed"));
    CHECK_THAT(with_mount(folder + "/busy", site.command_line({"uninstall", "hello"})).errors,
               has("removed hello/1.0") && has("could not be removed"));
    site.succeed({"clean"});
    CHECK(list_directory(site.prefix() + "/software").empty());
}

TEST_CASE("a build outlasts a checkout that takes its recipe and patch away") {
    const Site site;
    const std::string patch = "--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+text\n";
    site.write("fix.patch", patch);
    const std::string recipe =
        site.recipe("hello/1.0", site.c_package("hello", "1.0") + "patches = ['fix.patch']\n" +
                                     "postinstallcmds = ['cd " + site.path("") + " && rm hello-1.0.toml fix.patch']");
    const std::string text = read_file(site.path(recipe));
    site.succeed({"install", recipe});
    CHECK(read_file(site.installed("hello/1.0/.blocksmith/hello-1.0.toml")) == text);
    CHECK(read_file(site.installed("hello/1.0/.blocksmith/patches/fix.patch")) == patch);
    // Nor does it matter how the recipe comes back.
    site.write(recipe, "\xef\xbb\xbf" + replace_all(text, "\n", "\r\n"));
    CHECK(site.succeed({"plan", "--json", recipe}).json()["modules"].items().at(0)["state"] == "installed");
}
