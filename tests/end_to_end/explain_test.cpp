#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("explain takes a folder and goes on after a recipe without a plan") {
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
                "exts_list = [{ name = 'sympy', version = '1', nosource = true }]");
    CHECK_THAT(site.blocksmith({"check", "."}).errors, has("2 of 3 recipes can be built, 1 natively"));
    CHECK(site.blocksmith({"check", ".", "--json"}).json()["native"] == 1);
}
