// With the system's real Python and pip.

#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("what pip lists is compared with the recipe's name and version") {
    const Site site;
    const std::string source =
        "easyblock = 'PythonPackage'\nsanity_pip_check = false\nmodulename = ['one', 'two']\n" +
        site.archive("source", {{"setup.py",
                                 "from setuptools import setup\n"
                                 "setup(name='My.Tool', version='2023.7rc1', py_modules=['one', 'two'])"},
                                {"one.py", ""},
                                {"two.py", ""}});
    const std::string strict = source + "sanity_check_pip_list = true";
    CHECK_THAT(site.succeed({"install", site.recipe("my-tool/2023.07.0-RC1", strict)}).all(), !has("differs"));

    const Ran renamed = site.blocksmith({"install", site.recipe("other/2023.7rc1", strict)});
    CHECK(renamed.status == 1);
    CHECK_THAT(renamed.all(), has("pip lists no package other"));

    CHECK_THAT(site.succeed({"install", site.recipe("my-tool/2023.7", source)}).all(),
               has("installed as version 2023.7rc1, not 2023.7"));
    const auto recheck = [&](const std::string& rest) {
        return site.blocksmith({"install", "--sanity-check-only", site.recipe("my-tool/2023.7", rest)});
    };
    CHECK(recheck(strict).status == 1);
    CHECK_THAT(recheck(source + "sanity_check_pip_list = false").all(), !has("installed as version"));
}

TEST_CASE("each name of a list in modulename is imported") {
    const std::string checks = commands_in(
        plan_of("easyblock = 'PythonBundle'\nexts_list = [{name = 'b', version = '1', modulename = ['c', 'd.e']},"
                "{name = 'f', version = '1', options = {modulename = ['g', 'h']}}]"),
        "sanitycheck");
    for (const std::string name : {"c", "d.e", "g", "h"}) CHECK_THAT(checks, has("\"import " + name + "\""));
    CHECK_THAT(checks, !has("import b") && !has("import f"));
}

TEST_CASE("ConfigureMakePythonPackage configures with Python and installs with make") {
    const Value plan =
        plan_of("easyblock = 'ConfigureMakePythonPackage'\nconfigopts = 'configure.py -d x'\nruntest = 'pytest tests'");
    CHECK(commands_in(plan, "configure") == "python3 configure.py -d x");
    CHECK(commands_in(plan, "build") == "make -j 4");
    CHECK(commands_in(plan, "test") == "pytest tests");
    CHECK(commands_in(plan, "install") == "make install");
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("import a"));
}
