#include "invocations.hpp"
#include "workflow/builds/building.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("only loaded modules of EasyBuild's kind that are not allowed are told") {
    TestRun run;
    run.invocation.environment = {
        {"LOADEDMODULES", "StdEnv:EasyBuild/5.1:GCC/12.3.0"}, {"EBROOTEASYBUILD", "/a"}, {"EBROOTGCC", "/b"}};
    check_loaded_modules(run.invocation);
    CHECK_THAT(run.told(), has("loaded modules: GCC/12.3.0 [loaded-modules]"));
    run.set(setting::detect_loaded_modules, "error");
    CHECK(error_of([&] { check_loaded_modules(run.invocation); }).status == ExitStatus::bad_input);
}
