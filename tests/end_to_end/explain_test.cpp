#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("explain takes a directory and goes on after a recipe without a plan") {
    const Site site;
    Strings modules;
    for (int number = 100; number < 170; ++number) {
        modules.push_back("p/" + std::to_string(number));
        site.recipe(modules.back(), number == 120 ? "easyblock = 'Absent'" : "easyblock = 'Bundle'");
    }
    const Ran ran = site.blocksmith({"explain", "--json", "--parallel=2", "."});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.errors, has("p-120.toml:") && has("Absent"));
    const Strings lines = split(trim(ran.output), '\n');
    REQUIRE(lines.size() == modules.size());
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const Value plan = parse_json(lines[index]);
        CHECK(plan["module"] == (modules[index] == "p/120" ? Value() : Value(modules[index])));
        CHECK(plan["error"].is_text() == (modules[index] == "p/120"));
    }
    CHECK(parse_json(lines.back())["steps"] == site.explain("p-169.toml")["steps"]);
}

TEST_CASE("check counts what is built natively") {
    const Site site;
    site.recipe("own/1", "easyblock = 'Bundle'");
    site.recipe("lacking/1", "easyblock = 'Absent'");
    site.recipe("nearly/1",
                "easyblock = 'Bundle'\nexts_defaultclass = 'Tarball'\n"
                "exts_list = [{ name = 'ABAQUS', version = '1', nosource = true }]");
    CHECK_THAT(site.blocksmith({"check", "."}).errors, has("1 of 3 recipes can be built, 1 natively"));
    CHECK(site.blocksmith({"check", ".", "--json"}).json()["native"] == 1);
}

TEST_CASE("check follows dependencies, and ranks the easyblocks that block the most") {
    const Site site;
    site.recipe("lacking/1", "easyblock = 'Absent'");
    site.recipe("nearly/1",
                "easyblock = 'Bundle'\nexts_defaultclass = 'Tarball'\n"
                "exts_list = [{ name = 'ABAQUS', version = '1', nosource = true }]");
    site.recipe("own/1", "easyblock = 'Bundle'");
    const Strings check{"check",
                        site.recipe("free/1", "easyblock = 'Bundle'\ndependencies = ['own/1']"),
                        site.recipe("mid/1", "easyblock = 'Bundle'\nbuilddependencies = ['lacking/1']"),
                        site.recipe("top/1", "easyblock = 'Bundle'\ndependencies = ['mid/1', 'nearly/1']"),
                        site.recipe("orphan/1", "easyblock = 'Bundle'\ndependencies = ['nowhere/1']"),
                        "--robot-paths=.",
                        "--json"};
    const Value result = site.succeed(check).json();
    CHECK(result["recipes"] == 4);
    CHECK(result["native"] == 4);
    CHECK(result["native_with_dependencies"] == 1);
    CHECK(result["missing_easyblocks"] == List{Dict{{"easyblock", "Absent"}, {"blocks", 2}, {"blocks_alone", 1}},
                                               Dict{{"easyblock", "EB_ABAQUS"}, {"blocks", 1}, {"blocks_alone", 0}}});
    CHECK_THAT(site.succeed(Strings(check.begin(), check.end() - 1)).errors,
               has("natively with all their dependencies: 1\n") && has("      2  Absent (1)\n"));

    write_file(site.module_file("lacking/1"), "-- installed by other means\n");
    CHECK(site.succeed(check).json()["native_with_dependencies"] == 2);
}

TEST_CASE("no generic easyblock is advised where EasyBuild has a better one") {
    const Site site;
    for (const std::string& recipe :
         {site.recipe("ABAQUS/1", ""), site.recipe("gem/1", "easyblock = 'OCamlPackage'")}) {
        for (const char* command : {"check", "explain", "install"})
            CHECK_THAT(site.blocksmith({command, recipe}).all(),
                       has("--fallback-to-easybuild") && !has("ConfigureMake"));
    }
    CHECK_THAT(site.blocksmith({"check", site.recipe("novel/1", "")}).output, has("ConfigureMake"));
}
