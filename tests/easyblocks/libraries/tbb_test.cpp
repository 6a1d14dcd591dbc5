#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("TBB 2020 is built with make and gets CMake's files if CMake is there") {
    const std::string recipe = "name = 'tbb'\nversion = '2020.3'\ntoolchain = 'GCCcore/12.3.0'\n";
    const Value plan = plan_of(recipe + "with_python = true\nbuild_deps = ['CMake/3']");
    CHECK(commands_in(plan, "build") == "make -j 4 compiler=gcc\nmake python -j 4 compiler=gcc");
    CHECK_THAT(commands_in(plan, "install"), has("-P tbb_config_installer.cmake"));
    CHECK_THAT(plan["modulefile"].as_text(), has(R"(setenv("TBBROOT", root))"));
    CHECK(commands_in(plan_of(recipe), "install").empty());
}
