#include "support/site.hpp"
#include "support/skipping.hpp"

#include <fmt/core.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string faulty_bundle(const Site& site, const std::string& module, const std::string& command,
                          const std::string& more = "") {
    return site.recipe(module,
                       "easyblock = 'Bundle'\nsanity_check_paths = { files = ['file'], dirs = [] }\n"
                       "postinstallcmds = ['echo new > %(installdir)s/file', " +
                           to_json(command) + "]\n" + more);
}

constexpr const char* await_functions =
    "await() { while [ ! -s $1 ] && kill -0 $main; do sleep 0.05; done; }\n"
    "gone() { while grep -qs '^State:.[^Z]' /proc/$1/status; do sleep 0.05; done; }\n";

}  // namespace

TEST_CASE("the same command proceeds after SIGKILL or SIGHUP") {
    for (const std::string signal : {"KILL", "HUP"}) {
        const Site site;
        const std::string install = site.command_line(
            {"install",
             faulty_bundle(site, "a/1",
                           fmt::format("[ -e {0} ] || {{ echo $PPID > {0}; sleep 300; }}", site.path("worker")))});
        // nohup may have told the tests to ignore SIGHUP.
        const Ran ran =
            site.shell(fmt::format("{0}env --default-signal=HUP {1} & main=$!; await worker\n"
                                   "kill -{2} $(cat worker) $main; wait $main; {1}",
                                   await_functions, install, signal));
        INFO(ran.all());
        CHECK(ran.status == 0);
        CHECK(site.shell("module load a/1 && cat $EBROOTA/file").all() == "new\n");
    }
}

TEST_CASE("what outlives a killed build cannot write into the restored install") {
    const Site site;
    site.succeed({"install", faulty_bundle(site, "a/1", "echo old > %(installdir)s/file")});
    const std::string recipe =
        faulty_bundle(site, "a/1",
                      "(for _ in {1..6000}; do echo late > %(installdir)s/file; sleep 0.02; done) &>/dev/null & "
                      "echo $PPID $! > " +
                          site.path("pids") + "; wait");
    const Ran ran =
        site.shell(await_functions + site.command_line({"install", "--rebuild", "--disable-private-rebuild", recipe}) +
                   " & main=$!; await pids; read -r worker writer < pids\n"
                   "kill -STOP $main $worker; kill -KILL $main $worker; gone $worker\n" +
                   site.command_line({"clean"}) + " >&2; grep -s '^State:.[RS]' /proc/$writer/status");
    CHECK(ran.output.empty());
    CHECK(read_file(site.installed("a/1/file")) == "old\n");
}

TEST_CASE("eight processes that install overlapping stacks build each package once") {
    const Site site;
    constexpr int count = 10;
    Strings all;
    std::string script;
    for (int number = 0; number < count; ++number) {
        // Versions of one name share folders, which each process creates and prunes.
        const std::string module = number < 4 ? fmt::format("base{}/1", number) : fmt::format("top/{}", number);
        const std::string needs = number == 0 ? ""
                                  : number < 4
                                      ? "'base0/1'"
                                      : fmt::format("'base{}/1', 'base{}/1'", 1 + number % 3, 1 + (number + 1) % 3);
        all.push_back(module);
        faulty_bundle(site, module, "echo " + module + " >> " + site.path("built"), "dependencies = [" + needs + "]");
    }
    for (int process = 0; process < 8; ++process) {
        script += site.command_line({"install", "--robot=.", fmt::format("top-{}.toml", 4 + process % 6),
                                     fmt::format("top-{}.toml", 4 + (process + 1) % 6)}) +
                  " & pids+=($!)\n";
    }
    const Ran ran = site.shell(script + "for pid in ${pids[@]}; do wait $pid || failed=1; done; exit ${failed-0}");
    INFO(ran.all());
    CHECK(ran.status == 0);
    CHECK(split_words(site.shell("LC_ALL=C sort built").output) == all);
    site.succeed({"verify"});
}

