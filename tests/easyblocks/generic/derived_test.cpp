// The easyblocks that vary a generic one, each with its real tools.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

const std::string program = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";
const Dict project{
    {"main.c", program},
    {"CMakeLists.txt",
     "cmake_minimum_required(VERSION 3.16)\nproject(hello C)\nadd_executable(hello main.c)\n"
     "install(TARGETS hello)\nenable_testing()\nadd_test(greets hello)\n"},
    {"meson.build", "project('hello', 'c')\ntest('greets', executable('hello', 'main.c', install: true))\n"}};

/// What the install printed.
std::string install_hello(const Site& site, const std::string& lines) {
    const std::string recipe =
        site.recipe("hello/1", lines + "\nsanity_check_paths = {files = ['bin/hello'], dirs = []}");
    const Ran ran = site.succeed({"install", recipe});
    CHECK(site.shell("module load hello && hello").output == "hello\n");
    return ran.output;
}

}  // namespace

TEST_CASE("MesonNinja builds and tests") {
    const Site site;
    CHECK_THAT(install_hello(site, site.archive("hello-1", project) + "easyblock = 'MesonNinja'\nruntest = true"),
               has("tests:"));
}

TEST_CASE("CMakeNinja builds and names its tests") {
    const Site site;
    CHECK_THAT(install_hello(site, site.archive("hello-1", project) + "easyblock = 'CMakeNinja'\nruntest = 'test'"),
               has("1 passed"));
}

TEST_CASE("CMakeMakeCp copies from the build directory and from the source") {
    const Site site;
    install_hello(site, site.archive("hello-1", project) +
                            "easyblock = 'CMakeMakeCp'\nfiles_to_copy = [[['hello'], 'bin'], 'main.c']");
    CHECK(is_file(site.installed("hello/1/main.c")));
}

TEST_CASE("CmdCp runs the first command that fits each source") {
    const Site site;
    site.write("hello.c", program);
    const std::string recipe = "easyblock = 'CmdCp'\nsources = ['hello.c']\nfiles_to_copy = [[['hello'], 'bin']]\n";
    install_hello(site, recipe + "cmds_map = [['llo', 'false'], ['%(name)s.*', 'cc %(source)s -o %(target)s']]");
    CHECK(contains(findings_in(site.explain(site.recipe("other/1", recipe + "cmds_map = [['x', 'true']]"))),
                   "error invalid-parameter"));
}

TEST_CASE("PackedBinary merges the top directories of its archives") {
    const Site site;
    site.archive("one", {{"bin/hello", "#!/bin/sh\necho hello\n"}});
    site.archive("two", {{"share/data", "x"}});
    site.write("NOTICE", "y");
    install_hello(site, "easyblock = 'PackedBinary'\nsources = ['one.tar.gz', 'two.tar.gz', 'NOTICE']");
    CHECK(is_file(site.installed("hello/1/share/data")));
    CHECK(is_file(site.installed("hello/1/NOTICE")));
}
