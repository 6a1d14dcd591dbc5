#include "easyblocks/plan_of.hpp"
#include "support/bazel_workspace.hpp"
#include "system/digest.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value plan_with(const std::string& bazel, const std::string& rest = {}, const std::string& host = "zen2") {
    return plan_of("easyblock = 'BazelBuild'\nbuilddependencies = ['Bazel/" + bazel + "']\n" + rest, host);
}

/// A package with one test that passes and one that fails, and a rule that excludes the second on AMD processors.
/// Its program comes from an archive that Bazel would download.
std::string solver(const Site& site) {
    site.archive("tool-1", {{"BUILD", "exports_files(['solve'])"}, {"solve", "#!/bin/sh\necho solved\n"}});
    const std::string checksum = digest_of_file(site.path("tool-1.tar.gz"));
    write_offline_bazel_workspace(site.path("solver-1"));
    site.write("solver-1/WORKSPACE", read_file(site.path("solver-1/WORKSPACE")) +
                                         "load('@bazel_tools//tools/build_defs/repo:http.bzl', 'http_archive')\n"
                                         "http_archive(name = 'tool', strip_prefix = 'tool-1', sha256 = '" +
                                         checksum + "', urls = ['http://127.0.0.1:1/tool-1.tar.gz'])\n");
    site.write("solver-1/BUILD",
               "genrule(name = 'program', srcs = ['@tool//:solve'], outs = ['solver'], cmd = 'cp $< $@')\n"
               "sh_test(name = 'threads_test', srcs = ['threads.sh'])\n"
               "sh_test(name = 'rounding_test', srcs = ['rounding.sh'])\n");
    site.write("solver-1/threads.sh", "#!/bin/sh\n[ \"$OMP_NUM_THREADS\" = 1 ]\n");
    site.write("solver-1/rounding.sh", "#!/bin/sh\nexit 1\n");
    REQUIRE(site.shell("tar -czf solver-1.tar.gz solver-1").status == 0);
    site.write("rules.toml", R"([[rule]]
        id = "amd-rounding"
        why = "Rounds differently on AMD"
        when = { name = "solver", cpu.vendor = "amd" }
        then = { exclude_tests = ["//:rounding_test"] })");
    return site.recipe("solver/1", R"(easyblock = "BazelBuild"
        sources = ["solver-1.tar.gz"]
        repository_archives = ["tool-1.tar.gz"]
        runtest = true
        files_to_copy = [[["bazel-bin/solver"], "bin"]]
        sanity_check_paths = { files = ["bin/solver"], dirs = [] })");
}

Ran install_on(const Site& site, const std::string& host) {
    return site.blocksmith(
        {"install", solver(site), "--hooks=rules.toml", "--host", host, "--parallel=2", "--report=report.json"});
}

Value tests_in_report(const Site& site) {
    return parse_json(read_file(site.path("report.json")))["builds"].items().at(0)["tests"];
}

bool has_server(const Site& site) {
    for (const std::string& file : glob_paths("/proc", "[0-9]*/cmdline")) {
        if (contains(try_read_file(file).value_or(""), "--output_user_root=" + site.prefix())) return true;
    }
    return false;
}

}  // namespace

TEST_CASE("a Bazel package installs where a rule excludes its failing test") {
    const Site site;
    const Ran ran = install_on(site, "zen2");
    INFO(ran.all());
    REQUIRE(ran.status == 0);
    const Value tests = tests_in_report(site);
    CHECK(tests["suites"].items().at(0)["passed"] == Strings{"//:threads_test"});
    CHECK(tests["excluded"] ==
          List{Dict{{"test", "//:rounding_test"}, {"why", "Rounds differently on AMD"}, {"rule", "amd-rounding"}}});
    CHECK(site.shell("module load solver && solver").output == "solved\n");
    CHECK_FALSE(has_server(site));
    CHECK(list_directory(site.path("home")).empty());
}

TEST_CASE("a Bazel package fails by the name of its test where no rule matches") {
    const Site site;
    const Ran ran = install_on(site, "cascadelake-v100");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.errors, has("1 test failed: //:rounding_test"));
    CHECK(tests_in_report(site)["failed"].items().at(0)["test"] == "//:rounding_test");
    CHECK_FALSE(path_exists(site.module_file("solver/1")));
    CHECK_FALSE(has_server(site));

    site.write("rules.toml", replace_all(read_file(site.path("rules.toml")), R"("amd" })", R"("intel" })"));
    const Ran resumed =
        site.succeed({"install", "solver-1.toml", "--hooks=rules.toml", "--host=cascadelake-v100", "--resume"});
    CHECK_THAT(resumed.errors, has("resuming at the step test") && !has(": build\n"));
    CHECK(site.shell("module load solver && solver").output == "solved\n");
}

