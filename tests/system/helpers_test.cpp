#include "support/testing.hpp"

#include "system/lines.hpp"
#include "system/wording.hpp"

using namespace blocksmith;

TEST_CASE("lines are the same wherever the text is cut") {
    const std::string_view text = "one\n\nmuch too long\nlast";
    for (std::size_t cut = 0; cut <= text.size(); ++cut) {
        Strings lines;
        LineSplitter splitter([&](const std::string& line) { lines.push_back(line); }, 4);
        splitter.write(text.substr(0, cut));
        splitter.write(text.substr(cut));
        CHECK(lines == Strings{"one", "", "much"});
        CHECK(splitter.rest() == "last");
    }
}

TEST_CASE("a long list is cut and says how much is left out") {
    CHECK(first_few({"a", "b"}, 2) == "a, b");
    CHECK(first_few({"a", "b", "c"}, 2) == "a, b and 1 more");
    CHECK(abridged({"a", "b", "c"}, 1) == Strings{"a", "and 2 more"});
    CHECK(counted(1, "host") == "1 host");
    CHECK(counted(0, "host") == "0 hosts");
}
