#include "support/site.hpp"
#include "system/digest.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string rule(const std::string& id, const std::string& when, const std::string& then) {
    return "[[rule]]\nid = '" + id + "'\nwhy = 'the reason for " + id + "'\nwhen = {" + when + "}\n[rule.then]\n" +
           then + "\n";
}

/// Its test `rounding` always fails, and `shaky` only the first time.
std::string ctest_package(const Site& site, const std::string& more = {}) {
    return site.recipe("solver/1.0", more +
                                         "easyblock = 'CMakeMake'\nruntest = true\nsanity_check_paths = {files = "
                                         "['share/CMakeLists.txt'], dirs = []}\n" +
                                         site.archive("solver-1.0", {{"CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.16)
project(solver NONE)
enable_testing()
add_test(NAME basic COMMAND true)
add_test(NAME rounding COMMAND false)
if(SHAKY)
  add_test(NAME shaky COMMAND sh -c "test -e ran || { touch ran; exit 1; }")
endif()
install(FILES CMakeLists.txt DESTINATION share)
)"}}));
}

/// Installs with the site's rules, and returns the report's tests.
Value tests_of_install(const Site& site, const std::string& recipe, Strings options, int status) {
    options.insert(options.begin(),
                   {"install", recipe, "--hooks", "rules.toml", "--rebuild", "--report", "report.json"});
    const Ran ran = site.blocksmith(options);
    INFO(ran.all());
    REQUIRE(ran.status == status);
    Value tests = parse_json(read_file(site.path("report.json")))["builds"].items().at(0)["tests"];
    tests.set("console", ran.all());
    return tests;
}

std::string ruled_bundle(const Site& site, const std::string& module, const std::string& more = {}) {
    return site.recipe(module, "easyblock = 'Bundle'\n" + more);
}

Value difference_in(const Value& result, const std::string& kind, const Value& subject = {}) {
    for (const Value& difference : result["recipes"].items().at(0)["differences"].items()) {
        if (difference["kind"] == kind && difference["subject"] == subject) return difference;
    }
    FAIL("no difference of the kind " << kind << " in " << to_json(result));
    return {};
}

}  // namespace

TEST_CASE("a failing CTest test is excluded only under the profile that its rule matches") {
    const Site site;
    const std::string recipe = ctest_package(site);
    site.write("rules.toml",
               rule("amd-rounding", "name = 'solver', cpu.vendor = 'amd'", "exclude_tests = ['rounding']"));

    const Value on_intel = tests_of_install(site, recipe, {"--host", "broadwell-k80"}, 1);
    CHECK(on_intel["failed"].items().at(0)["test"] == "rounding");
    CHECK(on_intel["excluded"] == List());
    CHECK_THAT(on_intel["console"].as_text(), has("rounding"));
    CHECK_FALSE(path_exists(site.module_file("solver/1.0")));

    const Value on_amd = tests_of_install(site, recipe, {"--host", "zen2"}, 0);
    CHECK(on_amd["passed"] == 1);
    CHECK(on_amd["excluded"] ==
          List{Value(Dict{{"test", "rounding"}, {"why", "the reason for amd-rounding"}, {"rule", "amd-rounding"}})});
    CHECK_THAT(on_amd["console"].as_text(), has("the reason for amd-rounding"));
    CHECK(is_file(site.module_file("solver/1.0")));
}

TEST_CASE("failed tests are retried and excluded ones are tried on request") {
    const Site site;
    const std::string recipe = ctest_package(site, "configopts = '-DSHAKY=ON'\n");
    site.write("rules.toml", rule("needed", "", "exclude_tests = ['round*', 'long_gone']") +
                                 rule("outdated", "", "exclude_tests = ['basic']"));
    const Value tests = tests_of_install(site, recipe, {"--retry-failed-tests", "--run-excluded-tests"}, 0);
    CHECK(tests["flaky"].items().at(0)["test"] == "shaky");
    Dict outcomes;
    for (const Value& test : tests["excluded"].items())
        outcomes.set(test["rule"].as_text() + " " + test["test"].as_text(), test["outcome"]);
    CHECK(outcomes["needed rounding"] == "failed");
    CHECK(outcomes["outdated basic"] == "passed");
    for (const std::string& line : split(tests["console"].as_text(), '\n')) {
        if (contains(line, "[stale-exclusion]")) CHECK_THAT(line, has("long_gone"));
        if (contains(line, "[exclusion-not-needed]")) CHECK_THAT(line, has("outdated"));
    }
    CHECK_THAT(tests["console"].as_text(), has("[stale-exclusion]") && has("[exclusion-not-needed]"));
}

TEST_CASE("a rule brings back a test that the recipe excludes and allows failures") {
    const Site site;
    const std::string recipe = ctest_package(site, "exclude_tests = ['rounding']\n");
    site.write("rules.toml", rule("try-it", "", "include_tests = ['rounding']\nallow_failures = 1"));
    const Value tests = tests_of_install(site, recipe, {}, 0);
    CHECK(tests["excluded"] == List());
    CHECK(tests["failed"].items().at(0)["test"] == "rounding");
}

TEST_CASE("an exclusion for a plain make check and a refusal stop the install before the build") {
    const Site site;
    const std::string recipe = site.recipe("hello/1.0", site.c_package("hello", "1.0") + "runtest = 'check'");
    site.write("plain.toml", rule("skip", "", "exclude_tests = ['slow']"));
    site.write("refuse.toml", rule("banned", "name = 'hello'", "refuse = 'Use the system hello'"));
    for (const Strings& each : {Strings{"plain.toml", "[exclusion-not-applicable]"},
                                Strings{"refuse.toml", "Use the system hello [banned]"}}) {
        for (const char* command : {"check", "install"}) {
            const Ran ran = site.blocksmith({command, recipe, "--hooks", each[0]});
            CHECK(ran.status == 1);
            CHECK_THAT(ran.all(), has(each[1]));
        }
    }
    CHECK_FALSE(path_exists(site.installed("hello")));
    site.succeed({"check", recipe, "--hooks", "refuse.toml", "--disable-rules", "banned"});
}

TEST_CASE("what a rule asks for reaches the build and the module") {
    const Site site;
    for (const char* module : {"added/1", "tool/1", "swapped/2"}) ruled_bundle(site, module);
    const std::string recipe =
        site.recipe("hello/1.0",
                    site.c_package("hello", "1.0") + "dependencies = ['dropped/1', 'swapped/1']\nbuildopts = 'broken'");
    const std::string patch =
        "--- a/main.c\n+++ b/main.c\n@@ -2,3 +2,3 @@\n int main(void) {\n-    puts(\"hello\");\n+    puts(WORD);\n }\n";
    site.write("hooks/word.patch", patch);
    site.write("hooks/rules.toml", rule("everything", "name = 'hello', easyblock = 'ConfigureMake'", R"x(
        remove.buildopts = 'broken'
        append.buildopts = 'CFLAGS=-DWORD=\\\"$SITE_WORD\\\"'
        environment.SITE_WORD = 'patched-%(version)s'
        drop_dependencies = ['dropped']
        swap_dependencies.swapped = 'swapped/2'
        add_dependencies = ['added/1']
        add_build_dependencies = ['tool/1']
        max_parallel = 1
        before.build = 'test ! -e hello && echo "$EBVERSIONTOOL %(parallel)s" > seen'
        after.install = 'cp seen %(installdir)s/bin'
        module_variables.HELLO_SITE = 'say "hi"'
        module_message = 'Ask the help desk'
        module_lua_footer = 'setenv("FROM_FOOTER", "yes")'
        module_thread_limits = 3
        hidden = true
        add_patches = [{name = 'word.patch', checksum = ')x" + sha256_of_text(patch) + "'}]"));
    site.succeed({"install", recipe, "--robot", "--hooks", "hooks", "--parallel", "2"});

    const Ran loaded =
        site.shell("module load hello/.1.0; hello; echo \"$HELLO_SITE|$FROM_FOOTER|$OMP_NUM_THREADS|$LOADEDMODULES\"");
    CHECK(loaded.output == "patched-1.0\nsay \"hi\"|yes|3|swapped/2:added/1:hello/.1.0\n");
    CHECK_THAT(loaded.errors, has("Ask the help desk"));
    CHECK(read_file(site.installed("hello/1.0/bin/seen")) == "1 1\n");

    const auto state = [&] {
        return site.succeed({"plan", recipe, "--hooks", "hooks", "--json"}).json()["modules"].items().back();
    };
    CHECK(state()["state"] == "installed");
    site.write("hooks/word.patch", "A remark.\n" + patch);
    CHECK(state()["state"] == "changed");
    CHECK_THAT(to_json(state()), has("the rule everything changed"));
}

TEST_CASE("rules divide the cores, and give one extension processor flags of its own") {
    const Site site;
    const std::string recipe = site.recipe("bundle/1.0", R"(easyblock = "Bundle"
toolchain = "GCCcore/12.3.0"
exts_defaultclass = "Binary"
exts_default_options = { nosource = true, install_cmd = "install-%(name)s %(parallel)s" }
exts_list = [{ name = "one", version = "1" }, { name = "two", version = "1" }, { name = "three", version = "1" }]
)");
    site.write("rules.toml", rule("all", "name = 'bundle'", "optarch = '-march=armv8.2-a'\ndivide_parallel = 2") +
                                 rule("two", "name = 'two'", "optarch = '-march=armv8.4-a'\ndivide_parallel = 4"));
    const Value plan = site.explain(recipe, {"--hooks=rules.toml", "--host=neoverse-v1", "--parallel=16"});
    Strings seen;
    for (const Value& step : plan["steps"].items()) {
        for (const Value& action : step["actions"].items()) {
            if (!action["command"].text_or().starts_with("install-")) continue;
            Strings flags = split_words(action["env"]["CFLAGS"].as_text());
            std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-m"); });
            seen.push_back(action["command"].as_text() + " " + join(flags, " "));
        }
    }
    CHECK(seen == Strings{"install-one 8 -march=armv8.2-a", "install-two 4 -march=armv8.4-a",
                          "install-three 8 -march=armv8.2-a"});
}

TEST_CASE("explain and show say what rules did and why others did not match") {
    const Site site;
    const std::string recipe = site.recipe("solver/1.0", "easyblock = 'CMakeMake'\ntoolchain = 'GCCcore/12.3.0'");
    site.write("node.toml", "name = 'small'\ncores = 16\nmemory_mib = 8192\ncpu.arch = 'x86_64'\n");
    site.write("rules.toml", rule("hungry", "easyblock = 'ConfigureMake'",
                                  "memory_per_job_mib = 4096\nset.toolchainopts.pic = true") +
                                 rule("on-gpus", "gpu.count = '>0'", "append.configopts = '-DGPU=ON'"));
    const Value plan = site.explain(recipe, {"--hooks", "rules.toml", "--host", "node.toml", "--why-not"});
    CHECK(decision_on(plan, "parallel")["value"] == 2);
    CHECK_THAT(first_command(plan, "build")["env"]["CFLAGS"].as_text(), has("-fPIC"));
    CHECK_THAT(decision_on(plan, "rule hungry")["value"].as_text(), has("4096 MiB"));
    CHECK(plan["unmatched_rules"].items().back()["rule"] == "on-gpus");
    CHECK_THAT(site.succeed({"explain", recipe, "--hooks", "rules.toml", "--host", "node.toml", "--why-not"}).output,
               has("on-gpus\n      gpu must be {\"count\":\">0\"}, but there is none"));
    const Value shown =
        site.succeed({"show", "--json", recipe, "--hooks", "rules.toml", "--host", "broadwell-k80"}).json();
    CHECK(shown["parameters"]["configopts"] == "-DGPU=ON");
}

TEST_CASE("a rule that names an extension reaches it alone") {
    const Site site;
    for (const char* name : {"one", "two"}) site.c_package(name, "1.0");
    const std::string recipe =
        ruled_bundle(site, "two/1.0",
                     "exts_defaultclass = 'ConfigureMake'\nexts_filter = ['%(ext_name)s', '']\n"
                     "exts_list = [{name = 'one', version = '1.0'}, {name = 'two', version = '1.0'}]");
    site.write("rules.toml",
               rule("only-two", "name = 'two'",
                    "environment.MARK = 'marked'\nafter.install = 'echo %(name)s $MARK >> %(installdir)s/marks'"));
    site.succeed({"install", recipe, "--hooks", "rules.toml"});
    CHECK(read_file(site.installed("two/1.0/marks")) == "two marked\n");
}

TEST_CASE("a rule that names a component reaches it alone") {
    const Site site;
    for (const char* name : {"one", "two"}) site.c_package(name, "1.0");
    const std::string recipe = ruled_bundle(site, "both/1", R"(
default_easyblock = 'ConfigureMake'
default_component_specs = {sources = ['%(name)s-%(version)s.tar.gz'], start_dir = '%(name)s-%(version)s'}
components = [{name = 'one', version = '1.0'}, {name = 'two', version = '1.0'}])");
    site.write("rules.toml", rule("only-two", "name = 'two'", R"(
environment.MARK = 'marked'
append.postinstallcmds = 'echo last >> %(installdir)s/marks'
after.install = 'echo %(name)s $MARK >> %(installdir)s/marks')"));
    site.succeed({"install", recipe, "--hooks", "rules.toml"});
    CHECK(read_file(site.installed("both/1/marks")) == "two marked\nlast\n");
    CHECK(decision_on(site.explain(recipe, {"--hooks", "rules.toml"}), "rule only-two on two").is_dict());
}

TEST_CASE("a mistake in the hooks stops every command that reads recipes") {
    const Site site;
    const std::string recipe = ruled_bundle(site, "a/1");
    site.write("rules.toml", rule("typo", "name = 'other'", "exclude_test = ['a']"));
    site.write("hooks.py", "def prase_hook(ec):\n    pass\n");
    for (const char* command : {"install", "plan", "explain", "show", "check"}) {
        const Ran misspelt = site.blocksmith({command, recipe, "--hooks", "rules.toml"});
        CHECK(misspelt.status == 2);
        CHECK_THAT(misspelt.errors, has("rules.toml:6:1") && has("did you mean 'exclude_tests'?"));
        CHECK_THAT(site.blocksmith({command, recipe, "--hooks", "hooks.py"}).errors, has("did you mean 'parse_hook'?"));
    }
}

TEST_CASE("diff shows what differs between two hosts or two sets of hooks") {
    const Site site;
    const std::string recipe = ctest_package(site);
    site.write("rules.toml", rule("amd", "cpu.vendor = 'amd'", R"(
        exclude_tests = ['rounding']
        append.configopts = '-DBLAS="AMD BLIS"'
        environment = {BLIS = '1', AOCL = '1'}
        module_variables.VENDOR = 'amd')"));
    const Strings hosts{"diff", recipe,   "--hooks",       "rules.toml", "--parallel",
                        "2",    "--host", "broadwell-k80", "--host",     "zen2"};
    CHECK_THAT(site.succeed(hosts).output, has("--- host broadwell-k80\n+++ host zen2\nsolver/1.0\n") &&
                                               has(R"({+-DBLAS="AMD BLIS"+})") && has("+ rounding: amd") &&
                                               has("+ BLIS, AOCL=1"));

    const Value result =
        site.succeed({"diff", recipe, "--json", "--host", "zen2", "--other-hooks", "rules.toml"}).json();
    CHECK(difference_in(result, "command")["step"] == "configure");
    CHECK(difference_in(result, "command")["added_words"] == Value(Strings{R"(-DBLAS="AMD BLIS")"}));
    CHECK(difference_in(result, "command")["removed_words"] == List());
    CHECK(difference_in(result, "variable", "BLIS")["new"] == "1");
    CHECK(difference_in(result, "exclusion", "rounding")["why"] == "the reason for amd");
    CHECK(difference_in(result, "decision", "rule amd")["old"].is_none());
    CHECK(difference_in(result, "module")["new"] == R"(setenv("VENDOR", "amd"))");

    const Value undone =
        site.succeed({"diff", recipe, "--json", "--host", "zen2", "--hooks", "rules.toml", "--other-hooks", ""}).json();
    CHECK(difference_in(undone, "variable", "BLIS")["new"].is_none());
    CHECK_THAT(site.succeed({"diff", recipe, "--host", "broadwell-k80", "--other-hooks", "rules.toml"}).output,
               has("no difference"));
    CHECK(site.blocksmith({"diff", recipe}).status == 2);
}

TEST_CASE("diff tells a recipe that one side cannot plan from one that neither can") {
    const Site site;
    const std::string recipe = site.recipe("odd/1.0", "easyblock = 'Unheard'");
    site.write("rules.toml", rule("ours", "", "set.easyblock = 'Bundle'"));
    const Value result = site.succeed({"diff", recipe, "--json", "--other-hooks", "rules.toml"}).json();
    CHECK(difference_in(result, "finding", "missing-easyblock")["new"].is_none());

    const Ran neither = site.blocksmith({"diff", recipe, ruled_bundle(site, "fine/1"), "--other-host", "zen2"});
    CHECK(neither.status == 2);
    CHECK_THAT(neither.output, has("odd/1.0: no plan on either side\nfine/1"));
    CHECK_THAT(neither.errors, has("there is no easyblock Unheard"));
}
