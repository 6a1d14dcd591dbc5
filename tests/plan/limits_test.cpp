#include "plan/plan.hpp"
#include "support/recipe_tree.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a graph past its limit is refused") {
    const RecipeTree site;
    site.add("a/1");
    site.add("b/1");
    const std::string top = site.add("c/1", "system", "dependencies = ['a/1', 'b/1']");
    const resolve::Resolver resolver(site.options);
    CHECK(plan::make_plan(resolver, {top}, {.most_modules = 3}).nodes.size() == 3);
    CHECK_THAT(error_of([&] { plan::make_plan(resolver, {top}, {.most_modules = 2}); }).message,
               has("more than the limit of 2 modules"));
}
