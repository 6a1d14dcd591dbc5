#include "stack_site.hpp"
#include "support/http_server.hpp"
#include "system/digest.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("eight independent packages fill the budget and never exceed it") {
    const StackSite site;
    Strings call{"install", "--parallel=4"};
    for (const std::string name : {"a", "b", "c", "d", "e", "f", "g", "h"})
        call.push_back(site.make_package(name, 6, "job " + name, "preconfigopts = 'job configure meet start 4 &&'"));
    CHECK_THAT(site.succeed(call).errors, has("8 packages: 8 installed"));
    CHECK(site.peak() == 4);
}

TEST_CASE("make takes over the tokens of a package that has ended and maxparallel holds") {
    const StackSite site;
    site.succeed({"install", "--parallel=6", site.make_package("wide", 6, "job wide meet wide 7"),
                  site.bundle("short", "job short meet wide 1")});
    CHECK(site.peak() == 6);
    site.succeed(
        {"install", "--parallel=6", site.make_package("narrow", 9, "job narrow meet narrow 3", "maxparallel = 3")});
    CHECK(site.peak("narrow") == 3);
}

TEST_CASE("only the build's own make joins the jobserver") {
    const StackSite site;
    site.succeed(
        {"install", "--parallel=4",
         site.make_package("a", 4, "job $(WHO) $(HOW)",
                           "prebuildopts = 'make WHO=before &&'\nbuildopts = 'WHO=build HOW=\"meet all 4\"'")});
    CHECK(site.peak("before") == 1);
    CHECK(site.peak("build") == 4);
}

TEST_CASE("a command that states its jobs has them reserved") {
    const StackSite site;
    site.succeed({"install", "--parallel=3", site.make_package("a", 6, "job a meet a 3", "buildopts = '-j 3'"),
                  site.make_package("b", 6, "job b meet b 3", "buildopts = '-j %(parallel)s'"),
                  site.make_package("c", 6, "job c")});
    CHECK(site.peak() == 3);
}

TEST_CASE("Ninja of any age stays within the budget") {
    const StackSite site;
    const auto package = [&](const std::string& name) {
        std::string rules = "rule job\n  command = job " + name + "\nbuild install: phony\n";
        for (int part = 0; part < 12; ++part) rules += "build part" + std::to_string(part) + ": job\n";
        return site.recipe(name + "/1",
                           "easyblock = 'MesonNinja'\nconfigure_cmd = 'true'\nseparate_build_dir = false\n"
                           "skipsteps = ['sanitycheck']\n" +
                               site.archive(name, {{"build.ninja", rules}}));
    };
    site.succeed({"install", "--parallel=4", package("a"), package("b"), site.make_package("c", 12, "job c")});
    CHECK(site.peak() <= 4);
    CHECK(split_words(site.order()).size() == 36);
}

TEST_CASE("threads are limited to what a command was granted") {
    const StackSite site;
    const std::string note = "echo $OMP_NUM_THREADS >> " + site.path("threads");
    site.succeed({"install", "--parallel=8", site.bundle("other", "meet begun 2 && meet tested 2"),
                  site.make_package("a", 1, "true",
                                    "preconfigopts = 'meet begun 2 && " + note + " &&'\ntest_cmd = '" + note +
                                        " && meet tested 2'")});
    CHECK(read_file(site.path("threads")) == "1\n4\n");
}

TEST_CASE("a killed worker leaves no child and its tokens come back") {
    const StackSite site;
    // The sleepers ignore SIGTERM and leave their process group.
    site.write("bin/linger", "#!/bin/bash\ntrap '' TERM\necho $$ >> " + site.path("sleepers") +
                                 "\nmeet doomed 4\nexec setsid sleep 500\n");
    const Ran ran = site.blocksmith(
        {"install", "--parallel=4", "--keep-going",
         site.make_package("doomed", 3, "linger", "preconfigopts = 'echo $PPID > " + site.path("worker") + " &&'"),
         site.make_package("survivor", 4, "meet survivor 4",
                           "preconfigopts = 'meet doomed 4 && kill -KILL $(cat " + site.path("worker") + ") &&'")});
    INFO(ran.all());
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("failed doomed/1 (in the step build)\n  the worker was killed by SIGKILL") &&
                               has("installed survivor/1"));
    const Strings sleepers = split_words(read_file(site.path("sleepers")));
    CHECK(sleepers.size() == 3);
    for (const std::string& id : sleepers) CHECK_FALSE(path_exists("/proc/" + id));
}

