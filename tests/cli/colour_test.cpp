#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr const char* escape = "\x1b[";
constexpr const char* red_error = "\x1b[1;31merror:\x1b[0m ";

/// What a terminal gets. `variables` and `redirection` are shell text.
std::string on_terminal(const Site& site, const Strings& arguments, const std::string& variables = {},
                        const std::string& redirection = {}) {
    const std::string line = join_words({variables, site.command_line(arguments), redirection});
    return site.shell("TERM=xterm script -qec " + shell_quote(line) + " /dev/null").output;
}

}  // namespace

TEST_CASE("colour is for a terminal, and follows NO_COLOR, TERM and the setting") {
    const Site site;
    const Strings wrong{"config", "prefx"};
    CHECK_THAT(on_terminal(site, wrong), has(red_error) && has("\x1b[36mhint:\x1b[0m did you mean"));
    CHECK_THAT(on_terminal(site, wrong, "NO_COLOR="), has(red_error));
    for (const char* variables : {"NO_COLOR=1", "TERM=dumb", "BLOCKSMITH_COLOR=never", "EASYBUILD_COLOR=never"})
        CHECK_THAT(on_terminal(site, wrong, variables), has("error: ") && !has(escape));
    CHECK_THAT(on_terminal(site, wrong, "", "2>&1 | cat"), has("error: ") && !has(escape));
    CHECK_THAT(on_terminal(site, {"plan", "--wrong", "--color", "never"}), has("error: ") && !has(escape));
    CHECK_THAT(on_terminal(site, {"plan", "--help", "--color=never"}), has("usage: ") && !has(escape));
    CHECK_THAT(on_terminal(site, {"config", "prefx", "--color=always"}, "NO_COLOR=1", "2>&1 | cat"), has(red_error));
    CHECK_THAT(site.blocksmith({"eb", "--color=always"}).errors, has(red_error));
    site.write("home/.config/blocksmith/config.toml", "color = 'never'");
    CHECK_THAT(on_terminal(site, wrong), has("error: ") && !has(escape));
}

TEST_CASE("states, headings, findings and differences get colour, and the text stays the same") {
    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'ConfigureMake'\nsources = ['a.tar.gz']");
    site.write("rule.toml", "[[rule]]\nid = 'r'\nwhy = 'w'\nthen.set.buildopts = 'x'");
    const auto coloured = [&](const Strings& arguments) {
        const std::string line = site.command_line(arguments) + " --host zen2";
        CHECK(site.shell(line + R"( --color=always | sed 's/\x1b\[[0-9;]*m//g')").output == site.shell(line).output);
        return on_terminal(site, arguments);
    };
    CHECK_THAT(coloured({"plan", recipe, "googletest-1.12.1.toml"}), has("\x1b[33mmissing\x1b[0m  a/1"));
    CHECK_THAT(coloured({"check", recipe}), has("\x1b[33mwarning:\x1b[0m "));
    CHECK_THAT(coloured({"explain", recipe}), has("\x1b[1mconfigure\x1b[0m") && has("\x1b[33mwarning:\x1b[0m "));
    CHECK_THAT(coloured({"diff", recipe, "--other-hooks=rule.toml"}),
               has("\x1b[1;31m    - $ make") && has("\x1b[32m    + $ make"));
}

TEST_CASE("JSON, reports and logs have no colour, even if it is forced") {
    const Site site;
    const std::string good = site.recipe("a/1", "easyblock = 'Bundle'");
    const std::string bad = site.recipe("b/1", "easyblock = 'Bundle'\npostinstallcmds = ['echo error: no; false']");
    const Ran ran = site.blocksmith(
        {"install", good, bad, "--keep-going", "--color=always", "--report=r.md", "--report=r.json", "--report=r.xml"});
    CHECK_THAT(ran.output, has("\x1b[32minstalled\x1b[0m a/1") && has("\x1b[1;31mfailed\x1b[0m b/1"));
    CHECK_THAT(site.succeed({"report", "matrix", "r.json", "--color=always", "--report=r.txt"}).output, has(escape));
    CHECK_THAT(site.shell("find r.* prefix -type f -exec zcat -f {} +").output,
               has("error: no") && !has(escape) && !has("u001b"));
    for (const char* command : {"show", "plan", "check", "explain"})
        CHECK_THAT(site.succeed({command, good, "--json", "--color=always"}).output, !has(escape) && !has("u001b"));
}
