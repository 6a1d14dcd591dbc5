#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("MakeCp copies and renames what make built") {
    const Site site;
    site.succeed(
        {"install",
         site.recipe("a/1", site.archive("a-1", {{"src/Makefile", "tool:\n\techo 'echo made' > tool; chmod +x tool\n"},
                                                 {"docs/x.md", "x"},
                                                 {"README", "r"}}) +
                                R"(
easyblock = "MakeCp"
start_dir = "src"
files_to_copy = [[["tool", ["tool", "alias"]], "bin"], "docs", "READ*"]
fix_bash_shebang_for = ["bin/*"]
sanity_check_paths = { files = ["bin/alias", "docs/x.md", { any = ["LICENSE", "README"] }], dirs = ["docs"] })")});
    CHECK(site.shell("module load a && tool").output == "made\n");
    CHECK(read_file(site.installed("a/1/bin/alias")) == "#!/usr/bin/env bash\necho made\n");
}

TEST_CASE("Tarball and Binary install what they are given") {
    const Site site;
    site.write("tool-1", "#!/bin/sh\necho binary\n");
    site.write("installer.sh", "#!/bin/sh\nmkdir -p $1/bin && echo $1 > $1/bin/where\n");
    site.succeed(
        {"install",
         site.recipe("Tree/1", site.archive("tree-1", {{"data/x", "x"}, {"README", "r"}}) +
                                   "easyblock = 'Tarball'\ninstall_type = 'subdir'\npreinstall_cmd = 'ln -s x data/y'\n"
                                   "sanity_check_paths = { files = ['tree/data/y'], dirs = [] }"),
         site.recipe(
             "tool/1",
             "easyblock = 'Binary'\nsources = ['tool-1']\nsanity_check_paths = { files = ['tool-1'], dirs = [] }"),
         site.recipe("staged/1",
                     "easyblock = 'Binary'\nsources = ['installer.sh']\ninstall_cmd = './installer.sh "
                     "%(installdir)s'\nstaged_install = true\n"
                     "sanity_check_paths = { files = ['bin/where'], dirs = [] }")});
    CHECK(is_symlink(site.installed("Tree/1/tree/data/y")));
    CHECK(site.shell("module load tool && tool-1").output == "binary\n");
    CHECK(read_file(site.installed("staged/1/bin/where")).ends_with("/system-system/staged\n"));
}

TEST_CASE("an option that configure does not know fails the build") {
    const Site site;
    const std::string rest =
        site.archive("a-1", {{"configure", "#!/bin/sh\necho 'configure: WARNING: unrecognized options: --with-typo'\n"},
                             {"Makefile", "install:\n"}}) +
        "easyblock = 'ConfigureMake'\nskipsteps = ['sanitycheck']\n";
    const Ran failed = site.blocksmith({"install", site.recipe("a/1", rest)});
    CHECK(failed.status == 1);
    CHECK_THAT(failed.errors, has("configure does not know the options --with-typo"));
    CHECK_THAT(site.succeed({"install", site.recipe("a/1", rest + "unrecognized_configure_options = 'warn'")}).errors,
               has("warning: configure does not know"));
}

TEST_CASE("each component and extension of a bundle builds on those before it") {
    const Site site;
    site.c_package("first", "1", "from first");
    site.archive("second-2",
                 {{"CMakeLists.txt",
                   "cmake_minimum_required(VERSION 3.20)\nproject(second NONE)\n"
                   "execute_process(COMMAND first OUTPUT_FILE ${CMAKE_BINARY_DIR}/heard COMMAND_ERROR_IS_FATAL ANY)\n"
                   "install(FILES ${CMAKE_BINARY_DIR}/heard DESTINATION share)\n"}});
    site.archive("third-3", {{"share/third", "3"}, {"README", "r"}});
    const std::string recipe = site.recipe("all/1", R"(easyblock = "Bundle"
default_easyblock = "ConfigureMake"
default_component_specs = { sources = ["%(name)s-%(version)s.tar.gz"], start_dir = "%(name)s-%(version)s" }
components = [
  { name = "first", version = "1", sanity_check_paths = { files = ["bin/first"], dirs = [] } },
  { name = "second", version = "2", easyblock = "CMakeMake", modextrapaths = { SECOND_PATH = "share" } },
]
sanity_check_components = ["first"]
exts_defaultclass = "Tarball"
exts_filter = ["test -f $SECOND_PATH/%(ext_name)s", ""]
exts_list = [{ name = "third", version = "3", preinstall_cmd = "first" }])");
    site.succeed({"install", recipe});
    CHECK(site.shell("module load all && cat $SECOND_PATH/heard && echo $EBEXTSLISTALL").output ==
          "from first\nthird-3\n");
    const Value plan = site.explain(recipe);
    Strings configured;
    for (const Value& step : plan["steps"].items()) {
        if (step["name"] == "configure") configured.push_back(step["component"].as_text());
    }
    CHECK(configured == Strings{"first", "second"});
    CHECK(commands_in(plan, "sanitycheck") == "test -f $SECOND_PATH/third");
}

TEST_CASE("a list of options builds several times into one prefix") {
    const Site site;
    site.succeed(
        {"install", site.recipe("a/1", site.archive("a-1", {{"Makefile", "all:\n\ttest ! -e made && touch made\n"}}) +
                                           R"(easyblock = "ConfigureMake"
skipsteps = ["configure"]
install_cmd = "touch"
installopts = ["%(installdir)s/single", "%(installdir)s/double"]
sanity_check_paths = { files = ["single", "double"], dirs = [] })")});
    CHECK(is_file(site.module_file("a/1")));
}

TEST_CASE("a package whose only test is excluded installs") {
    const Site site;
    const Ran ran = site.succeed(
        {"install",
         site.recipe(
             "a/1",
             site.archive("a-1",
                          {{"CMakeLists.txt",
                            "cmake_minimum_required(VERSION 3.20)\nproject(a NONE)\nenable_testing()\nadd_test(bad "
                            "false)\ninstall(FILES CMakeLists.txt DESTINATION bin)\n"}}) +
                 "easyblock = 'CMakeMake'\nruntest = true\nexclude_tests = ['bad']\nsanity_check_paths = { files = [], "
                 "dirs = ['bin'] }")});
    CHECK_THAT(ran.output, has("1 excluded"));
}