TEST_CASE("the longest remaining chain goes first and earlier times weigh it") {
    const StackSite site;
    const Strings call{"install",
                       "--parallel=1",
                       "--rebuild",
                       site.bundle("leaf", "job leaf"),
                       site.bundle("top", "job top", "dependencies = ['base/1']"),
                       site.bundle("base", "job base")};
    site.succeed(call);
    CHECK(site.order() == "base leaf top");
    remove_tree(site.path("jobs"));
    site.write("cache/blocksmith/builds/seconds.json",
               R"({"format": 1, "seconds": {"leaf/1": 7200.0, "base/1": 60.0, "top/1": 60.0}})");
    CHECK_THAT(site.succeed(call).errors, has("(about 2 h 0 min in all)"));
    CHECK(site.order() == "leaf base top");
}

TEST_CASE("after a failure the running builds end and no other starts") {
    const StackSite site;
    const std::string log = site.path("log");
    const std::string call = site.command_line(
        {"install", "--parallel=2", site.bundle("bad", "meet both 2 && false"),
         site.bundle("slow", "meet both 2; until grep -q 'letting the running' " + log + "; do sleep 0.05; done"),
         site.bundle("above", "true", "dependencies = ['slow/1', 'bad/1']"),
         site.bundle("later", "true", "dependencies = ['slow/1']")});
    const Ran ran = site.shell(call + " 2> " + log);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("failed bad/1 (in the step postproc)\n  the command exited with status 1\n  log: ") &&
                               has("installed slow/1\n") && has("skipped above/1 (it needs bad/1, which failed)") &&
                               has("skipped later/1 (bad/1 failed, and --keep-going was not given)"));
    CHECK_THAT(read_file(log), has("4 packages: 1 failed, 1 installed, 2 skipped"));
}

TEST_CASE("a step that takes too long is ended") {
    const StackSite site;
    const std::string recipe = site.make_package("a", 1, "true", "test_cmd = 'sleep 500'");
    const Ran ran = site.blocksmith({"install", recipe, "--step-time-limit=1h,test=1s"});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.errors,
               has("failed in the step test: the step took longer than the 1s") && has("command: sleep 500"));
    for (const auto& [limit, complaint] :
         {std::pair{"90", "'90' is not a time"}, {"tests=1h", "'tests' is not a step"}}) {
        const Ran refused = site.blocksmith({"install", recipe, "--step-time-limit", limit});
        CHECK(refused.status == 2);
        CHECK_THAT(refused.errors, has(complaint));
    }
}

namespace {

HttpResponse serve_all_but_lost(const HttpRequest& request) {
    return contains(request.target, "lost") ? HttpResponse{404} : HttpResponse{200, "text"};
}

std::string download(const HttpServer& server, const std::string& name) {
    return "easyblock = 'Binary'\nskipsteps = ['sanitycheck']\nsource_urls = ['" + server.url() + "']\nsources = ['" +
           name + ".txt']\nchecksums = ['" + sha256_of_text("text") + "']\n";
}

}  // namespace

TEST_CASE("sources are downloaded while their dependencies build") {
    const StackSite site;
    const HttpServer server(serve_all_but_lost);
    site.bundle("base", "until test -f " + site.prefix() +
                            "/sources/t/top/top.txt; do ((SECONDS < 200)) || exit; sleep 0.05; done");
    site.succeed({"install", "--robot", site.recipe("top/1", download(server, "top") + "dependencies = ['base/1']")});
    CHECK(server.requests().size() == 1);
}

TEST_CASE("install --fetch gets the files and needs no dependency") {
    const StackSite site;
    const HttpServer server(serve_all_but_lost);
    site.recipe("base/1", download(server, "base"));
    const std::string top = site.recipe("top/1", download(server, "top") + "dependencies = ['base/1']");
    const std::string lone = site.recipe("lone/1", download(server, "lone") + "dependencies = ['nowhere/1']");
    CHECK(site.succeed({"install", "--fetch", top, lone}).output ==
          "fetched top/1 (1 file, 1 downloaded)\nfetched lone/1 (1 file, 1 downloaded)\n");

    const Ran ran =
        site.blocksmith({"install", "--fetch", "--robot", site.recipe("lost/1", download(server, "lost")), top});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("failed lost/1") && has("fetched base/1 (1 file, 1 downloaded)") &&
                               has("fetched top/1 (1 file, 0 downloaded)"));
    CHECK(list_directory(site.prefix()) == Strings{"sources"});

    const std::size_t requests = server.requests().size();
    site.succeed({"install", "--robot", top});
    CHECK(server.requests().size() == requests);
}

