// With the system's real Perl, MakeMaker and Module::Build.

#include "easyblocks/plan_of.hpp"

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/generators/catch_generators.hpp>
#endif

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// The module Demo::NAME, as NAME-1.0.tar.gz, with a test that passes.
std::string distribution(const Site& site, const std::string& name, const std::string& script, Dict files = {},
                         const std::string& code = "42") {
    const std::string module = "Demo::" + name;
    files.update(
        {{script, script == "Build.PL" ? "use Module::Build; Module::Build->new(module_name => '" + module +
                                             "', dist_abstract => 'a')->create_build_script;\n"
                                       : "use ExtUtils::MakeMaker; WriteMakefile(NAME => '" + module + "');\n"},
         {"lib/Demo/" + name + ".pm",
          "package " + module + ";\nour $VERSION = '1.0';\nsub answer { " + code + " }\n1;\n"},
         {"t/load.t", "use Test::More tests => 1; use " + module + "; ok " + module + "::answer();\n"}});
    return site.archive(name + "-1.0", files);
}

Value tests_in_report(const Site& site) {
    return parse_json(read_file(site.path("report.json")))["builds"].as_list().at(0)["tests"];
}

}  // namespace

TEST_CASE("a Perl module is tested by name and installed") {
    const Site site;
    const std::string script = GENERATE("Makefile.PL", "Build.PL");
    const std::string recipe =
        "easyblock = 'PerlModule'\nmodulename = 'Demo::One'\n" +
        distribution(site, "One", script,
                     {{"t/bad.t", "use Test::More tests => 1; open my $mark, '>', \"$ENV{HOME}/ran\"; ok 0;\n"},
                      {"t/todo.t", "print \"1..1\\nok 1 # TODO later\\n\";\n"},
                      {"t/short.t", "print \"1..2\\nok 1\\n\";\n"},
                      {"t/skip.t", "use Test::More skip_all => 'no database';\n"}});
    const Ran failed = site.blocksmith({"install", site.recipe("One/1.0", recipe)});
    CHECK(failed.status == 1);
    CHECK_THAT(failed.all(), has("2 tests failed: t/bad.t, t/short.t"));

    remove_tree(site.path("home/ran"));
    site.succeed(
        {"install", site.recipe("One/1.0", recipe + "exclude_tests = ['t/bad.t', 't/sho*']"), "--report=report.json"});
    CHECK_FALSE(path_exists(site.path("home/ran")));
    const Value tests = tests_in_report(site);
    CHECK(tests["suites"].as_list().at(0)["passed"].texts() == Strings{"t/load.t", "t/todo.t"});
    CHECK(tests["excluded"].as_list().size() == 2);
    CHECK(tests["not_run"].as_list().at(0)["why"] == "no database");
    CHECK(site.shell("module load One && perl -MDemo::One -e 'print Demo::One::answer'").output == "42");
}

TEST_CASE("a Perl test that passes alone is flaky") {
    const Site site;
    const std::string source = distribution(
        site, "One", "Makefile.PL", {{"t/once.t", "use Test::More tests => 1; ok -d 'tried'; mkdir 'tried';\n"}});
    site.succeed({"install", site.recipe("One/1.0", "easyblock = 'PerlModule'\nmodulename = false\n" + source),
                  "--retry-failed-tests", "--report=report.json"});
    CHECK(tests_in_report(site)["flaky"].as_list().at(0)["test"] == "t/once.t");
}

TEST_CASE("a PerlBundle tests each module with those before it") {
    const Site site;
    distribution(site, "Low", "Build.PL");
    distribution(site, "High", "Makefile.PL", {}, "require Demo::Low; Demo::Low::answer() + 1");
    site.succeed({"install", "--report=report.json",
                  site.recipe("both/1",
                              "easyblock = 'PerlBundle'\nexts_list = ["
                              "{name = 'Demo::Low', version = '1.0', source_tmpl = 'Low-1.0.tar.gz'},"
                              "{name = 'Demo::High', version = '1.0', source_tmpl = 'High-1.0.tar.gz'}]")});
    CHECK(tests_in_report(site)["passed"] == 2);
    CHECK(site.shell("module load both && perl -MDemo::High -e 'print Demo::High::answer'").output == "43");
}

TEST_CASE("Perl is configured for its prefix and tests its extensions only on request") {
    const Value plan = plan_of(
        "name = 'Perl'\nversion = '5.40.0'\nuse_perl_threads = false\nconfigopts = '-Dccflags=-O1'\n"
        "exts_list = [{name = 'A::B', version = '1', configopts = ''}, {name = 'C', version = '1', runtest = "
        "'check'}]");
    const std::string configure = first_command(plan, "configure")["command"].as_text();
    CHECK_THAT(configure,
               has("./Configure -de -Dccflags=-O1 -Dcc=gcc -Dinc_version_list=none -Dprefix=/p/software/Perl/5.40.0 "));
    CHECK_THAT(configure, !has("-Dusethreads"));
    CHECK_THAT(commands_in(plan, "configure"), has("\nperl Makefile.PL PREFIX=/p/software/Perl/5.40.0\n"));
    CHECK(commands_in(plan, "test") == "make -j 4 test_harness\nmake check");
    CHECK(first_command(plan, "test")["env"]["TEST_JOBS"] == "4");
    CHECK(first_command(plan, "test")["env"]["OMP_NUM_THREADS"] == "1");
    CHECK(commands_in(plan, "sanitycheck") == "perldoc -U -lm A::B\nperldoc -U -lm C");
}
