#include "support/testing.hpp"

#include "easyconfig_target.hpp"
#include "recipe/recipe.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("the seeds are recipes and every start of one is read or refused") {
    const Strings seeds = glob_paths(source_path("tests/fuzz/seeds"), "*.eb");
    REQUIRE(!seeds.empty());
    for (const std::string& seed : seeds) {
        CHECK(recipe::read_recipe(seed).name() == "Seed");
        const std::string text = read_file(seed);
        for (std::size_t size = 0; size <= text.size(); ++size) {
            INFO(seed << ", the first " << size << " bytes");
            REQUIRE_NOTHROW(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(text.data()), size));
        }
    }
}
