#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string greeting(const Site& site) {
    return site.shell("module load hello/1.0 && hello").all();
}

std::string hello(const Site& site, const std::string& text, const std::string& after_install = "true") {
    return site.recipe("hello/1.0",
                       site.c_package("hello", "1.0", text) + "postinstallcmds = [" + to_json(after_install) + "]");
}

/// Starts an install that stops in its last command, and runs `then` with its process in $main.
Ran while_installing(const Site& site, const Strings& options, const std::string& then) {
    Strings arguments{"install", "--rebuild",
                      hello(site, "new",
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
    site.succeed({"install", hello(site, "old", "touch %(installdir)s/leftover")});
    site.succeed({"install", site.recipe("hello/0.9", site.c_package("hello", "0.9"))});
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        CHECK(
            site.blocksmith({"install", "--rebuild", mode, hello(site, "new", "rm -r %(installdir)s; false")}).status ==
            1);
        CHECK(greeting(site) == "old\n");
    }
    for (const std::string mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        site.succeed({"install", "--rebuild", mode, hello(site, mode, "%(installdir)s/../0.9/bin/hello")});
        CHECK(greeting(site) == mode + "\n");
        CHECK_FALSE(path_exists(site.installed("hello/1.0/leftover")));
        CHECK(list_directory(site.installed("hello")) == Strings{"0.9", "1.0"});
        CHECK(list_directory(site.prefix() + "/modules/all/hello") == Strings{"0.9.lua", "1.0.lua"});
    }
    CHECK(is_file(site.installed("hello/0.9/bin/hello")));
}

TEST_CASE("the old install is usable during a rebuild or we say that it is not") {
    const Site site;
    site.succeed({"install", hello(site, "old")});
    const Ran ran = while_installing(site, {}, "module load hello/1.0 && hello; kill $main; wait $main");
    CHECK((ran.output == "old\n") != contains(read_file(site.path("log")), "will be unavailable"));
    CHECK(greeting(site) == "old\n");
}

TEST_CASE("no child survives the end of the program") {
    const Site site;
    site.succeed({"install", hello(site, "old")});
    for (const std::string signal : {"TERM", "HUP", "KILL"}) {
        const Ran ran =
            while_installing(site, {"--disable-private-rebuild"},
                             "kill -" + signal + " $main; gone $main; gone $worker; gone $command; gone $daemon");
        INFO(signal << ran.errors);
        CHECK(ran.output.empty());
        CHECK(greeting(site) == "old\n");
    }
}

// As `bazel shutdown` does with its server.
TEST_CASE("a command can wait until a daemon of the build is gone") {
    const Site site;
    site.succeed({"install", hello(site, "new",
                                   "daemon=$(setsid sleep 0.1 >/dev/null & echo $!); for _ in $(seq 600); do "
                                   "kill -0 $daemon || exit 0; sleep 0.05; done; exit 1")});
}

TEST_CASE("after every process was killed the next command restores the old install") {
    const Site site;
    site.succeed({"install", hello(site, "old")});
    for (const char* mode : {"--private-rebuild", "--disable-private-rebuild"}) {
        while_installing(site, {mode},
                         "kill -STOP $main $worker; kill -KILL $worker $main $command $daemon; gone $worker");
        CHECK_THAT(site.shell("module load hello/1.0 && hello").output, !has("new"));
        CHECK_THAT(site.succeed({"install", "hello-1.0.toml"}).errors, has("cleared up after an unfinished install"));
        CHECK(greeting(site) == "old\n");
        CHECK(list_directory(site.installed("hello")) == Strings{"1.0"});
    }
}

TEST_CASE("of two installs at once one builds and the other waits") {
    const Site site;
    const std::string install =
        site.command_line({"install", hello(site, "hi",
                                            "echo built >> " + site.path("count") + "; until [ -e " + site.path("go") +
                                                " ]; do sleep 0.05; done")});
    const Ran ran = site.shell(install + " >first 2>&1 & one=$!; until [ -e count ]; do sleep 0.05; done\n" + install +
                               " >second 2>&1 & two=$!; until grep -q 'waiting for process' second; do sleep 0.05; "
                               "done; touch go; wait $one && wait $two");
    CHECK(ran.status == 0);
    CHECK(read_file(site.path("count")) == "built\n");
    CHECK_THAT(read_file(site.path("second")), has("another process installed it meanwhile"));
}
