#include "cache/relocation.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a prefix is replaced only where it stands alone in plain text") {
    const TemporaryDirectory top;
    const cache::Tree tree{top / "software", top / "modules/all"};
    const std::string prefix = top / "software/app/1";
    const auto verdict = [&](const std::string& text, bool is_link = false) {
        cache::PathSearch search(tree, prefix);
        write_file(prefix + "/bin/file", text);
        if (is_link) search.add_link("bin/file", text);
        // A path may lie across any two pieces.
        for (std::size_t at = 0; !is_link && at < text.size(); at += 7)
            search.add_content("bin/file", text.substr(at, 7));
        cache::Entry entry;
        search.conclude(entry);
        return !entry.tied.empty() ? "tied" : entry.rewritten.empty() ? "free" : std::string("rewritten");
    };
    CHECK(verdict(std::string("\0/usr/lib", 9)) == "free");
    CHECK(verdict("root=" + prefix + "\nLibs: -L" + prefix + "/lib\n") == "rewritten");
    CHECK(verdict(prefix + std::string(1, '\0')) == "tied");
    CHECK(verdict("#!" + prefix + "/bin/python\n") == "tied");
    CHECK(verdict(prefix + ".1/lib") == "tied");
    CHECK(verdict("/mnt" + prefix) == "tied");
    CHECK(verdict(tree.software_path + "/zlib/1") == "tied");
    CHECK(verdict("../lib", true) == "free");
    CHECK(verdict("/usr/lib", true) == "free");
    CHECK(verdict(prefix + "/lib", true) == "rewritten");
    CHECK(verdict("../../2", true) == "tied");
    CHECK(verdict(tree.software_path + "/zlib/1", true) == "tied");
}

TEST_CASE("a module moves to a tree inside its own") {
    CHECK(cache::moved_modulefile("/a/s/x /a/m/y /a/src", {"/a/s", "/a/m"}, {"/a/m/s", "/a/s/m"}) ==
          "/a/m/s/x /a/s/m/y /a/src");
}
