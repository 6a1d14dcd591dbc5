#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("SCons gets the prefix for the build and for the install") {
    const Value plan = plan_of("easyblock = 'SCons'\nbuildopts = 'A=1'\nruntest = 'check'\ninstallopts = 'B=2'");
    CHECK(commands_in(plan, "build") == "scons -j 4 A=1 PREFIX=/p/software/a/1");
    CHECK(commands_in(plan, "test") == "scons check");
    CHECK(commands_in(plan, "install") == "scons PREFIX=/p/software/a/1 install B=2");
    CHECK(commands_in(plan_of("easyblock = 'SCons'\nprefix_arg = ''"), "install") == "scons install");
}

TEST_CASE("Waf keeps to the budget, and tests only on request") {
    const Value plan = plan_of("easyblock = 'Waf'\nconfigopts = '--icc'\npreinstallopts = 'A=1'");
    CHECK(commands_in(plan, "configure") == "./waf configure --prefix=/p/software/a/1 --icc");
    CHECK(commands_in(plan, "build") == "./waf build -j 4");
    CHECK(commands_in(plan, "test").empty());
    CHECK(commands_in(plan, "install") == "A=1 ./waf install");
    CHECK(commands_in(plan_of("easyblock = 'Waf'\nruntest = 'check'"), "test") == "./waf check");
}