TEST_CASE("install --fetch gets what a recipe names although its easyblocks are missing") {
    const StackSite site;
    const HttpServer server(serve_all_but_lost);
    const auto files_of = [&](const std::string& name) {
        const std::string lines = download(server, name);
        return lines.substr(lines.find("source_urls"));
    };
    const auto part = [&](const std::string& list, const std::string& name, const std::string& more = "") {
        return "[[" + list + "]]\nname = '" + name + "'\nversion = '1'\n" + files_of(name) + more;
    };
    site.recipe("odd/1", "odd_option = 1\n" + files_of("odd") + part("exts_list", "x"));
    site.recipe("bundle/1", "easyblock = 'Bundle'\nexts_defaultclass = 'Tarball'\n" + part("exts_list", "y") +
                                part("exts_list", "z", "easyblock = 'Unheard'\n") +
                                part("components", "c", "easyblock = 'Unheard'\n"));
    site.write("stack.yml", "easyconfigs:\n- odd-1\n- bundle-1\n");
    const Ran ran = site.succeed({"install", "--fetch", "stack.yml"});
    CHECK(ran.output == "fetched odd/1 (2 files, 2 downloaded)\nfetched bundle/1 (3 files, 3 downloaded)\n");
    CHECK_THAT(ran.errors, has("lacks EB_odd") && has("lacks Unheard"));

    const Ran partly = site.blocksmith({"install", "--fetch",
                                        site.recipe("bad/1", "easyblock = 'Bundle'\nexts_defaultclass = 'Tarball'\n" +
                                                                 part("exts_list", "w", "install_type = 1\n"))});
    CHECK(partly.status == 1);
    CHECK_THAT(partly.output, has("not all files are known"));
}

TEST_CASE("packages whose jobs each need all the memory take turns") {
    const StackSite site;
    Strings install{"install", "--parallel=4"};
    for (const char* name : {"a", "b", "c"})
        install.push_back(site.make_package(name, 3, "job all", "memory_per_job_mib = 100000000\n"));
    site.succeed(install);
    CHECK(site.peak() == 1);
}

TEST_CASE("test suites of GPU builds take turns on a stand-in for a GPU") {
    const StackSite site;
    site.write("bin/nvidia-smi",
               "#!/bin/sh\necho '0, Tesla V100, GPU-aa11, 00000000:3B:00.0, 535.54.03, 32768, 7.0'\n");
    Strings install{"install", "--parallel=4", site.bundle("CUDA", "true")};
    for (const char* name : {"a", "b", "c"}) {
        install.push_back(site.make_package(name, 1, "meet built 3\ncheck:\n\tjob gpu sleep 0.3",
                                            "runtest = 'check'\nmaxparallel = 1\ndependencies = ['CUDA/1']\n"));
    }
    site.succeed(install);
    CHECK(site.peak("gpu") == 1);
}

TEST_CASE("an interrupted run names its signal and can be resumed") {
    const StackSite site;
    const auto waiting = [&](const std::string& name) {
        return site.bundle(name, "test -e " + site.path("go") + " || { meet all 3; sleep 300; }");
    };
    Strings install{"install", "--parallel=2", waiting("a"), waiting("b"), waiting("c")};
    const Ran ran =
        site.shell("env --default-signal=INT " + site.command_line(install) + " & meet all 3; kill -INT $!; wait $!");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("failed a/1 (in the step postproc)\n  interrupted by SIGINT") && has("failed b/1") &&
                               has("skipped c/1 (the run was interrupted)"));
    site.write("go", "");
    install.emplace_back("--resume");
    CHECK_THAT(site.succeed(install).errors, has("b/1: resuming at the step postproc"));
}

TEST_CASE("the cause of a failure is shown although make goes on with other jobs") {
    const StackSite site;
    const std::string recipe =
        site.make_package("a", 1, "@echo the cause; false", "buildopts = '|| { seq 20; false; }'\n");
    CHECK_THAT(site.blocksmith({"install", recipe}).errors, has("| the cause\n"));
}
