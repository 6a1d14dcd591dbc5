#include "engine/steps/shell_templates.hpp"
#include "support/testing.hpp"

TEST_CASE("a path is quoted for its place in a command") {
    const auto quoted = [](const std::string& command) {
        return blocksmith::engine::with_quoted_paths(command, {{"installdir", "/a $b"}}).as_text();
    };
    CHECK(quoted("ls %(installdir)s/bin %%(installdir)s") == "ls '/a $b'/bin %%(installdir)s");
    CHECK(quoted(R"sh(ls '%(installdir)s' "%(installdir)s")sh") == R"(ls '/a $b' "/a \$b")");
    CHECK(quoted(R"sh(ls "${A:-%(installdir)s}")sh") == R"(ls "${A:-/a \$b}")");
    CHECK(quoted(R"sh(ls "$(dirname %(installdir)s)")sh") == R"sh(ls "$(dirname '/a $b')")sh");
    CHECK(quoted("# it's here\nls %(installdir)s") == "# it's here\nls '/a $b'");
}
