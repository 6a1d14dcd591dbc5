#include "engine/job/record_merging.hpp"
#include "engine/record/differences.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

TEST_CASE("a record keeps the keys of a later release when its module is written again") {
    const auto old = decode<store::Record>(parse_json(R"({"format": 1, "module": "a/1", "later": 1,
        "modulefiles": ["/m/a/1.lua"], "recipe": {"later": 2, "parameters": {"configopts": "-a", "homepage": "old"}},
        "inputs": {"later": 3}, "sources": [{"name": "a.tar", "later": 4}], "tests": {"later": 5},
        "probes": [{"name": "gpu", "status": "not run", "later": 6}], "extensions": [{"name": "x", "later": 7}]})"));
    const store::Record now{.modulefiles = {"/m/Core/a/1.lua"},
                            .options = {"--module-only"},
                            .recipe = {.parameters = {{"configopts", "-b"}, {"homepage", "new"}}}};
    const store::Record merged = with_new_module(old, now);
    CHECK(merged.recipe.parameters == Dict{{"configopts", "-a"}, {"homepage", "new"}});
    CHECK(merged.modulefiles == Strings{"/m/a/1.lua", "/m/Core/a/1.lua"});
    CHECK(merged.updates.at(0).options == now.options);
    CHECK_FALSE(merged.linked_installs);
    const std::string text = to_json(encode(merged));
    for (int number = 1; number <= 7; ++number) CHECK_THAT(text, has("\"later\":" + std::to_string(number)));
}

TEST_CASE("added extensions join those of the record") {
    const store::Record old{.sources = {{.name = "x-1.tar"}}, .extensions = {{"x", "1"}, {"dropped", "1"}}};
    const store::Record now{.sources = {{.name = "x-1.tar"}, {.name = "x-2.tar"}}, .extensions = {{"x", "2"}}};
    const store::Record merged = with_new_extensions(old, now);
    CHECK(merged.sources.size() == 2);
    CHECK(to_json(encode(merged.extensions)) == R"([{"name":"x","version":"2"},{"name":"dropped","version":"1"}])");
}

TEST_CASE("a package is compared with the record of its install") {
    const TemporaryDirectory root;
    Settings settings;
    settings.assign(setting::prefix, root.path(), "test");
    resolve::Package package{.module = "a/1", .install_subdir = "a/1"};
    package.recipe.parameters = {{"configopts", "-a"}, {"buildopts", "V=1"}};
    package.edits.effects = {{.rule = "old", .digest = "1"}};
    InstalledBuilds builds(resolve::ModuleTree({}));
    const auto changes = [&] { return changes_since_install(package, settings, builds, {}, {}); };
    CHECK(changes().empty());

    const store::Place place = store::place_of(settings, "a/1", "a/1");
    store::write_record(place, {.inputs = inputs_of(package, "")});
    CHECK(changes().empty());
    package.recipe.parameters = {{"configopts", "-b"}, {"runtest", "check"}};
    package.edits.effects = {{.rule = "new", .digest = "1"}};
    CHECK(changes() == Strings{"the rule new applies now", "the rule old no longer applies",
                               "the parameter configopts changed", "the parameter runtest was added",
                               "the parameter buildopts was removed"});

    write_file(place.record_dir() + "/record.json", R"({"format": 2, "inputs": []})");
    CHECK_THAT(changes().at(0), has("has format 2, which needs a newer release"));
}