TEST_CASE("the tests are listed in the environment of their build") {
    const Site site;
    const std::string recipe = solver(site);
    site.write("solver-1/needs.bzl", R"(
def _needs(context):
    if [context.os.environ.get(name) for name in ["ONE", "TWO"]] != ["a b", "c"]:
        fail("lacks a variable")
    context.file("BUILD", "")
    context.file("ready.bzl", "ready = True")
needs = repository_rule(_needs, environ = ["ONE", "TWO"]))");
    site.write("solver-1/WORKSPACE",
               read_file(site.path("solver-1/WORKSPACE")) + "load('//:needs.bzl', 'needs')\nneeds(name = 'needs')\n");
    site.write("solver-1/BUILD", "load('@needs//:ready.bzl', 'ready')\n" + read_file(site.path("solver-1/BUILD")));
    REQUIRE(site.shell("tar -czf solver-1.tar.gz solver-1").status == 0);
    site.write(recipe, read_file(site.path(recipe)) + R"(
        skipsteps = ["build"]
        testopts = "--repo_env='ONE=a b' --action_env TWO=c")");
    const Ran ran =
        site.succeed({"install", recipe, "--hooks=rules.toml", "--host=zen2", "--stop=test", "--report=report.json"});
    CHECK_THAT(ran.errors, !has("tests-not-listed"));
    CHECK(tests_in_report(site)["excluded"].items().at(0)["test"] == "//:rounding_test");
}

TEST_CASE("a listing that fails is not shown as the cause and loses no exclusion") {
    const Site site;
    site.write("bin/bazel", R"(#!/bin/sh
case "$*" in
*" query "*) echo "ERROR: harmless"; exit 7 ;;
*" test "*) echo "a.cc:1: error: the real cause"; exit 1 ;;
esac)");
    const std::string recipe = site.recipe("a/1", "easyblock = 'BazelBuild'\ntest_targets = '//... -//slow/...'");
    const Ran ran = site.shell("PATH=$PWD/bin:$PATH " + site.command_line({"install", recipe, "--report=report.json"}));
    CHECK_THAT(ran.errors, has("| a.cc:1: error: the real cause") && has("tests-not-listed") && !has("harmless"));
    CHECK(tests_in_report(site)["excluded"].items().at(0)["test"] == "//slow/...");
}

