// With the system's real Go. Modules come from a proxy that is a folder.

#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// For another instruction set, Go would first compile its whole library.
constexpr const char* as_shipped = "--optarch=GENERIC";
constexpr const char* plain_main = "package main\n\nfunc main() { println(\"hello\") }\n";

}  // namespace

TEST_CASE("a Go program is tested by name and installed") {
    const Site site;
    const std::string recipe = "easyblock = 'GoPackage'\noffline = true\nruntest = true\n" +
                               site.archive("tool-1.0", {{"go.mod", "module example.org/tool\n\ngo 1.17\n"},
                                                         {"main.go", plain_main},
                                                         {"main_test.go", R"(package main
import "testing"
func TestGood(t *testing.T) { t.Run("part", func(*testing.T) {}) }
func TestBad(t *testing.T) { t.Run("part", func(t *testing.T) { t.Fail() }) }
func TestCrash(t *testing.T) { panic("it ran") }
func TestLater(t *testing.T) { t.Skip() }
)"}});
    site.succeed({"install", as_shipped, "--report=report.json",
                  site.recipe("tool/1.0", recipe + "exclude_tests = ['*.TestCrash']\nallowed_test_failures = 1")});
    const Value tests = parse_json(read_file(site.path("report.json")))["builds"].as_list().at(0)["tests"];
    CHECK(tests["suites"].as_list().at(0)["passed"].texts() == Strings{"example.org/tool.TestGood"});
    CHECK(tests["failed"].as_list().at(0)["test"] == "example.org/tool.TestBad");
    CHECK(tests["not_run"].as_list().at(0)["test"] == "example.org/tool.TestLater");
    CHECK(site.shell("module load tool && tool 2>&1").output == "hello\n");
    CHECK_FALSE(path_exists(site.path("home/go")));
    CHECK_FALSE(path_exists(site.path("home/.cache/go-build")));

    const Ran crashed =
        site.blocksmith({"install", as_shipped, site.recipe("tool/2.0", recipe + "allowed_test_failures = 9")});
    CHECK(crashed.status == 1);
    CHECK_THAT(crashed.all(), has("could not finish the package example.org/tool"));
}

TEST_CASE("Go downloads no module unannounced and none when offline") {
    Site site;
    site.write("example.org/words@v1.0.0/go.mod", "module example.org/words\n");
    site.write("example.org/words@v1.0.0/words.go", "package words\n\nconst Greeting = \"hello\"\n");
    site.write("proxy/example.org/words/@v/v1.0.0.mod", "module example.org/words\n");
    site.write("proxy/example.org/words/@v/v1.0.0.info", R"({"Version": "v1.0.0"})");
    site.write("proxy/example.org/words/@v/list", "v1.0.0\n");
    REQUIRE(site.shell("zip -qrD proxy/example.org/words/@v/v1.0.0.zip example.org").status == 0);
    site.environment["GOPROXY"] = "file://" + site.path("proxy");
    site.environment["GOSUMDB"] = "off";
    const auto install = [&](const std::string& rest) {
        return site.blocksmith({"install", as_shipped, "--keep-env=GOPROXY,GOSUMDB",
                                site.recipe("tool/1.0", "easyblock = 'GoPackage'\n" + rest)});
    };

    Dict files{
        {"main.go", "package main\n\nimport \"example.org/words\"\n\nfunc main() { println(words.Greeting) }\n"}};
    const std::string old_style = site.archive("old-1.0", files);
    const std::string names = "modulename = 'example.org/tool'\nforced_deps = [['example.org/words', 'v1.0.0']]\n";
    CHECK_THAT(install(old_style).all(), has("the source has no go.mod"));
    CHECK_THAT(install(old_style + names + "offline = true").all(), has("GOPROXY=off"));
    files.set("go.mod", "module example.org/tool\n\nrequire example.org/words v1.0.0\n");
    CHECK_THAT(install(site.archive("tool-1.0", files)).all(), has("there is no go.sum"));

    const Ran ran = install(old_style + names);
    CHECK_THAT(ran.all(), has("Go may download"));
    CHECK(site.shell("module load tool && tool 2>&1").output == "hello\n");
}

TEST_CASE("Go's instruction set follows the host and optarch") {
    const auto variables = [](const char* host) {
        return first_command(plan_of("easyblock = 'GoPackage'", host), "install")["env"];
    };
    CHECK(variables("zen2")["GOAMD64"] == "v3");
    CHECK(variables("zen2")["GOMAXPROCS"] == "4");
    CHECK(variables("neoverse-v1")["GOARM64"] == "v8.0");
    CHECK(variables("power9")["GOAMD64"].is_none());

    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'GoPackage'");
    const auto plan = [&](const std::string& optarch) {
        return site.explain(recipe, {"--host=zen2", "--optarch=" + optarch});
    };
    CHECK(first_command(plan("GENERIC"), "install")["env"]["GOAMD64"] == "v1");
    CHECK(first_command(plan("GCC:-march=znver2;Go:v2"), "install")["env"]["GOAMD64"] == "v2");
    CHECK(first_command(plan("Intel:-xAVX2; GCC:GENERIC"), "install")["env"]["GOAMD64"] == "v1");
    CHECK(contains(findings_in(plan("-march=znver2")), "warning unused-optarch"));
}
