#include "support/testing.hpp"

#include "settings/settings.hpp"

#include <blocksmith/fields.hpp>

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("the prefix fills in the places that are not given") {
    Settings settings("/home/a");
    CHECK(settings.software_path() == "/home/a/.local/easybuild/software");
    settings.assign(setting::prefix, "/p/", "command line");
    settings.assign(setting::installpath, "~/i", "command line");
    const Settings copy = decode<Settings>(parse_json(to_json(encode(settings))));
    CHECK(copy.all_modules_path() == "/home/a/i/modules/all");
    CHECK(copy.build_path() == "/p/build");
    CHECK(copy.source_paths() == Strings{"/p/sources"});
    CHECK(copy.origin(setting::prefix) == "command line");
    CHECK(copy.is_default(setting::parallel));
}

TEST_CASE("settings that another release stored still open") {
    const auto settings = decode<Settings>(
        parse_json(R"({"home": "/h", "values": {"robot": true, "since-removed": 1}, "origins": {"robot": "file f"}})"));
    CHECK(settings[setting::robot]);
    CHECK(settings.origin(setting::robot) == "file f");
    CHECK(settings.install_path() == "/h/.local/easybuild");
}

TEST_CASE("a repeated list grows and a path for --robot comes first") {
    Settings settings;
    settings.assign(setting::filter_deps, "a, b", "command line");
    settings.assign(setting::filter_deps, "c", "command line");
    settings.assign(setting::robot_paths, "/x:/y:", "command line");
    settings.assign(setting::robot, "/z", "command line");
    CHECK(settings[setting::filter_deps] == Strings{"a", "b", "c"});
    CHECK(settings[setting::robot]);
    CHECK(settings.robot_paths() == Strings{"/z", "/x", "/y"});
}

TEST_CASE("a wrong value names the setting") {
    for (const char* text : {"0", "two", "-1", ""}) {
        const Error error = error_of([&] { Settings().assign(setting::parallel, text, "command line"); });
        CHECK_THAT(error.message, has("--parallel must be a whole number"));
        CHECK(error.status == ExitStatus::bad_input);
    }
}

TEST_CASE("a key gives a value of its setting's type") {
    const Settings settings;
    STATIC_REQUIRE(std::is_same_v<decltype(settings[setting::rpath]), bool>);
    STATIC_REQUIRE(std::is_same_v<decltype(settings[setting::parallel]), int>);
    STATIC_REQUIRE(std::is_same_v<decltype(settings[setting::tmpdir]), std::string>);
    STATIC_REQUIRE(std::is_same_v<decltype(settings[setting::hooks]), Strings>);
    CHECK(settings[setting::rpath]);
    CHECK(settings[setting::parallel] == 0);
    CHECK(setting::skip_test_step->name == "skip-test-step");
    CHECK(setting_named("skip-test-step") == setting::skip_test_step);
    CHECK_THAT(error_of([] { setting_named("skip-test-stp"); }).suggestion, has("skip-test-step"));
}

TEST_CASE("traits pick settings") {
    Settings settings;
    CHECK_FALSE(settings.has_any(Trait::partial));
    settings.assign(setting::stop, "build", "command line");
    settings.assign(setting::job_cores, "4", "command line");
    CHECK(settings.has_any(Trait::partial));
    settings.reset_all(Trait::not_to_jobs);
    CHECK(differences(settings, Settings()) == std::vector<SettingKey>{setting::stop});
}

TEST_CASE("only a setting that may differ by entry can reach an entry's dependencies") {
    for (const SettingKey key : settings_with(Trait::reaches_deps)) CHECK(key->is(Trait::per_entry));
}
