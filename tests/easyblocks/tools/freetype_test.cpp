#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("freetype's module names the directory of its headers") {
    const std::string freetype = "name = 'freetype'\nversion = '2.13.0'\n";
    const Value plan = plan_of(freetype);
    CHECK_THAT(plan["modulefile"].as_text(),
               has(R"("CPATH", pathJoin(root, "include/freetype2"))") && !has(R"(pathJoin(root, "include"))"));
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("freetype2.pc") && !has("freetype-config"));
    CHECK_THAT(fields_in(plan_of(freetype + "configopts = '--enable-freetype-config'"), "expect_file", "any"),
               has("bin/freetype-config"));
}
