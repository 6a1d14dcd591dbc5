#include "plugins/outline.hpp"
#include "plugins/chain.hpp"
#include "support/testing.hpp"

#include <algorithm>

using namespace blocksmith;
using namespace blocksmith::plugins;
using namespace blocksmith::testing;

namespace {

std::string shipped_plugin(const std::string& name) {
    return build_path("lib/blocksmith/plugins/" + name + ".so");
}

struct NoBuild : QueryHandler {
    std::string answer(const Value&, const std::string&) override { return "{}"; }
    List base_step(const std::string&) override { return {}; }
};

}  // namespace

TEST_CASE("a shipped plugin is loaded only when one of its easyblocks is used") {
    Registry registry;
    for (const char* name : {"generic", "perl", "r"}) REQUIRE(registry.add_outline(shipped_plugin(name)));
    const Lineage lineage = registry.catalog.lineage(registry.catalog.named("ConfigureMake", "1"), "1");
    CHECK(std::ranges::none_of(registry.libraries, &Library::is_loaded));

    NoBuild build;
    const Chain chain(registry, lineage, build);
    CHECK(chain.find_parameter("configure_cmd") != nullptr);
    CHECK(registry.libraries[0].is_loaded());
    CHECK(std::ranges::count_if(registry.libraries, &Library::is_loaded) == 1);
}

TEST_CASE("outlines lead to the same easyblocks and hooks as manifests") {
    Registry outlined, loaded;
    const Strings files = glob_paths(build_path("lib/blocksmith/plugins"), "*.so");
    for (const std::string& file : files) {
        REQUIRE(outlined.add_outline(file));
        loaded.load(file, false, {});
    }
    const auto blocks_of = [](const Registry& registry) {
        const auto& blocks = registry.whole_catalog().blocks();
        return encode(std::vector(blocks.begin(), blocks.end()));
    };
    CHECK(blocks_of(outlined) == blocks_of(loaded));
    REQUIRE_FALSE(loaded.hooks.empty());
    CHECK(std::ranges::equal(outlined.hooks, loaded.hooks, [](const Hook& left, const Hook& right) {
        return left.name == right.name && left.library == right.library && left.steps == right.steps;
    }));
}

TEST_CASE("a plugin without an outline, or a damaged one, has to be loaded") {
    CHECK_FALSE(read_outline(build_path("tests/plugins/sample.so")));
    const TemporaryDirectory here;
    CHECK_FALSE(read_outline(here / "missing.so"));
    write_file(here / "cut.so", read_file(shipped_plugin("r")).substr(0, 5000));
    CHECK_FALSE(read_outline(here / "cut.so"));
}

TEST_CASE("a plugin that was replaced after its outline was read is refused") {
    const TemporaryDirectory here;
    write_file(here / "a.so", read_file(shipped_plugin("r")));
    Registry registry;
    REQUIRE(registry.add_outline(here / "a.so"));
    write_file(here / "a.so", read_file(shipped_plugin("perl")));
    CHECK_THAT(error_of([&] { registry.whole_catalog(); }).render(), has("a.so") && has("was replaced"));
}
