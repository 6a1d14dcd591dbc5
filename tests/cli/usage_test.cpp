#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Strings listed_commands(const Site& site) {
    return split_words(site.shell(site.command_line({"--help"}) + R"( | sed -En 's/^  ([a-z-]+).*/\1/p')").output);
}

std::string refusal(const Site& site, const std::string& words) {
    const Ran ran = site.blocksmith(split_words(words));
    CHECK(ran.status == 2);
    CHECK(ran.output.empty());
    return ran.errors;
}

}  // namespace

TEST_CASE("every command has help with an example, takes --json, and corrects a mistyped option") {
    const Site site;
    const Strings commands = listed_commands(site);
    REQUIRE(commands.size() > 20);
    for (const std::string& command : commands) {
        INFO(command);
        const std::string help = site.succeed({command, "--help"}).output;
        CHECK(help == site.succeed({"help", command}).output);
        CHECK(help.starts_with("usage: blocksmith " + command + " "));
        CHECK_THAT(help, has("\n  --json ") && has(command == "eb" ? "\n  eb " : " blocksmith " + command + " "));
        for (const std::string& line : split(help, '\n')) CHECK(line.size() <= 120);
        CHECK_THAT(refusal(site, command + " --json --prefx"), has("did you mean '--prefix'?"));
        CHECK_THAT(refusal(site, command + "x"), has("did you mean '" + command + "'?"));
    }
}

TEST_CASE("help shows the settings that matter to a command, and config's shows all") {
    const Site site;
    CHECK_THAT(site.succeed({"list", "--help"}).output, has("--installpath PATH") && !has("--job-cores"));
    const std::string all = site.succeed({"config", "--help"}).output;
    const Value config = site.succeed({"config", "--json"}).json();
    for (const Value& setting : config["settings"].items()) CHECK_THAT(all, has(" --" + setting["name"].as_text()));
}

TEST_CASE("a mistyped word gets the nearest one") {
    const Site site;
    const Dict nearest{{"isntall", "install"},
                       {"inject", "inject-checksums"},
                       {"--verison", "--version"},
                       {"help plna", "plan"},
                       {"jobs stauts", "status"},
                       {"report matirx a.json", "matrix"},
                       {"new recipie a", "recipe"},
                       {"plan a --tre", "--tree"},
                       {"plan a --hlep", "--help"},
                       {"plan a --cuda=8.0", "--cuda-compute-capabilities"},
                       {"plan a --disable-rpth", "--disable-rpath"},
                       {"plan a -prefix", "--prefix"},
                       {"plan a --color=allways", "always"},
                       {"plan a --forge=gitlub", "github"},
                       {"plan a --module-naming-scheme=HierachicalMNS", "HierarchicalMNS"},
                       {"plan a --search-path-linker=libary_path", "library_path"},
                       {"plan a --job-deps-type=alwaysrun", "always_run"},
                       {"host --host=zen3", "zen2"},
                       {"report show a.json --format=markdwon", "markdown"},
                       {"eb --color=nevr", "never"}};
    for (const auto& [words, word] : nearest) {
        INFO(words);
        CHECK_THAT(refusal(site, words), has("did you mean '" + word.as_text() + "'?"));
    }
    CHECK_THAT(refusal(site, "install " + site.recipe("a/1", "easyblock = 'Bundle'") + " --stop=biuld"),
               has("did you mean 'build'?"));
    CHECK_THAT(refusal(site, "show a --tree"), has("it is an option of 'blocksmith plan'"));
    CHECK_THAT(refusal(site, "jobs frobnicate"), has("jobs takes status, wait, cancel, list or clear, not"));
    CHECK_THAT(refusal(site, "jobs list s1"), has("unexpected argument 's1'"));
    CHECK_THAT(site.shell(site.command_line({"list"}) + " --hooks").errors, has("--hooks needs a value"));
}
