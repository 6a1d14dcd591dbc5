#include "plugins/catalog.hpp"
#include "plugins/missing_easyblock.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::plugins;
using namespace blocksmith::testing;

namespace {

Catalog catalog_of(const std::vector<EasyblockDeclaration>& ours, const std::vector<EasyblockDeclaration>& site = {}) {
    Catalog catalog;
    catalog.add(ours, "ours.so", false, 0);
    catalog.add(site, "site.so", true, 1);
    return catalog;
}

Strings labels(const Lineage& lineage) {
    Strings names;
    for (const Block* block : lineage) names.push_back(block->label());
    return names;
}

}  // namespace

TEST_CASE("a site's easyblock wins, and then the narrowest range") {
    const Catalog catalog =
        catalog_of({{.name = "a"}, {.name = "a", .versions = ">=2,<4"}, {.name = "a", .versions = ">=3"}},
                   {{.name = "a", .versions = ">=5"}});
    CHECK(catalog.named("a", "1").label() == "a");
    CHECK(catalog.named("EB_a", "2").label() == "a >=2,<4");
    CHECK(catalog.named("a", "5").site);
    CHECK_THAT(error_of([&] { catalog.named("a", "3"); }).message, has("their ranges overlap"));
}

TEST_CASE("a generic easyblock is chosen only by name") {
    const Catalog catalog = catalog_of({{.name = "Bundle", .generic = true}, {.name = "g++"}});
    CHECK(catalog.for_software("Bundle", "1") == nullptr);
    CHECK(catalog.for_software("g++", "1") == &catalog.named("EB_g_plus__plus_", "1"));
    CHECK(error_of([&] { catalog.named("Bundel", "1"); }).suggestion == "did you mean 'Bundle'?");
}

TEST_CASE("a shared parent comes after its children, and a circle is refused") {
    const Catalog catalog = catalog_of({{.name = "base"},
                                        {.name = "left", .extends = {"base"}},
                                        {.name = "right", .extends = {"base"}},
                                        {.name = "both", .extends = {"left", "right"}},
                                        {.name = "hen", .extends = {"egg"}},
                                        {.name = "egg", .extends = {"hen"}}});
    CHECK(labels(catalog.lineage(catalog.named("both", "1"), "1")) == Strings{"both", "left", "right", "base"});
    CHECK_THAT(error_of([&] { catalog.lineage(catalog.named("hen", "1"), "1"); }).message, has("extends it in turn"));
}

TEST_CASE("a wrong declaration names its easyblock and its plugin") {
    const auto problem = [](const EasyblockDeclaration& declared) {
        return error_of([&] { catalog_of({declared}); }).render();
    };
    CHECK_THAT(problem({.name = "a", .steps = {"compile"}}),
               has("ours.so: error: easyblock a: there is no step 'compile'"));
    CHECK_THAT(problem({.name = "a", .steps = {"build", "build"}}), has("declared twice"));
    CHECK_THAT(problem({.name = "a", .parameters = {{"p", "text|float"}}}), has("the unknown type 'float'"));
    CHECK_THAT(problem({.name = "a", .versions = ">="}), has("easyblock a: "));
}

TEST_CASE("a catalog reaches the main process whole") {
    const Catalog catalog =
        catalog_of({}, {{.name = "a", .steps = {"build"}, .parameters = {{"p", "text", "x", "Help", false, true}}}});
    const Value sent = encode(catalog.blocks().front());
    CHECK(to_json(sent) ==
          R"({"name":"a","aliases":["EB_a"],"versions":"*","extends":[],"plugin":"site.so","site":true,)"
          R"("generic":false,"summary":"","parameters":[{"name":"p","type":"text","default":"x","help":"Help",)"
          R"("shell":true}],"steps":["build"],"decisions":[]})");
    CHECK(encode(Catalog::from_value(List{sent}).named("a", "1")) == sent);
}

TEST_CASE("a site's Python easyblock is missed also where ours only extends it") {
    const Catalog catalog = catalog_of({{.name = "Make", .generic = true}, {.name = "a", .extends = {"Make"}}});
    CHECK_FALSE(lack_of({"", "a", "1"}, catalog, {}));
    CHECK(lack_of({"", "b", "1"}, catalog, {}).value_or(Lack{}).easyblock == "EB_b");
    CHECK(lack_of({"", "a", "1"}, catalog, {{"Make", "make.py"}}).value_or(Lack{}).python_file == "make.py");
}