TEST_CASE("after --fetch a Bazel build needs nothing that it would download") {
    const Site site("the prefix");
    const auto archive = [&](const std::string& name) {
        site.archive(name, {{"BUILD", "exports_files(['run'])"}, {"run", "#!/bin/sh\necho " + name + "\n"}});
        const std::string checksum = digest_of_file(site.path(name + ".tar.gz"));
        REQUIRE(site.shell("mkdir -p web && mv " + name + ".tar.gz web").status == 0);
        return "http_archive(name = '" + name + "', strip_prefix = '" + name + "', sha256 = '" + checksum +
               "', urls = ['file://" + site.path("web/" + name) + ".tar.gz'])\n";
    };
    write_offline_bazel_workspace(site.path("solver-1"));
    site.write("solver-1/WORKSPACE", read_file(site.path("solver-1/WORKSPACE")) +
                                         "load('@bazel_tools//tools/build_defs/repo:http.bzl', 'http_archive')\n" +
                                         archive("tool") + archive("tester") +
                                         "load('//:pip.bzl', 'wheel')\nwheel(name = 'pypi')\n");
    // A stand-in for rules_python, which calls pip in this way.
    site.write("solver-1/pip.bzl", R"(
def _wheel(context):
    isolated = [] if context.os.environ.get("RULES_PYTHON_PIP_ISOLATED") == "0" else ["--isolated"]
    ran = context.execute(["python3", "-m", "pip"] + isolated + ["download", "--index-url", "file://)" +
                                       site.path("web") + R"(", "w"])
    if ran.return_code:
        fail(ran.stderr)
    context.file("BUILD", 'exports_files(["w-1-py3-none-any.whl"])')
wheel = repository_rule(_wheel))");
    site.write("w-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: w\nVersion: 1\n");
    site.write("w-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    site.write("web/w/index.html", "<!DOCTYPE html><a href='w-1-py3-none-any.whl'>w</a>");
    site.write("solver-1/BUILD",
               "genrule(name = 'program', srcs = ['@tool//:run'], tools = ['@pypi//:w-1-py3-none-any.whl'],\n"
               "        outs = ['solver'], cmd = 'cp $< $@')\n"
               "sh_test(name = 'test', srcs = ['@tester//:run'])\n");
    REQUIRE(site.shell("python3 -m zipfile -c web/w/w-1-py3-none-any.whl w-1.dist-info && "
                       "tar -czf solver-1.tar.gz solver-1 && mv web/tester.tar.gz .")
                .status == 0);
    const std::string helper = site.recipe("helper/1", "easyblock = 'Bundle'");
    const std::string recipe = site.recipe("solver/1", R"(easyblock = "Bundle"
        builddependencies = ["helper/1"]
        exts_defaultclass = "BazelBuild"
        [[exts_list]]
        name = "solver"
        version = "1"
        build_targets = "//:program"
        test_targets = "//... -//:stale"
        files_to_copy = [[["bazel-bin/solver"], "bin"]])");
    const std::string buildpath = "--buildpath=" + site.path("build");
    const Strings fetch{"install", recipe, "--fetch", "--robot=.", buildpath};

    CHECK_THAT(site.succeed(fetch).errors, has("helper/1 is not installed") && has("downloads-not-fetched"));
    site.succeed({"install", helper});
    CHECK_THAT(site.blocksmith(fetch).errors, has("for the test suite 'bazel'"));
    CHECK_THAT(commands_in(site.explain(recipe), "build"), !has("--repository_cache"));
    REQUIRE(site.shell("mv tester.tar.gz web").status == 0);
    site.succeed(fetch);
    CHECK_FALSE(path_exists(site.installed("solver")));
    CHECK_FALSE(path_exists(site.path("build/solver")));

    remove_tree(site.path("web"));
    CHECK_THAT(site.succeed(fetch).errors, !has(": download"));
    CHECK_THAT(site.succeed({"install", recipe, buildpath}).output, has("1 passed"));
    CHECK(site.shell("module load solver && solver").output == "tool\n");
    site.write(recipe, read_file(site.path(recipe)) + "\nbuildopts = '--define=a=b'");
    CHECK_THAT(commands_in(site.explain(recipe), "build"), !has("--repository_cache"));
}

TEST_CASE("no Bazel server survives a SIGTERM to the program alone") {
    const Site site;
    const std::string recipe = solver(site);
    site.write("solver-1/threads.sh", "#!/bin/sh\nexec sleep 300\n");
    const Ran ran =
        site.shell("tar -czf solver-1.tar.gz solver-1; " + site.command_line({"install", recipe}) +
                   " & main=$!\n"
                   "until [ -n \"$(find prefix/build -name server.pid.txt)\" ] || ! kill -0 $main; do sleep 0.3; done\n"
                   "kill -TERM $main; wait $main");
    CHECK_THAT(ran.errors, has("interrupted by SIGTERM"));
    CHECK_FALSE(has_server(site));
}

TEST_CASE("Bazel gets only the options that its version knows") {
    const struct {
        const char *option, *first, *last, *before, *after;
    } rows[] = {{"--distinct_host_configuration", "0.4.5", "5.4.1", nullptr, "6.0.0"},
                {"--host_action_env", "3.7.0", "9.0.0", "3.6.0", nullptr},
                {"--local_startup_timeout_secs", "4.0.0", "9.0.0", "3.7.2", nullptr},
                {"--local_ram_resources", "0.23.0", "6.5.0", "0.22.0", "7.4.1"},
                {"--local_resources=memory", "7.4.1", "9.0.0", "6.5.0", nullptr}};
    for (const auto& row : rows) {
        for (const char* version : {row.first, row.last})
            CHECK_THAT(commands_in(plan_with(version), "build"), has(row.option));
        for (const char* version : {row.before, row.after}) {
            if (version) CHECK_THAT(commands_in(plan_with(version), "build"), !has(row.option));
        }
    }
}

TEST_CASE("negative test targets become exclusions unless a later pattern undoes them") {
    const Value plan = plan_with("6.5.0", "test_targets = '//a/... -//a:slow -//a/b/... //a/b:quick'");
    CHECK(plan["excluded_tests"] ==
          List{Dict{{"test", "//a:slow"}, {"why", "test_targets leaves it out"}, {"rule", "recipe"}}});
    CHECK(commands_in(plan, "test").ends_with("-- //a/... -//a/b/... //a/b:quick -//a:slow"));
}

TEST_CASE("mistakes in the parameters of BazelBuild are errors") {
    for (const char* line :
         {"external_repositories.eigen = { sorce = 'e.tar.gz' }",
          "external_repositories.'../x' = { source = 'e.tar.gz' }",
          "external_repositories.eigen = { source = 'e.tar.gz', patches = 'a.patch' }", "repository_archives = [3]",
          "files_to_copy = [['a', 'b', 'c']]", "test_targets = '-//a'", "jvm_max_memory = 'lots'"}) {
        INFO(line);
        CHECK(contains(findings_in(plan_with("6.5.0", line)), "error invalid-parameter"));
    }
    CHECK(contains(findings_in(plan_with("0.15.0", "repository_archives = ['a.zip']")), "error bazel-too-old"));
}