TEST_CASE("a program from the module runs without one failure during rebuilds") {
    const Site site;
    if (site.shell("unshare -rm true").status != 0) return skip("no mount namespaces here");
    const std::string recipe = site.recipe("hello/1.0", site.c_package("hello", "1.0"));
    site.succeed({"install", recipe});
    const std::string rebuild = site.command_line({"install", "--rebuild", recipe}) + " >>log 2>&1";
    const Ran ran =
        site.shell("module load hello/1.0; " + join({rebuild, rebuild, rebuild}, " && ") +
                   " & main=$!\n"
                   "while kill -0 $main 2>/dev/null; do\n"
                   "  [ \"$(hello)\" = hello ] && [ -s prefix/modules/base/hello/1.0.lua ] || echo failed\n"
                   "  ((++runs % 200)) || (module purge; module load hello/1.0; hello >/dev/null) || echo failed\n"
                   "done; wait $main && ((runs > 0))");
    CHECK(ran.status == 0);
    CHECK(ran.all().empty());
}

TEST_CASE("wherever the disk fills up no half module appears and a later run completes") {
    const Site site;
    if (site.shell("unshare -rm mount -t tmpfs tmpfs home").status != 0) {
        skip("no mount namespaces here");
        return;
    }
    const std::string install =
        site.command_line({"install", faulty_bundle(site, "a/1", "head -c 20000 /dev/zero > %(installdir)s/data")});
    // With two pages more each time, until it fits.
    site.write(
        "fill",
        "mkdir prefix; mount -t tmpfs -o size=1m tmpfs prefix\n"
        "for ((pages = 0; pages < 100; pages += 2)); do\n"
        "  rm -rf prefix/*; cat /dev/zero > prefix/ballast 2>/dev/null; truncate -s -$((pages * 4))K prefix/ballast\n"
        "  " +
            install +
            " >log 2>&1 && break\n"
            "  grep -q 'No space left' log || cat log\n"
            "  " +
            site.command_line({"clean"}) +
            " >/dev/null 2>&1\n"
            "  [ ! -e prefix/modules/all/a/1.lua ] || " +
            site.command_line({"verify"}) +
            " >/dev/null || echo half\n"
            "  ((pages % 6)) || { rm prefix/ballast; " +
            install + " --resume >log 2>&1 && " + site.command_line({"verify"}) +
            " >log 2>&1 || cat log; }\n"
            "done; ((pages > 0 && pages < 100)) && " +
            site.command_line({"verify"}) + " >/dev/null");
    const Ran ran = site.shell("unshare -rm bash fill");
    INFO(ran.output);
    CHECK(ran.output.empty());
    CHECK(ran.status == 0);
}

TEST_CASE("a long log takes no memory and is kept compressed") {
    const Site site;
    const std::string peak = "awk '/VmHWM/ { print $2 }' /proc/$PPID/status >> " + site.path("peaks");
    const std::string recipe = faulty_bundle(
        site, "a/1",
        peak + "; [ -e " + site.path("go") + " ] || { yes $(printf %0200d 0) | head -c 48M; " + peak + "; false; }");
    CHECK_THAT(site.blocksmith({"install", recipe}).errors, has("build.log.gz"));
    CHECK(glob_paths(site.prefix(), "build/a/1/*.work/build.log").empty());
#ifndef __SANITIZE_ADDRESS__
    const Strings peaks = split_words(read_file(site.path("peaks")));
    CHECK(std::stoi(peaks.at(1)) - std::stoi(peaks.at(0)) < 16 << 10);
#endif
    site.write("go", "");
    site.succeed({"install", "--resume", recipe});
    const std::string log = site.installed("a/1/.blocksmith/build.log.gz");
    CHECK(read_file(log).size() < std::size_t{1} << 20);
    CHECK(std::stoi(site.shell("zcat " + log + " | wc -c").output) > 48 << 20);
}
