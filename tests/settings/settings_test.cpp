#include "support/testing.hpp"

#include "settings/settings.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("the prefix fills in the places that are not given") {
    Settings settings("/home/a");
    CHECK(settings.software_path() == "/home/a/.local/easybuild/software");
    settings.assign("prefix", "/p/", "command line");
    settings.assign("installpath", "~/i", "command line");
    const Settings copy = Settings::from_value(parse_json(to_json(settings.to_value())));
    CHECK(copy.all_modules_path() == "/home/a/i/modules/all");
    CHECK(copy.build_path() == "/p/build");
    CHECK(copy.source_paths() == Strings{"/p/sources"});
    CHECK(copy.origin("prefix") == "command line");
    CHECK(copy.origin("parallel") == "default");
}

TEST_CASE("a repeated list grows and a path for --robot comes first") {
    Settings settings;
    settings.assign("filter-deps", "a, b", "command line");
    settings.assign("filter-deps", "c", "command line");
    settings.assign("robot-paths", "/x:/y:", "command line");
    settings.assign("robot", "/z", "command line");
    CHECK(settings.list("filter-deps") == Strings{"a", "b", "c"});
    CHECK(settings.flag("robot"));
    CHECK(settings.robot_paths() == Strings{"/z", "/x", "/y"});
}

TEST_CASE("a wrong value names the setting") {
    for (const char* text : {"0", "two", "-1", ""}) {
        const Error error = error_of([&] { Settings().assign("parallel", text, "command line"); });
        CHECK_THAT(error.message, has("--parallel must be a whole number"));
        CHECK(error.status == ExitStatus::bad_input);
    }
}
