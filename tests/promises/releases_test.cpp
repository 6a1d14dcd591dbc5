// Each file in releases/ holds what one release wrote and read: see ./freeze. Neither those nor what is checked here
// may be changed to let a later release pass.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

void with_each_release(const std::function<void(const Site&)>& check) {
    const Strings releases = glob_paths(source_path("tests/promises/releases"), "*.tar.gz");
    REQUIRE_FALSE(releases.empty());
    for (const std::string& release : releases) {
        INFO(release);
        const Site site;
        // A module names its install by the full path.
        REQUIRE(
            site.shell("tar -xpzf " + shell_quote(release) + " && sed -i \"s|/mnt/site|$PWD|\" prefix/modules/all/*/*")
                .status == 0);
        check(site);
    }
}

Strings with_site_files(Strings arguments) {
    arguments.insert(arguments.end(), {"--configfiles=settings.toml", "--host=node.toml", "--json"});
    return arguments;
}

void check_plugin(const Site& site, const std::string& plugin) {
    const Value report =
        site.succeed(with_site_files({"install", "stack.yml", "--rebuild", "--include-easyblocks", plugin})).json();
    CHECK(report["builds"].items().at(0)["probes"].items().at(0)["status"] == "passed");
    CHECK(site.shell("module load sample/1.0 && sample && echo $SAMPLE_BYTES && cat $EBROOTSAMPLE/signed").output ==
          "hi sample 1 x86_64\ncaf\xe9\nsample");
}

void check_frozen_plugin(const std::string& compiler, int string_abi) {
    with_each_release([&](const Site& site) {
        const Ran built = site.shell("printf '#include \"%s\"\\n' sample.cpp sdk/*.cpp >all.cpp && " + compiler +
                                     " -D_GLIBCXX_USE_CXX11_ABI=" + std::to_string(string_abi) +
                                     " -std=c++17 -shared -fPIC -Isdk all.cpp -Wl,--version-script=sdk/exports.map"
                                     " -o sample.so");
        INFO(built.all());
        REQUIRE(built.status == 0);
        remove_tree(site.installed("sample/1.0/bin"));
        check_plugin(site, "sample.so");
    });
}

}  // namespace

TEST_CASE("what a release installed is still whole and unchanged") {
    with_each_release([](const Site& site) {
        const Value verified = site.succeed({"verify", "sample", "--json"}).json()["modules"].items().at(0);
        CHECK(verified["status"] == "passed");
        CHECK(verified["files"]["checked"] == 4);
        CHECK(verified["sanity_check"]["not_run"] == List());
        CHECK(verified["probes"].items().at(0)["detail"] == "hi sample 1 x86_64");

        const Value plan = site.succeed(with_site_files({"plan", "sample-1.0.toml"})).json();
        CHECK(plan["modules"].items().at(0)["state"] == "installed");
        CHECK(plan["modules"].items().at(1)["state"] == "installed");
        site.write("rules.toml", replace_all(read_file(site.path("rules.toml")), "small\"", "tiny\""));
        CHECK(site.succeed(with_site_files({"plan", "sample-1.0.toml"})).json()["modules"].items().at(1)["state"] ==
              "changed");

        CHECK(site.succeed({"list", "--json"}).json()["modules"].items().at(0)["dependents"] == Strings{"sample/1.0"});
        site.succeed({"uninstall", "base/1", "--with-dependents"});
        CHECK(list_directory(site.installed("")).empty());
    });
}

TEST_CASE("a release's report still opens whole") {
    with_each_release([](const Site& site) {
        const Value stored = parse_json(read_file(site.path("report.json")));
        const Value shown = site.succeed({"report", "show", "report.json", "--json"}).json();
        // Later releases may add fields.
        const std::function<void(const Value&, const Value&)> check_within = [&](const Value& old, const Value& now) {
            if (old.is_dict()) {
                for (const Entry& field : old.as_dict()) check_within(field.value, now[field.key]);
            } else if (old.is_list()) {
                REQUIRE(now.items().size() == old.items().size());
                for (std::size_t index = 0; index < old.items().size(); ++index)
                    check_within(old.items()[index], now.items()[index]);
            } else {
                CHECK(old == now);
            }
        };
        check_within(stored, shown);
        CHECK_THAT(site.succeed({"report", "matrix", "report.json"}).output, has("sample/1.0"));
    });
}

TEST_CASE("a release's plugin still compiles with today's SDK") {
    with_each_release([](const Site& site) { check_plugin(site, "sample.cpp"); });
}

TEST_CASE("a release's SDK with GCC") {
    check_frozen_plugin("g++", 1);
}

TEST_CASE("a release's SDK with GCC and the old string ABI") {
    check_frozen_plugin("g++", 0);
}

TEST_CASE("a release's SDK with Clang") {
    check_frozen_plugin("clang++", 1);
}

TEST_CASE("a release's SDK with Clang and the old string ABI") {
    check_frozen_plugin("clang++", 0);
}
